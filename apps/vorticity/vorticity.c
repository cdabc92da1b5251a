/* yoke vorticity: its options, and the run to a steady state or for some steps. */
#include "apps/commands.h"
#include "apps/common/field_output.h"
#include "apps/common/options.h"
#include "apps/common/restart.h"
#include "apps/vorticity/cavity.h"
#include "apps/vorticity/profiles.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* The slowest flow decays at about 50 / Re, so these leave the velocities within about 1e-6. */
static const double STEADY_CHANGE = 1e-4, STEADY_POISSON = 1e-6;
static const double LEAST_REYNOLDS = 1e-6, MOST_REYNOLDS = 1e6;
static const char *const SOLVERS[] = {"jacobi", "redblack", "multigrid", nullptr};
static const int64_t USUAL_SWEEPS[] = {[JACOBI] = 32, [REDBLACK] = 16, [MULTIGRID] = 1};

struct vorticity {
    struct recipe recipe;
    int64_t steps;
    struct field_output output;
    const char *profiles;

    const struct run *run;
    struct cavity cavity;
    struct flow_measures measures;
    double record; /* the last `change` that was under half of the record before */
    int64_t record_step;
};

enum { KEY_RE = 0x100, KEY_SIZE, KEY_STEPS, KEY_POISSON, KEY_SWEEPS, KEY_OUTPUT };

static const struct argp_option OPTIONS[] = {
    {"re", KEY_RE, "R", 0, "The Reynolds number (100)", 0},
    {"size", KEY_SIZE, "N", 0, "Nodes on a side, with the walls (129)", 0},
    {"steps", KEY_STEPS, "N", 0, "Time steps from rest (go to the steady state)", 0},
    {"poisson", KEY_POISSON, "NAME", 0, "jacobi, redblack or multigrid (the default)", 0},
    {"sweeps", KEY_SWEEPS, "N", 0, "Sweeps or V-cycles in a step (32, 16 or 1)", 0},
    {"output", KEY_OUTPUT, "FILE", 0,
     "Write the fields as .vti, a picture as .png, or the centre lines as .csv; may be given for "
     "each",
     0},
    {0}};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct vorticity *job = state->input;
    struct recipe *recipe = &job->recipe;
    int solver = 0;
    switch (key) {
    case KEY_RE:
        return option_range("--re", text, LEAST_REYNOLDS, MOST_REYNOLDS, &recipe->reynolds);
    case KEY_SIZE:
        return option_integer("--size", text, 3, MOST_NODES, &recipe->nodes);
    case KEY_STEPS:
        recipe->steady = false;
        return option_integer("--steps", text, 0, MOST_STEPS, &job->steps);
    case KEY_POISSON:
        if (option_choice("--poisson", text, SOLVERS, &solver))
            return EINVAL;
        recipe->poisson = (enum poisson)solver;
        return 0;
    case KEY_SWEEPS:
        return option_integer("--sweeps", text, 1, MOST_SWEEPS, &recipe->sweeps);
    case KEY_OUTPUT:
        return field_output_option(&job->output, text, &job->profiles, nullptr);
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static yoke_status measure(struct vorticity *job)
{
    YOKE_TRY(cavity_measure(&job->cavity, &job->measures));
    YOKE_REQUIRE(isfinite(job->measures.change), YOKE_ERR_RUN,
                 "the flow blew up by step %" PRId64
                 "; raise --size for this --re, or raise --sweeps",
                 job->run->loop_step);
    return YOKE_OK;
}

static yoke_status is_steady(void *context, bool *steady)
{
    struct vorticity *job = context;
    const struct flow_measures *measures = &job->measures;
    const double nodes = (double)job->recipe.nodes;
    const double reynolds = job->recipe.reynolds;
    const int64_t step = job->run->loop_step;
    YOKE_TRY(measure(job));
    const double rounding = 100 * DBL_EPSILON * pow(nodes, 3);
    *steady =
        measures->change <= fmax(STEADY_CHANGE, rounding) && measures->poisson <= STEADY_POISSON;
    if (measures->change < job->record / 2) {
        job->record = measures->change;
        job->record_step = step;
    }
    YOKE_REQUIRE(*steady || (double)(step - job->record_step) <
                                1e4 + 10 * nodes * nodes + reynolds * reynolds / 20,
                 YOKE_ERR_RUN,
                 "the flow is not settling after %" PRId64
                 " steps; raise --size or --sweeps, or follow it in time with --steps",
                 step);
    return YOKE_OK;
}

static yoke_status report(const struct vorticity *job, struct run *run, int64_t steps)
{
    const double inner = (double)(job->recipe.nodes - 2);
    run->work = inner * inner * (double)(steps - run->first_step);
    run->unit = "updates/s";
    YOKE_TRY(run_result(run, "psi_min", job->measures.depth > 0 ? -job->measures.depth : 0,
                        job->recipe.steady ? 1e-7 : 1e-10));
    json_object_set_new(run->result, "steps", json_integer(steps));
    if (!job->recipe.steady)
        YOKE_TRY(run_result(run, "time", job->cavity.time_step * (double)steps, 0));
    YOKE_TRY(run_result(run, "change", job->measures.change, NAN));
    return run_result(run, "poisson_residual", job->measures.poisson, NAN);
}

static yoke_status write_outputs(const struct vorticity *job)
{
    const struct cavity *cavity = &job->cavity;
    const struct field fields[] = {cavity_field(cavity, "psi", cavity->levels->psi),
                                   cavity_field(cavity, "omega", cavity->omega),
                                   cavity_field(cavity, "u", cavity->u),
                                   cavity_field(cavity, "v", cavity->v)};
    if (job->recipe.derived)
        YOKE_TRY(cavity_derive(cavity));
    if (job->profiles)
        YOKE_TRY(profiles_write(job->profiles, &fields[2], &fields[3]));
    return field_output_write(
        &job->output, fields, 4,
        (struct lattice){.spacing = cavity->levels->args.spacing, .flat = true});
}

static yoke_status simulate(struct vorticity *job, struct run *run)
{
    const struct cavity *cavity = &job->cavity;
    YOKE_TRY(cavity_create(&job->cavity, run->runtime, &job->recipe));
    const struct field fields[] = {cavity_field(cavity, "source", cavity->levels->f),
                                   cavity_field(cavity, "psi", cavity->levels->psi)};
    const struct state state = {run->app, run->problem, fields, 2};
    int64_t step = 0;
    bool steady = false;
    YOKE_TRY(restart_load(run, &state, job->steps, &step));
    run->loop_step = step;
    if (job->recipe.steady)
        YOKE_TRY(is_steady(job, &steady));
    if (!steady)
        YOKE_TRY(restart_repeat_until(
            run, &state, cavity->step, &step, job->steps,
            (struct ending){job->recipe.steady ? is_steady : nullptr, job, 0}));
    YOKE_TRY(measure(job));
    YOKE_TRY(report(job, run, step));
    return write_outputs(job);
}

yoke_status vorticity_main(struct run *run, int argc, char **argv)
{
    struct vorticity job = {.recipe = {129, 100, MULTIGRID, .steady = true},
                            .steps = MOST_STEPS,
                            .run = run,
                            .record = INFINITY};
    const struct argp argp = {
        .options = OPTIONS,
        .parser = parse,
        .doc = "Solves for incompressible flow in a square cavity whose lid moves."};
    YOKE_TRY(options_parse(run, &argp, &job, &RESTART_ARGP, argc, argv));
    if (run->helped)
        return YOKE_OK;
    struct recipe *recipe = &job.recipe;
    recipe->sweeps = recipe->sweeps ?: USUAL_SWEEPS[recipe->poisson];
    recipe->derived = job.output.volume || job.profiles;
    YOKE_REQUIRE(recipe->poisson != MULTIGRID || recipe->sweeps <= MOST_CYCLES, YOKE_ERR_INPUT,
                 "under multigrid, --sweeps counts V-cycles, up to %d", MOST_CYCLES);
    YOKE_TRY(restart_check(run));
    YOKE_TRY(field_output_claim(&job.output, run));
    YOKE_TRY(run_claim(run, "--output", job.profiles));

    run->problem = json_pack("{sI sf sb}", "size", (json_int_t)recipe->nodes, "re",
                             recipe->reynolds, "steady", recipe->steady);
    run->parameters = json_pack("{ss sI}", "poisson", SOLVERS[recipe->poisson], "sweeps",
                                (json_int_t)recipe->sweeps);
    if (!recipe->steady)
        json_object_set_new(run->parameters, "steps", json_integer(job.steps));
    YOKE_TRY(run_start(run));
    YOKE_TRY(simulate(&job, run));
    return run_finish(run);
}
