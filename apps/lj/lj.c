/* yoke lj: its options, and where the atoms come from. */
#include "apps/commands.h"
#include "apps/common/options.h"
#include "apps/common/restart.h"
#include "apps/lj/dynamics.h"

#include <math.h>

enum { DEFAULT_ATOMS = 4000, MOST_ROWS = 1 << 24 };

static const double DENSITY = 0.8442, MELTING_TEMPERATURE = 1.44;
static const double CUTOFF = 2.5, DT = 0.005; /* in the atoms' own units */

static const char *const METHOD_NAMES[] = {"cells", "all-pairs", nullptr};
static const struct method *const METHODS[] = {&BY_CELLS, &BY_ALL_PAIRS};
static const char *const THERMOSTATS[] = {"none", "langevin", nullptr};

/* A number that is not given is 0; or negative, for the temperature. */
struct lj {
    const char *input;
    int64_t count;
    double density;
    int method, thermostat;
    struct plan plan;
    struct atoms atoms;
};

enum {
    KEY_ATOMS = 0x100,
    KEY_DENSITY,
    KEY_TEMPERATURE,
    KEY_SEED,
    KEY_CUTOFF,
    KEY_DT,
    KEY_STEPS,
    KEY_METHOD,
    KEY_THERMOSTAT,
    KEY_DAMPING,
    KEY_THERMO_EVERY,
    KEY_FRAME_EVERY,
    KEY_OUTPUT
};

static const struct argp_option OPTIONS[] = {
    {"atoms", KEY_ATOMS, "N", 0, "Melt an fcc lattice of N atoms, in place of FILE (4000)", 0},
    {"density", KEY_DENSITY, "RHO", 0, "The lattice's density (0.8442)", 0},
    {"temperature", KEY_TEMPERATURE, "T", 0,
     "Of the lattice at the start (1.44), and of the thermostat", 0},
    {"seed", KEY_SEED, "N", 0, "The random seed of both (1)", 0},
    {"cutoff", KEY_CUTOFF, "RC", 0, "The range of the force, up to half the box (2.5 sigma)", 0},
    {"dt", KEY_DT, "D", 0, "Time step (0.005 in reduced units)", 0},
    {"steps", KEY_STEPS, "N", 0, "Time steps (500)", 0},
    {"method", KEY_METHOD, "NAME", 0, "cells (the default) or all-pairs", 0},
    {"thermostat", KEY_THERMOSTAT, "NAME", 0, "none (the default) or langevin", 0},
    {"damping", KEY_DAMPING, "TIME", 0, "The thermostat's time constant (1 in reduced units)", 0},
    {"thermo-every", KEY_THERMO_EVERY, "N", 0, "Steps between rows of the thermo table (100)", 0},
    {"frame-every", KEY_FRAME_EVERY, "N", 0, "Steps between frames of the trajectory (100)", 0},
    {"output", KEY_OUTPUT, "FILE", 0,
     "Write the final atoms as .data, a trajectory as .lammpstrj, or the table as .csv; may be "
     "given for each",
     0},
    {0}};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct lj *lj = state->input;
    struct plan *plan = &lj->plan;
    switch (key) {
    case KEY_ATOMS:
        return option_integer("--atoms", text, 1, MOST_ATOMS, &lj->count);
    case KEY_DENSITY:
        return option_number("--density", text, 1e-12, &lj->density);
    case KEY_TEMPERATURE:
        return option_number("--temperature", text, 0, &plan->temperature);
    case KEY_SEED:
        return option_integer("--seed", text, 0, INT64_MAX, &plan->seed);
    case KEY_CUTOFF:
        return option_number("--cutoff", text, 1e-6, &plan->cutoff);
    case KEY_DT:
        return option_number("--dt", text, 1e-15, &plan->dt);
    case KEY_STEPS:
        return option_integer("--steps", text, 0, MOST_STEPS, &plan->steps);
    case KEY_METHOD:
        return option_choice("--method", text, METHOD_NAMES, &lj->method);
    case KEY_THERMOSTAT:
        return option_choice("--thermostat", text, THERMOSTATS, &lj->thermostat);
    case KEY_DAMPING:
        return option_number("--damping", text, 1e-15, &plan->damping);
    case KEY_THERMO_EVERY:
        return option_integer("--thermo-every", text, 1, MOST_STEPS, &plan->thermo_every);
    case KEY_FRAME_EVERY:
        return option_integer("--frame-every", text, 1, MOST_STEPS, &plan->frame_every);
    case KEY_OUTPUT:
        return option_output(text, (struct output_kind[]){{".data", &plan->data_file},
                                                          {".lammpstrj", &plan->trajectory},
                                                          {".csv", &plan->table},
                                                          {0}});
    case ARGP_KEY_ARG:
        return option_file(text, &lj->input);
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static yoke_status check_options(struct run *run, const struct lj *lj)
{
    const struct plan *plan = &lj->plan;
    YOKE_REQUIRE(!lj->input || (!lj->count && lj->density == 0), YOKE_ERR_INPUT,
                 "--atoms and --density are for a lattice, in place of a file");
    YOKE_REQUIRE(!lj->thermostat || plan->temperature >= 0, YOKE_ERR_INPUT,
                 "a thermostat needs a --temperature");
    YOKE_REQUIRE(lj->thermostat || (plan->damping == 0 && (!lj->input || plan->temperature < 0)),
                 YOKE_ERR_INPUT, "%s needs --thermostat langevin",
                 plan->damping > 0 ? "--damping" : "with a file, --temperature");
    YOKE_REQUIRE(!plan->table || plan->steps / plan->thermo_every < MOST_ROWS, YOKE_ERR_INPUT,
                 "the table would have over 2^24 rows; raise --thermo-every");
    YOKE_TRY(restart_check(run));
    YOKE_TRY(run_claim(run, "--output", plan->trajectory));
    YOKE_TRY(run_claim(run, "--output", plan->table));
    /* A data file may replace the input, unless resuming will need that. */
    if (!run->restart.path)
        YOKE_TRY(run_protect(run, lj->input));
    YOKE_TRY(run_claim(run, "--output", plan->data_file));
    return run->restart.path ? run_protect(run, lj->input) : YOKE_OK;
}

static yoke_status load(struct lj *lj)
{
    struct plan *plan = &lj->plan;
    if (plan->temperature < 0)
        plan->temperature = lj->input ? 0 : MELTING_TEMPERATURE;
    const struct melt melt = {lj->count ?: DEFAULT_ATOMS, plan->seed,
                              lj->density > 0 ? lj->density : DENSITY, plan->temperature};
    if (yoke_rank() == 0)
        YOKE_TRY(lj->input ? atoms_read(&lj->atoms, lj->input) : atoms_melt(&lj->atoms, &melt));
    struct sample *sample = &lj->atoms.sample;
    yoke_broadcast(0, sample, sizeof *sample);

    const double time_unit = sample->sigma * sqrt(sample->mass / sample->epsilon);
    if (plan->cutoff == 0)
        plan->cutoff = sample->cutoff > 0 ? sample->cutoff : CUTOFF * sample->sigma;
    sample->cutoff = sample->cutoff > 0 ? plan->cutoff : 0;
    plan->dt = plan->dt > 0 ? plan->dt : DT * time_unit;
    plan->damping = plan->damping > 0 || !lj->thermostat ? plan->damping : time_unit;
    plan->method = METHODS[lj->method];
    for (int k = 0; k < 3; k++) /* A side is a difference, and so may be rounded down. */
        YOKE_REQUIRE(
            2 * plan->cutoff <= box_side(sample, k) * (1 + 1e-14), YOKE_ERR_INPUT,
            "a cutoff of %.10g is over half of the box, whose %c side is %.10g; lower --cutoff%s",
            plan->cutoff, 'x' + k, box_side(sample, k), lj->input ? "" : ", or raise --atoms");
    return YOKE_OK;
}

static void describe(struct run *run, const struct lj *lj)
{
    const struct plan *plan = &lj->plan;
    const struct sample *sample = &lj->atoms.sample;
    run->problem = json_pack(
        "{sI so? s[fff] sf sf sf sf sf sI sf sf sI sI}", "atoms", (json_int_t)sample->count,
        "file_checksum", lj->input ? json_integer(sample->crc) : nullptr, "box",
        box_side(sample, 0), box_side(sample, 1), box_side(sample, 2), "mass", sample->mass,
        "epsilon", sample->epsilon, "sigma", sample->sigma, "cutoff", plan->cutoff, "dt", plan->dt,
        "seed", (json_int_t)plan->seed, "temperature", plan->temperature, "damping", plan->damping,
        "steps_between_table_rows", (json_int_t)(plan->table ? plan->thermo_every : 0),
        "steps_between_frames", (json_int_t)(plan->trajectory ? plan->frame_every : 0));
    run->parameters =
        json_pack("{so? sI ss}", "file", lj->input ? json_string(lj->input) : nullptr, "steps",
                  (json_int_t)plan->steps, "method", METHOD_NAMES[lj->method]);
    run->unit = "atom-steps/s";
}

static yoke_status run_lj(struct run *run, struct lj *lj)
{
    YOKE_TRY(check_options(run, lj));
    YOKE_TRY(load(lj));
    describe(run, lj);
    YOKE_TRY(run_start(run));
    YOKE_TRY(dynamics_run(run, &lj->plan, &lj->atoms));
    return run_finish(run);
}

yoke_status lj_main(struct run *run, int argc, char **argv)
{
    struct lj lj = {
        .plan = {
            .temperature = -1, .seed = 1, .steps = 500, .thermo_every = 100, .frame_every = 100}};
    const struct argp argp = {.options = OPTIONS,
                              .parser = parse,
                              .args_doc = "[FILE]",
                              .doc =
                                  "Lennard-Jones molecular dynamics in a periodic box, by velocity "
                                  "Verlet. FILE is a LAMMPS data file of style atomic."};
    YOKE_TRY(options_parse(run, &argp, &lj, &RESTART_ARGP, argc, argv));
    const yoke_status status = run->helped ? YOKE_OK : run_lj(run, &lj);
    pool_free(&lj.atoms.pool);
    return status;
}
