#include "apps/cg/solve.h"

#include "apps/cg/solver.h"
#include "apps/cg/system.h"
#include "apps/common/output.h"
#include "apps/common/restart.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <zlib.h>

/* The true residual stalls at about the condition number times the rounding. Past this, the
 * recurrence has lost touch with it, as it may for a singular matrix. */
static const double WORST_RESIDUAL = 1e-4;

struct solution {
    const struct request *request;
    struct solver solver;
    /* A and b are divided by powers of two, so that no square leaves the range of doubles. */
    int a_exponent, b_exponent;
    double bb;
    struct cg_state state;
    FILE *file;
};

static int exponent_of_largest(double own)
{
    yoke_combine(&own, 1, YOKE_MAX);
    return own > 0 ? ilogb(fmax(own, DBL_MIN)) : 0;
}

/* Returns a checksum that does not depend on the ranks. */
static double scale_b(struct solution *solution, const struct system *system)
{
    const int64_t rows = system->share.end - system->share.first;
    double largest = 0;
    for (int64_t row = 0; row < rows; row++)
        largest = fmax(largest, fabs(system->b[row]));
    solution->b_exponent = exponent_of_largest(largest);
    double sums[2] = {0, 0};
    for (int64_t row = 0; row < rows; row++) {
        if (row % CG_ROWS == 0)
            sums[1] += (double)(crc32_z((uLong)(system->share.first + row),
                                        (const Bytef *)&system->b[row], CG_ROWS * sizeof(double)) >>
                                2);
        system->b[row] = ldexp(system->b[row], -solution->b_exponent);
        sums[0] += system->b[row] * system->b[row];
    }
    yoke_combine(sums, 2, YOKE_SUM);
    solution->bb = sums[0];
    return sums[1];
}

static yoke_status load(struct solution *solution, struct run *run, struct system *system)
{
    const struct request *request = solution->request;
    struct matrix *matrix = &solution->solver.matrix;
    const double start = run_clock();
    YOKE_TRY(system_read(system, request->matrix, request->rhs));
    const double reading = run_clock() - start;
    solution->a_exponent = exponent_of_largest(system->largest);
    const double b_checksum = scale_b(solution, system);
    const struct source source = {system->rows, ldexp(1, -solution->a_exponent), system_fill,
                                  system, run->restart.path != nullptr};
    YOKE_TRY(matrix_create(matrix, run->runtime, &source, true));
    YOKE_TRY(matrix_write(matrix, matrix->b, system->b));
    matrix->args.definite = true;
    matrix->args.target = request->tolerance * request->tolerance * solution->bb;
    run->problem = json_pack("{sI sI}", "rows", (json_int_t)matrix->rows, "nonzeros",
                             (json_int_t)matrix->nonzeros);
    if (source.checksum)
        json_object_update_new(run->problem,
                               json_pack("{sI sI}", "matrix_checksum", (json_int_t)matrix->checksum,
                                         "rhs_checksum", (json_int_t)b_checksum));
    run->parameters = json_pack("{sf}", "tolerance", request->tolerance);
    YOKE_TRY(run_result(run, "reading_seconds", reading, NAN));
    return solver_open(&solution->solver, run->runtime);
}

static yoke_status has_ended(void *context, bool *ended)
{
    struct solution *solution = context;
    YOKE_TRY(yoke_array_read(solution->solver.states[0], 0, 1, &solution->state));
    *ended = !(solution->state.rr > solution->solver.matrix.args.target);
    return YOKE_OK;
}

static struct field field_of(const char *name, yoke_array *vector, int64_t rows)
{
    return (struct field){name, vector, 1, 1, rows, 1, sizeof(double), .band = CG_ROWS};
}

static yoke_status iterate(struct solution *solution, struct run *run, int64_t most)
{
    const struct solver *solver = &solution->solver;
    const struct matrix *a = &solver->matrix;
    const struct field fields[] = {
        field_of("x", a->x, a->rows),
        field_of("r", a->r, a->rows),
        field_of("p", a->p, a->rows),
        {"state", solver->states[0], 3, 1, 1, 3, sizeof(double), .whole = true}};
    const struct state state = {run->app, run->problem, fields, sizeof fields / sizeof *fields};
    int64_t step = 0;
    bool ended = false;
    YOKE_TRY(restart_load(run, &state, INT64_MAX, &step));
    const yoke_task start = solver_start(solver);
    YOKE_TRY(step == 0 ? yoke_submit(&start) : has_ended(solution, &ended));
    REQUIRE_SOUND(run->restart.path,
                  is_whole(solution->state.iterations, 0, fmin((double)step, 0x1p53)), "state");
    /* Steps after the last iteration changed nothing. */
    run->first_step = step = (int64_t)solution->state.iterations;

    yoke_task tasks[ITERATION_TASKS];
    solver_iterate(solver, 0, tasks);
    const yoke_loop loop = {tasks, ITERATION_TASKS,
                            .swaps = {{solver->states[0], solver->states[1]}}};
    if (!ended && step < most)
        YOKE_TRY(restart_repeat_until(run, &state, loop, &step, most,
                                      (struct ending){has_ended, solution, 0}));
    return has_ended(solution, &ended);
}

static yoke_status judge(const struct solution *solution)
{
    const struct cg_state *state = &solution->state;
    const char *path = solution->request->matrix;
    YOKE_REQUIRE(!(state->rr < 0), YOKE_ERR_INPUT,
                 "%s: the matrix is not positive definite: p.Ap is not positive in iteration %.0f",
                 path, state->iterations + 1);
    YOKE_REQUIRE(isfinite(state->rr), YOKE_ERR_RUN,
                 "%s: the iteration left the range of numbers; the matrix may be singular", path);
    YOKE_REQUIRE(state->rr <= solution->solver.matrix.args.target, YOKE_ERR_RUN,
                 "%s: no convergence in %.0f iterations: the residual is %.3g; raise "
                 "--max-iterations or --tolerance",
                 path, state->iterations, sqrt(state->rr / solution->bb));
    return YOKE_OK;
}

static yoke_status report(const struct solution *solution, struct run *run)
{
    const struct request *request = solution->request;
    yoke_task tasks[MEASURING_TASKS];
    struct cg_measures measures;
    solver_measure(&solution->solver, tasks);
    for (int t = 0; t < MEASURING_TASKS; t++)
        YOKE_TRY(yoke_submit(&tasks[t]));
    YOKE_TRY(yoke_array_read(solution->solver.measures, 0, 1, &measures));
    const double residual = solution->bb > 0 ? sqrt(measures.residual / solution->bb) : 0;
    YOKE_REQUIRE(
        residual <= fmax(WORST_RESIDUAL, 10 * request->tolerance), YOKE_ERR_RUN,
        "%s: no convergence: the true residual is %.3g; the matrix is singular, or nearly so",
        request->matrix, residual);

    const double norm = ldexp(sqrt(measures.xx), solution->b_exponent - solution->a_exponent);
    run->work = solution->state.iterations - (double)run->first_step;
    run->unit = "iterations/s";
    json_object_set_new(run->result, "iterations",
                        json_integer((json_int_t)solution->state.iterations));
    YOKE_TRY(run_result(run, "residual", residual, NAN));
    return run_result(run, "solution_norm", norm,
                      norm * 100 * fmax(residual, fmax(request->tolerance, 1e-12)));
}

static yoke_status write_values(void *context, const struct planes *planes)
{
    const struct solution *solution = context;
    for (int64_t row = 0; row < planes->count; row++)
        fprintf(solution->file, "%.17g\n",
                ldexp(((const double *)planes->values)[row],
                      solution->b_exponent - solution->a_exponent));
    return YOKE_OK;
}

static yoke_status write_solution(struct solution *solution)
{
    const struct matrix *matrix = &solution->solver.matrix;
    const struct field x = field_of("x", matrix->x, matrix->rows);
    struct output output;
    YOKE_TRY(output_open(&output, solution->request->output));
    solution->file = output.file;
    if (output.file)
        fprintf(output.file, "%%%%MatrixMarket matrix array real general\n%" PRId64 " 1\n",
                matrix->rows);
    return output_close(&output, field_read(&x, 0, matrix->rows, write_values, solution));
}

yoke_status solve_run(struct run *run, const struct request *request)
{
    struct solution solution = {.request = request};
    struct system system = {};
    const yoke_status status = load(&solution, run, &system);
    system_free(&system);
    YOKE_TRY(status);
    YOKE_TRY(iterate(&solution, run,
                     request->most_iterations ?: 10 * solution.solver.matrix.rows + 1000));
    YOKE_TRY(judge(&solution));
    YOKE_TRY(report(&solution, run));
    return request->output ? write_solution(&solution) : YOKE_OK;
}
