/* yoke nbody: its options, and where the bodies come from and go. */
#include "apps/nbody/nbody.h"

#include "apps/commands.h"
#include "apps/common/options.h"
#include "apps/common/restart.h"
#include "apps/common/vtk.h"

#include <float.h>
#include <stdlib.h>

enum { DEFAULT_BODIES = 8192, DEFAULT_SNAPSHOT_STEPS = 16, MANY_BODIES = 200000 };

static const double DEFAULT_THETA = 0.75;
static const char *const METHODS[] = {[DIRECT] = "direct", [TREE] = "tree", nullptr};
static const char *const SCENES[] = {[PLUMMER] = "plummer", [GALAXIES] = "galaxies", nullptr};

/* The defaults of the built-in cases, in a Plummer sphere's Henon units. */
static const double PLUMMER_SOFTENING = 0.05;
static const double PLUMMER_DT = 1.0 / 128;

struct nbody {
    struct simulation simulation;
    const char *input, *output, *picture;
    int scene; /* -1 unless it is given */
    int64_t count, seed;
    struct bodies_file file;
};

enum {
    KEY_BODIES = 0x100,
    KEY_SEED,
    KEY_SOFTENING,
    KEY_GRAVITY,
    KEY_DT,
    KEY_STEPS,
    KEY_PRECISION,
    KEY_OUTPUT,
    KEY_CASE,
    KEY_METHOD,
    KEY_THETA,
    KEY_SNAPSHOT_EVERY
};

static const struct argp_option OPTIONS[] = {
    {"case", KEY_CASE, "NAME", 0, "In place of FILE: plummer (the default) or galaxies", 0},
    {"bodies", KEY_BODIES, "N", 0, "Bodies in the case (8192)", 0},
    {"seed", KEY_SEED, "N", 0, "The case's random seed (1)", 0},
    {"method", KEY_METHOD, "NAME", 0, "direct (the default) or tree", 0},
    {"theta", KEY_THETA, "T", 0, "The tree's widest opening angle, from 0 to 1 (0.75)", 0},
    {"softening", KEY_SOFTENING, "E", 0, "Plummer softening length (0 for a file, else 0.05)", 0},
    {"gravity", KEY_GRAVITY, "G", 0, "The gravitational constant (1)", 0},
    {"dt", KEY_DT, "D", 0, "Time step; a file needs one (1/128 for a case)", 0},
    {"steps", KEY_STEPS, "N", 0, "Time steps (32)", 0},
    {"precision", KEY_PRECISION, "NAME", 0, "double (the default), mixed or single", 0},
    {"output", KEY_OUTPUT, "FILE", 0,
     "Write the final bodies as CSV, a picture as .png, or snapshots as .pvd; may be given for "
     "each",
     0},
    {"snapshot-every", KEY_SNAPSHOT_EVERY, "N", 0, "Steps between snapshots (16)", 0},
    {0}};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct nbody *nbody = state->input;
    struct simulation *simulation = &nbody->simulation;
    switch (key) {
    case KEY_BODIES:
        return option_integer("--bodies", text, 1, MOST_BODIES, &nbody->count);
    case KEY_SEED:
        return option_integer("--seed", text, 0, INT64_MAX, &nbody->seed);
    case KEY_SOFTENING:
        return option_number("--softening", text, 0, &simulation->softening);
    case KEY_GRAVITY:
        return option_number("--gravity", text, 0, &simulation->gravity);
    case KEY_DT:
        if (option_number("--dt", text, -DBL_MAX, &simulation->dt))
            return EINVAL;
        return simulation->dt == 0 ? OPTION_ERROR("--dt cannot be 0") : 0;
    case KEY_STEPS:
        return option_integer("--steps", text, 0, MOST_STEPS, &simulation->steps);
    case KEY_PRECISION:
        return option_precision(text, &simulation->precision);
    case KEY_OUTPUT:
        return option_output(text, (struct output_kind[]){{".png", &nbody->picture},
                                                          {".pvd", &simulation->snapshots},
                                                          {"", &nbody->output},
                                                          {0}});
    case KEY_CASE:
        return option_choice("--case", text, SCENES, &nbody->scene);
    case KEY_METHOD:
        return option_choice("--method", text, METHODS, &simulation->method);
    case KEY_THETA:
        return option_range("--theta", text, 0, 1, &simulation->theta);
    case KEY_SNAPSHOT_EVERY:
        return option_integer("--snapshot-every", text, 1, MOST_STEPS, &simulation->snapshot_every);
    case ARGP_KEY_ARG:
        return option_file(text, &nbody->input);
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* A file's units are unknown, so no length or time can be assumed for it. */
static yoke_status load(struct nbody *nbody, struct rows *bodies)
{
    struct simulation *simulation = &nbody->simulation;
    if (simulation->softening < 0)
        simulation->softening = nbody->input ? 0 : PLUMMER_SOFTENING;
    if (!nbody->input) {
        simulation->dt = simulation->dt != 0 ? simulation->dt : PLUMMER_DT;
        return bodies_draw(nbody->scene == GALAXIES ? GALAXIES : PLUMMER,
                           nbody->count ?: DEFAULT_BODIES, (uint64_t)nbody->seed,
                           simulation->gravity, bodies);
    }

    YOKE_REQUIRE(!nbody->count, YOKE_ERR_INPUT, "give either a file or --bodies, not both");
    YOKE_REQUIRE(nbody->scene < 0, YOKE_ERR_INPUT, "give either a file or a --case");
    YOKE_TRY(bodies_read(nbody->input, bodies, &nbody->file));
    YOKE_REQUIRE(simulation->dt != 0 || simulation->steps == 0, YOKE_ERR_INPUT,
                 "give --dt: the time step depends on the units of %s", nbody->input);
    YOKE_REQUIRE(!nbody->file.other_columns || !output_same_file(nbody->input, nbody->output),
                 YOKE_ERR_INPUT,
                 "--output would replace %s and lose its other columns; choose another name",
                 nbody->input);
    return YOKE_OK;
}

static yoke_status check_options(struct run *run, struct nbody *nbody)
{
    struct simulation *simulation = &nbody->simulation;
    YOKE_REQUIRE(simulation->theta < 0 || simulation->method == TREE, YOKE_ERR_INPUT,
                 "--theta is for --method tree");
    simulation->kept = nbody->output || nbody->picture;
    simulation->theta = simulation->theta < 0 ? DEFAULT_THETA : simulation->theta;
    YOKE_REQUIRE(
        !simulation->snapshots || simulation->steps / simulation->snapshot_every <= MOST_SNAPSHOTS,
        YOKE_ERR_INPUT, "a run has at most %d snapshots; raise --snapshot-every", MOST_SNAPSHOTS);
    YOKE_TRY(run_claim(run, "--output", nbody->picture));
    YOKE_TRY(run_claim(run, "--output", simulation->snapshots));
    YOKE_TRY(run_protect(run, nbody->input));
    return run_claim(run, "--output", nbody->output);
}

static void describe(struct run *run, const struct nbody *nbody, const struct rows *bodies)
{
    const struct simulation *simulation = &nbody->simulation;
    run->problem =
        json_pack("{sI so? so? sf sf sf ss}", "bodies", (json_int_t)bodies->count, "seed",
                  nbody->input ? nullptr : json_integer(nbody->seed), "file_checksum",
                  nbody->input ? json_integer(nbody->file.crc) : nullptr, "softening",
                  simulation->softening, "gravity", simulation->gravity, "dt", simulation->dt,
                  "precision", precision_name(simulation->precision));
    if (nbody->scene == GALAXIES)
        json_object_set_new(run->problem, "case", json_string(SCENES[GALAXIES]));
    if (simulation->method == TREE)
        json_object_set_new(run->problem, "theta", json_real(simulation->theta));
    if (simulation->snapshots)
        json_object_set_new(run->problem, "snapshot_every",
                            json_integer(simulation->snapshot_every));
    run->parameters =
        json_pack("{so? sI ss}", "file", nbody->input ? json_string(nbody->input) : nullptr,
                  "steps", (json_int_t)simulation->steps, "method", METHODS[simulation->method]);
}

static yoke_status run_nbody(struct run *run, struct nbody *nbody, struct rows *bodies)
{
    const struct simulation *simulation = &nbody->simulation;
    YOKE_TRY(check_options(run, nbody));
    YOKE_TRY(load(nbody, bodies));
    describe(run, nbody, bodies);
    if (simulation->method == DIRECT && bodies->count >= MANY_BODIES && !run->quiet)
        run_note(
            "for this many bodies --method tree is far faster, with force errors of under 0.1%%");

    YOKE_TRY(run_start(run));
    YOKE_TRY(nbody_simulate(run, simulation, bodies));
    if (nbody->output)
        YOKE_TRY(bodies_write(nbody->output, bodies));
    if (nbody->picture)
        YOKE_TRY(bodies_picture(nbody->picture, bodies));
    return run_finish(run);
}

yoke_status nbody_main(struct run *run, int argc, char **argv)
{
    struct nbody nbody = {.simulation = {.softening = -1,
                                         .gravity = 1,
                                         .theta = -1,
                                         .steps = 32,
                                         .snapshot_every = DEFAULT_SNAPSHOT_STEPS},
                          .scene = -1,
                          .seed = 1};
    const struct argp argp = {.options = OPTIONS,
                              .parser = parse,
                              .args_doc = "[FILE]",
                              .doc = "Moves bodies under gravity, by kick-drift-kick "
                                     "leapfrog. FILE is CSV with the columns m,x,y,z,vx,vy,vz."};
    YOKE_TRY(options_parse(run, &argp, &nbody, &RESTART_ARGP, argc, argv));
    if (run->helped)
        return YOKE_OK;
    YOKE_TRY(restart_check(run));
    struct rows bodies = {.size = sizeof(struct body)};
    const yoke_status status = run_nbody(run, &nbody, &bodies);
    free(bodies.at);
    return status;
}
