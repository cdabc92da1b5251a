/* Kick-drift-kick leapfrog on the runtime. */
#include "apps/common/restart.h"
#include "apps/nbody/nbody.h"
#include "codelets/gravity/gravity.h"
#include "codelets/leapfrog/leapfrog.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* The units that the devices compute in, as powers of two, so that converting is exact. They keep
 * any choice of the user's, such as metres and kilograms for a galaxy, in the range of a float. */
struct units {
    int mass, length, speed;
};

struct system {
    const struct simulation *simulation;
    struct units units;
    const struct gravity_codelets *gravity;
    const struct leapfrog_codelets *leapfrog;
    yoke_array *positions, *velocities, *pulls;
    yoke_array *energies[2]; /* at the start and the end */
    void *staged;            /* a batch of one array's items, on the host */
};

static int exponent_above(double value)
{
    return value > 0 && isfinite(value) ? ilogb(value) + 1 : 0;
}

static struct units choose_units(const struct simulation *simulation, const struct rows *bodies)
{
    double mass = 0;
    double extent = simulation->softening;
    double speed = 0;
    const struct body *own = bodies->at;
    for (const struct body *body = own; body < own + bodies->held; body++) {
        mass = fmax(mass, body->mass);
        for (int k = 0; k < 3; k++) {
            extent = fmax(extent, fabs(body->position[k]));
            speed = fmax(speed, fabs(body->velocity[k]));
        }
    }
    yoke_combine(&mass, 1, YOKE_MAX);
    yoke_combine(&extent, 1, YOKE_MAX);
    yoke_combine(&speed, 1, YOKE_MAX);
    extent = fmax(extent, speed * fabs(simulation->dt));
    if (extent > 0)
        speed = fmax(speed, sqrt(simulation->gravity * mass / extent));
    return (struct units){exponent_above(mass), exponent_above(extent) - ilogb(GRAVITY_EXTENT),
                          exponent_above(speed)};
}

static void put(const struct system *system, int64_t index, double value)
{
    if (system->gravity->real_size == sizeof(double))
        ((double *)system->staged)[index] = value;
    else
        ((float *)system->staged)[index] = (float)value;
}

static double get(const struct system *system, int64_t index)
{
    return system->gravity->real_size == sizeof(double) ? ((double *)system->staged)[index]
                                                        : ((float *)system->staged)[index];
}

static yoke_status upload(const struct system *system, struct batch batch, bool positions)
{
    const int unit = positions ? system->units.length : system->units.speed;
    const struct body *body = batch.at;
    for (int64_t i = 0; i < batch.count; i++, body++) {
        for (int k = 0; k < 3; k++)
            put(system, 4 * i + k, ldexp((positions ? body->position : body->velocity)[k], -unit));
        put(system, 4 * i + 3, ldexp(body->mass, -system->units.mass));
    }
    return yoke_array_write(positions ? system->positions : system->velocities, batch.first,
                            batch.count, system->staged);
}

static yoke_status download(const struct system *system, struct batch batch, bool positions)
{
    const int unit = positions ? system->units.length : system->units.speed;
    YOKE_TRY(yoke_array_read(positions ? system->positions : system->velocities, batch.first,
                             batch.count, system->staged));
    struct body *body = batch.at;
    for (int64_t i = 0; i < batch.count; i++, body++) {
        double *vector = positions ? body->position : body->velocity;
        for (int k = 0; k < 3; k++) {
            vector[k] = ldexp(get(system, 4 * i + k), unit);
            YOKE_REQUIRE(isfinite(vector[k]), YOKE_ERR_RUN,
                         "body %" PRId64 " has left the range of numbers; lower --dt, or raise "
                         "--softening or --precision",
                         batch.first + i + 1);
        }
    }
    return YOKE_OK;
}

static yoke_status copy_bodies(const struct system *system, const struct rows *bodies, bool up)
{
    for (int64_t round = 0; round < rows_rounds(bodies); round++)
        for (int positions = 1; positions >= 0; positions--)
            YOKE_TRY((up ? upload : download)(system, rows_batch(bodies, round), positions));
    return YOKE_OK;
}

static yoke_status create(struct system *system, yoke_runtime *runtime, const struct rows *bodies)
{
    const int64_t count = bodies->count;
    yoke_domain *domain = NULL;
    const size_t item_size = 4 * system->gravity->real_size;
    const yoke_domain_spec spec = {.count = count,
                                   .grain = count < 128 ? 1 : system->gravity->grain};
    YOKE_TRY(yoke_domain_create(runtime, &spec, &domain));
    YOKE_TRY(yoke_array_create(domain, item_size, &system->positions));
    YOKE_TRY(yoke_array_create(domain, item_size, &system->velocities));
    YOKE_TRY(yoke_array_create(domain, item_size, &system->pulls));
    for (int i = 0; i < 2; i++)
        YOKE_TRY(yoke_scalar_create(runtime, sizeof(struct leapfrog_energy) / sizeof(double),
                                    &system->energies[i]));
    system->staged = calloc((size_t)rows_batch(bodies, 0).count + 1, item_size);
    YOKE_REQUIRE(system->staged, YOKE_ERR_MEMORY, "the bodies do not fit in memory");
    return YOKE_OK;
}

/* The kick that ends one step and the kick that begins the next are taken as one. The potential
 * comes with the first forces and the last. At any `step` but 0, the velocities are half a step
 * behind the positions. */
static yoke_status integrate(struct run *run, const struct system *system,
                             const struct state *state, int64_t step)
{
    const struct simulation *simulation = system->simulation;
    const struct units *units = &system->units;
    const double kick =
        ldexp(simulation->gravity, units->mass - 2 * units->length - units->speed) * simulation->dt;
    const double drift = ldexp(simulation->dt, units->speed - units->length);
    const struct gravity_args softening = {ldexp(simulation->softening, -units->length)};

    const yoke_task force = {
        &system->gravity->force, {system->positions, system->positions, system->pulls}, &softening};
    yoke_task potential = force;
    potential.codelet = &system->gravity->potential;
    struct leapfrog_args move = {kick / 2, drift};
    const yoke_task leap = {
        &system->leapfrog->leap, {system->positions, system->velocities, system->pulls}, &move};
    yoke_task energy = leap;
    energy.codelet = &system->leapfrog->energy;
    energy.arrays[3] = system->energies[0];

    if (step == 0) {
        YOKE_TRY(yoke_submit(&potential));
        YOKE_TRY(yoke_submit(&energy));
    }
    if (simulation->steps > 0) {
        if (step == 0)
            YOKE_TRY(yoke_submit(&leap));
        move.kick = kick;
        YOKE_TRY(restart_repeat(run, state,
                                (yoke_loop){.tasks = (yoke_task[]){force, leap}, .task_count = 2},
                                step ?: 1, simulation->steps));
        YOKE_TRY(yoke_submit(&potential));
        move = (struct leapfrog_args){kick / 2, 0};
        YOKE_TRY(yoke_submit(&leap));
    }
    energy.arrays[3] = system->energies[1];
    return yoke_submit(&energy);
}

static yoke_status report_energies(struct run *run, const struct system *system)
{
    const struct units *units = &system->units;
    double totals[2];
    double size = 0;
    for (int i = 0; i < 2; i++) {
        struct leapfrog_energy energy;
        YOKE_TRY(yoke_array_read(system->energies[i], 0, 1, &energy));
        const double kinetic = ldexp(energy.kinetic, units->mass + 2 * units->speed);
        totals[i] = kinetic + ldexp(system->simulation->gravity * energy.potential,
                                    2 * units->mass - units->length);
        size = fmax(size, kinetic + fabs(totals[i]));
    }
    const double rounding =
        size * (system->simulation->precision == PRECISION_DOUBLE ? 1e-11 : 1e-5);
    YOKE_TRY(run_result(run, "energy_initial", totals[0], rounding));
    /* Chaos parts two runs in the end, and each then has a drift of its own. */
    const double drift = fabs(totals[1] - totals[0]);
    return run_result(run, "energy_final", totals[1], rounding + 2 * drift);
}

static yoke_status run_system(struct run *run, struct system *system, struct rows *bodies)
{
    YOKE_TRY(create(system, run->runtime, bodies));
    const struct units *units = &system->units;
    json_object_set_new(run->problem, "unit_exponents",
                        json_pack("[iii]", units->mass, units->length, units->speed));
    const size_t real = system->gravity->real_size;
    const struct field fields[] = {
        {"positions", system->positions, 4, 1, bodies->count, 4, .value_size = real},
        {"velocities", system->velocities, 4, 1, bodies->count, 4, .value_size = real},
        {"initial_energy", system->energies[0], 2, 1, 1, 2, sizeof(double), .whole = true}};
    const struct state state = {run->app, run->problem, fields, sizeof fields / sizeof *fields};
    int64_t step = 0;
    YOKE_TRY(restart_load(run, &state, system->simulation->steps, &step));
    if (step == 0)
        YOKE_TRY(copy_bodies(system, bodies, true));
    /* The forces are computed at the start too. */
    run->work = (double)bodies->count * (double)bodies->count *
                (double)(system->simulation->steps - step + 1);
    YOKE_TRY(integrate(run, system, &state, step));
    YOKE_TRY(copy_bodies(system, bodies, false));
    return report_energies(run, system);
}

yoke_status nbody_simulate(struct run *run, const struct simulation *simulation,
                           struct rows *bodies)
{
    static const struct gravity_codelets *const GRAVITY[] = {[PRECISION_DOUBLE] = &gravity_double,
                                                             [PRECISION_MIXED] = &gravity_mixed,
                                                             [PRECISION_SINGLE] = &gravity_single};
    struct system system = {.simulation = simulation,
                            .units = choose_units(simulation, bodies),
                            .gravity = GRAVITY[simulation->precision],
                            .leapfrog = simulation->precision == PRECISION_SINGLE
                                            ? &leapfrog_single
                                            : &leapfrog_double};
    const yoke_status status = run_system(run, &system, bodies);
    free(system.staged);
    return status;
}
