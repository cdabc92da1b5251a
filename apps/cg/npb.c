/* The benchmark estimates an eigenvalue by inverse iteration, with 25 CG steps a solve. */
#include "apps/cg/npb.h"

#include "apps/cg/solver.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double TOLERANCE = 1e-10;
enum { STEPS = 25, TASKS = 1 + STEPS * ITERATION_TASKS + MEASURING_TASKS + 1 };

/* From NPB 3.4.1. */
static const struct class {
    const char *name;
    struct npb npb;
    double zeta;
} CLASSES[] = {{"S", {1400, 7, 15, 10}, 8.5971775078648},
               {"W", {7000, 8, 15, 12}, 10.362595087124},
               {"A", {14000, 11, 15, 20}, 17.130235054029},
               {"B", {75000, 13, 75, 60}, 22.712745482631},
               {"C", {150000, 15, 75, 110}, 28.973605592845},
               {"D", {1500000, 21, 100, 500}, 52.514532105794},
               {0}};

bool npb_class(const char *name, struct npb *out)
{
    const struct class *class = CLASSES;
    while (class->name && strcasecmp(class->name, name) != 0)
        class++;
    *out = class->npb;
    return class->name != nullptr;
}

static const struct class *class_of(const struct npb *npb)
{
    const struct class *class = CLASSES;
    while (class->name &&
           (class->npb.rows != npb->rows || class->npb.nonzer != npb->nonzer ||
            class->npb.iterations != npb->iterations || class->npb.shift != npb->shift))
        class++;
    return class;
}

/* The benchmark's own count, in millions. */
static double operations_in_an_iteration(const struct npb *npb)
{
    const double k = (double)(npb->nonzer * (npb->nonzer + 1));
    return 2e-6 * (double)npb->rows * (3 + k + STEPS * (5 + k) + 3);
}

/* From b = ones. Returns once they are done, and says how long they took. */
static yoke_status iterate(const struct solver *solver, int64_t iterations, int64_t more,
                           struct cg_measures *measures, double *seconds)
{
    const struct matrix *matrix = &solver->matrix;
    yoke_task tasks[TASKS] = {solver_start(solver)};
    for (int step = 0; step < STEPS; step++)
        solver_iterate(solver, step % 2, &tasks[1 + step * ITERATION_TASKS]);
    solver_measure(solver, &tasks[1 + STEPS * ITERATION_TASKS]);
    tasks[TASKS - 1] =
        (yoke_task){&cg_double.normalize, {matrix->x, solver->measures, matrix->b}, &matrix->args};

    double *ones = matrix_share_of_ones(matrix->rows);
    REQUIRE_ROOM(ones);
    const yoke_status status = matrix_write(matrix, matrix->b, ones);
    free(ones);
    YOKE_TRY(status);
    *seconds = -run_clock();
    YOKE_TRY(
        yoke_repeat(&(yoke_loop){tasks, TASKS, .iterations = iterations, .more = more}, nullptr));
    YOKE_TRY(yoke_array_read(solver->measures, 0, 1, measures));
    *seconds += run_clock();
    yoke_combine(seconds, 1, YOKE_MAX);
    return YOKE_OK;
}

yoke_status npb_run(struct run *run, const struct npb *npb)
{
    struct solver solver;
    struct cg_measures measures;
    double seconds = 0;
    YOKE_TRY(npb_create_matrix(npb, run->runtime, &solver.matrix));
    YOKE_TRY(solver_open(&solver, run->runtime));
    YOKE_TRY(iterate(&solver, 1, npb->iterations, &measures, &seconds));
    YOKE_TRY(iterate(&solver, npb->iterations, 0, &measures, &seconds));

    const struct class *class = class_of(npb);
    const double zeta = npb->shift + 1 / measures.bx;
    const double each = operations_in_an_iteration(npb);
    run->parameters =
        json_pack("{ss* sI sI sI sI sf}", "class", class->name, "rows", (json_int_t)npb->rows,
                  "nonzeros", (json_int_t)solver.matrix.nonzeros, "nonzer", (json_int_t)npb->nonzer,
                  "steps", (json_int_t)npb->iterations, "shift", npb->shift);
    run->work = each * (double)(npb->iterations + 1);
    run->unit = "Mop/s";
    YOKE_TRY(run_result(run, "zeta", zeta, TOLERANCE * fabs(zeta)));
    YOKE_REQUIRE(!class->name || fabs(zeta - class->zeta) <= TOLERANCE * class->zeta, YOKE_ERR_RUN,
                 "class %s does not verify: zeta is %.13f rather than %.13f", class->name, zeta,
                 class->zeta);
    json_object_set_new(run->result, "verified", json_boolean(class->name));
    return run_result(run, "mops", each * (double)npb->iterations / seconds, NAN);
}
