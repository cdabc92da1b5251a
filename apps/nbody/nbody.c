/* yoke nbody: its options, and where the bodies come from and go. */
#include "apps/nbody/nbody.h"

#include "apps/commands.h"
#include "apps/common/options.h"
#include "apps/common/output.h"
#include "apps/common/restart.h"

#include <float.h>
#include <stdlib.h>

enum { DEFAULT_BODIES = 8192 };

/* The defaults of a Plummer sphere, in its Henon units. */
static const double PLUMMER_SOFTENING = 0.05;
static const double PLUMMER_DT = 1.0 / 128;

struct nbody {
    struct simulation simulation;
    const char *input, *output;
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
    KEY_OUTPUT
};

static const struct argp_option OPTIONS[] = {
    {"bodies", KEY_BODIES, "N", 0, "Make a Plummer sphere of N bodies, in place of FILE (8192)", 0},
    {"seed", KEY_SEED, "N", 0, "The sphere's random seed (1)", 0},
    {"softening", KEY_SOFTENING, "E", 0, "Plummer softening length (0 for a file, else 0.05)", 0},
    {"gravity", KEY_GRAVITY, "G", 0, "The gravitational constant (1)", 0},
    {"dt", KEY_DT, "D", 0, "Time step; a file needs one (1/128 for the sphere)", 0},
    {"steps", KEY_STEPS, "N", 0, "Time steps (32)", 0},
    {"precision", KEY_PRECISION, "NAME", 0, "double (the default), mixed or single", 0},
    {"output", KEY_OUTPUT, "FILE", 0, "Write the final bodies as CSV", 0},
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
        nbody->output = text;
        return 0;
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
        return bodies_plummer(nbody->count ?: DEFAULT_BODIES, (uint64_t)nbody->seed,
                              simulation->gravity, bodies);
    }

    YOKE_REQUIRE(!nbody->count, YOKE_ERR_INPUT, "give either a file or --bodies, not both");
    YOKE_TRY(bodies_read(nbody->input, bodies, &nbody->file));
    YOKE_REQUIRE(simulation->dt != 0 || simulation->steps == 0, YOKE_ERR_INPUT,
                 "give --dt: the time step depends on the units of %s", nbody->input);
    YOKE_REQUIRE(!nbody->file.other_columns || !output_same_file(nbody->input, nbody->output),
                 YOKE_ERR_INPUT,
                 "--output would replace %s and lose its other columns; choose another name",
                 nbody->input);
    return YOKE_OK;
}

static yoke_status run_nbody(struct run *run, struct nbody *nbody, struct rows *bodies)
{
    YOKE_TRY(run_protect(run, nbody->input));
    YOKE_TRY(run_claim(run, "--output", nbody->output));
    YOKE_TRY(load(nbody, bodies));

    const struct simulation *simulation = &nbody->simulation;
    run->problem =
        json_pack("{sI so? so? sf sf sf ss}", "bodies", (json_int_t)bodies->count, "seed",
                  nbody->input ? NULL : json_integer(nbody->seed), "file_checksum",
                  nbody->input ? json_integer(nbody->file.crc) : NULL, "softening",
                  simulation->softening, "gravity", simulation->gravity, "dt", simulation->dt,
                  "precision", precision_name(simulation->precision));
    run->parameters = json_pack("{so? sI}", "file", nbody->input ? json_string(nbody->input) : NULL,
                                "steps", (json_int_t)simulation->steps);
    run->unit = "interactions/s";

    YOKE_TRY(run_start(run));
    YOKE_TRY(nbody_simulate(run, simulation, bodies));
    if (nbody->output)
        YOKE_TRY(bodies_write(nbody->output, bodies));
    return run_finish(run);
}

yoke_status nbody_main(struct run *run, int argc, char **argv)
{
    struct nbody nbody = {.simulation = {.softening = -1, .gravity = 1, .steps = 32}, .seed = 1};
    const struct argp argp = {.options = OPTIONS,
                              .parser = parse,
                              .args_doc = "[FILE]",
                              .doc = "Moves bodies under all-pairs gravity, by kick-drift-kick "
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
