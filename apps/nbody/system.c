#include "apps/nbody/system.h"

#include "codelets/tree/tree.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { POSITIONS, VELOCITIES };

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
    /* A cell of the tree may act as one body, with all the mass. */
    const int more = simulation->method == TREE ? exponent_above((double)bodies->count) : 0;
    return (struct units){exponent_above(mass) + more,
                          exponent_above(extent) - ilogb(GRAVITY_EXTENT), exponent_above(speed)};
}

yoke_status system_open(struct system *system)
{
    static const struct gravity_codelets *const GRAVITY[] = {[PRECISION_DOUBLE] = &gravity_double,
                                                             [PRECISION_MIXED] = &gravity_mixed,
                                                             [PRECISION_SINGLE] = &gravity_single};
    const struct simulation *simulation = system->simulation;
    system->units = choose_units(simulation, system->bodies);
    system->softening.softening = ldexp(simulation->softening, -system->units.length);
    system->gravity = GRAVITY[simulation->precision];
    system->leapfrog =
        simulation->precision == PRECISION_SINGLE ? &leapfrog_single : &leapfrog_double;
    system->each = simulation->method == TREE ? TREE_ITEM : 1;
    system->items = (system->bodies->count - 1) / system->each + 1;
    for (int a = POSITIONS; a <= VELOCITIES; a++)
        POOL_NEW(&system->pool, system->staged[a], system->gravity->real_size * 4 * LONGEST_BATCH);
    return YOKE_OK;
}

static void put(const struct system *system, void *values, int64_t index, double value)
{
    if (system->gravity->real_size == sizeof(double))
        ((double *)values)[index] = value;
    else
        ((float *)values)[index] = (float)value;
}

double system_value(const struct system *system, const void *values, int64_t index)
{
    return system->gravity->real_size == sizeof(double) ? ((const double *)values)[index]
                                                        : ((const float *)values)[index];
}

static char *index_of(const struct system *system, int64_t staged)
{
    return system->staged[VELOCITIES] + (size_t)(4 * staged + 3) * system->gravity->real_size;
}

static int64_t items_of(const struct system *system, struct batch batch)
{
    return (batch.count + system->each - 1) / system->each;
}

static yoke_status upload(void *context, struct batch batch)
{
    const struct system *system = context;
    const struct units *units = &system->units;
    const int64_t items = items_of(system, batch);
    char *const *staged = system->staged;
    for (int64_t i = 0; i < items * system->each; i++) {
        const struct body body = i < batch.count ? ((struct body *)batch.at)[i] : (struct body){};
        for (int k = 0; k < 3; k++) {
            put(system, staged[POSITIONS], 4 * i + k, ldexp(body.position[k], -units->length));
            put(system, staged[VELOCITIES], 4 * i + k, ldexp(body.velocity[k], -units->speed));
        }
        put(system, staged[POSITIONS], 4 * i + 3, ldexp(body.mass, -units->mass));
        memcpy(index_of(system, i), &(uint32_t){(uint32_t)(batch.first + i)}, sizeof(uint32_t));
    }
    const int64_t first = batch.first / system->each;
    YOKE_TRY(yoke_array_write(system->positions, first, items, staged[POSITIONS]));
    return yoke_array_write(system->velocities, first, items, staged[VELOCITIES]);
}

static yoke_status take_body(const struct system *system, int64_t staged, int64_t index)
{
    struct body *body = index < system->bodies->count ? rows_find(system->bodies, index) : nullptr;
    for (int k = 0; body && k < 3; k++) {
        body->position[k] = ldexp(system_value(system, system->staged[POSITIONS], 4 * staged + k),
                                  system->units.length);
        body->velocity[k] = ldexp(system_value(system, system->staged[VELOCITIES], 4 * staged + k),
                                  system->units.speed);
        YOKE_REQUIRE(isfinite(body->position[k]) && isfinite(body->velocity[k]), YOKE_ERR_RUN,
                     "body %" PRId64 " has left the range of numbers; lower --dt, or raise "
                     "--softening or --precision",
                     index + 1);
    }
    return YOKE_OK;
}

static yoke_status download(const struct system *system, struct batch batch)
{
    const int64_t first = batch.first / system->each;
    const int64_t items = items_of(system, batch);
    YOKE_TRY(yoke_array_read(system->positions, first, items, system->staged[POSITIONS]));
    YOKE_TRY(yoke_array_read(system->velocities, first, items, system->staged[VELOCITIES]));
    for (int64_t i = 0; i < batch.count; i++) {
        uint32_t index = (uint32_t)(batch.first + i);
        if (system->simulation->method == TREE)
            memcpy(&index, index_of(system, i), sizeof index);
        YOKE_TRY(take_body(system, i, index));
    }
    return YOKE_OK;
}

yoke_status system_upload(struct system *system)
{
    if (system->simulation->method == TREE)
        return rows_visit(system->bodies, upload, system);
    for (int64_t round = 0; round < rows_rounds(system->bodies); round++)
        YOKE_TRY(upload(system, rows_batch(system->bodies, round)));
    return YOKE_OK;
}

yoke_status system_download(struct system *system)
{
    const struct rows *bodies = system->bodies;
    const bool tree = system->simulation->method == TREE;
    for (int64_t round = 0; !tree && round < rows_rounds(bodies); round++)
        YOKE_TRY(download(system, rows_batch(bodies, round)));
    for (int64_t first = 0; tree && first < bodies->count; first += LONGEST_BATCH) {
        const int64_t left = bodies->count - first;
        YOKE_TRY(download(
            system, (struct batch){first, left < LONGEST_BATCH ? left : LONGEST_BATCH, nullptr}));
    }
    return YOKE_OK;
}
