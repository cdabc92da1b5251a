/* Kick-drift-kick leapfrog on the runtime. */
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
    void *staged;            /* one array's items, on the host */
};

static int exponent_above(double value)
{
    return value > 0 && isfinite(value) ? ilogb(value) + 1 : 0;
}

static struct units choose_units(const struct simulation *simulation, const struct bodies *bodies)
{
    double mass = 0;
    double extent = simulation->softening;
    double speed = 0;
    for (const struct body *body = bodies->at; body < bodies->at + bodies->count; body++) {
        mass = fmax(mass, body->mass);
        for (int k = 0; k < 3; k++) {
            extent = fmax(extent, fabs(body->position[k]));
            speed = fmax(speed, fabs(body->velocity[k]));
        }
    }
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

static yoke_status upload(const struct system *system, const struct bodies *bodies, bool positions)
{
    const int unit = positions ? system->units.length : system->units.speed;
    for (int64_t i = 0; i < bodies->count; i++) {
        const struct body *body = &bodies->at[i];
        for (int k = 0; k < 3; k++)
            put(system, 4 * i + k, ldexp((positions ? body->position : body->velocity)[k], -unit));
        put(system, 4 * i + 3, ldexp(body->mass, -system->units.mass));
    }
    return yoke_array_write(positions ? system->positions : system->velocities, 0, bodies->count,
                            system->staged);
}

static yoke_status download(const struct system *system, struct bodies *bodies, bool positions)
{
    const int unit = positions ? system->units.length : system->units.speed;
    YOKE_TRY(yoke_array_read(positions ? system->positions : system->velocities, 0, bodies->count,
                             system->staged));
    for (int64_t i = 0; i < bodies->count; i++) {
        double *vector = positions ? bodies->at[i].position : bodies->at[i].velocity;
        for (int k = 0; k < 3; k++) {
            vector[k] = ldexp(get(system, 4 * i + k), unit);
            YOKE_REQUIRE(isfinite(vector[k]), YOKE_ERR_RUN,
                         "body %" PRId64 " has left the range of numbers; lower --dt, or raise "
                         "--softening or --precision",
                         i + 1);
        }
    }
    return YOKE_OK;
}

static yoke_status create(struct system *system, yoke_runtime *runtime, int64_t count)
{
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
    system->staged = malloc((size_t)count * item_size);
    YOKE_REQUIRE(system->staged, YOKE_ERR_MEMORY, "the bodies do not fit in memory");
    return YOKE_OK;
}

/* The kick that ends one step and the kick that begins the next are taken as one. The potential
 * comes with the first forces and the last. */
static yoke_status integrate(const struct system *system)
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

    YOKE_TRY(yoke_submit(&potential));
    YOKE_TRY(yoke_submit(&energy));
    if (simulation->steps > 0) {
        YOKE_TRY(yoke_submit(&leap));
        move.kick = kick;
        YOKE_TRY(yoke_repeat(&(yoke_loop){.tasks = (yoke_task[]){force, leap},
                                          .task_count = 2,
                                          .iterations = simulation->steps - 1},
                             NULL));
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
    for (int i = 0; i < 2; i++) {
        struct leapfrog_energy energy;
        YOKE_TRY(yoke_array_read(system->energies[i], 0, 1, &energy));
        totals[i] =
            ldexp(energy.kinetic, units->mass + 2 * units->speed) +
            ldexp(system->simulation->gravity * energy.potential, 2 * units->mass - units->length);
    }
    YOKE_TRY(run_result(run, "energy_initial", totals[0]));
    return run_result(run, "energy_final", totals[1]);
}

static yoke_status run_system(struct run *run, struct system *system, struct bodies *bodies)
{
    YOKE_TRY(create(system, run->runtime, bodies->count));
    YOKE_TRY(upload(system, bodies, true));
    YOKE_TRY(upload(system, bodies, false));
    YOKE_TRY(integrate(system));
    YOKE_TRY(download(system, bodies, true));
    YOKE_TRY(download(system, bodies, false));
    return report_energies(run, system);
}

yoke_status nbody_simulate(struct run *run, const struct simulation *simulation,
                           struct bodies *bodies)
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
