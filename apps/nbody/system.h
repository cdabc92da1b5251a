/* The bodies on the devices. */
#ifndef NBODY_SYSTEM_H
#define NBODY_SYSTEM_H

#include "apps/common/pool.h"
#include "apps/nbody/nbody.h"
#include "codelets/gravity/gravity.h"
#include "codelets/leapfrog/leapfrog.h"

/** The units that the devices compute in, as powers of two, so that converting is exact. They keep
 *  any choice of the user's, such as metres and kilograms for a galaxy, in the range of a float. */
struct units {
    int mass, length, speed;
};

/** The tree's arrays are whole, and in an order of its own. A velocity's fourth value then begins
 *  with its body's index, as a uint32_t. */
struct system {
    const struct simulation *simulation;
    struct rows *bodies;
    struct pool pool;
    struct units units;
    const struct gravity_codelets *gravity;
    const struct leapfrog_codelets *leapfrog;
    struct gravity_args softening;
    int64_t each, items; /**< bodies in an item, and items */
    yoke_array *positions, *velocities, *pulls;
    char *staged[2]; /**< a batch of two arrays, on the host */
};

/** All but the arrays. Set `simulation` and `bodies` first, and free the pool even if this fails.
 */
yoke_status system_open(struct system *system);

yoke_status system_upload(struct system *system);
yoke_status system_download(struct system *system);

/** Value number `index` of some that came from an array. */
double system_value(const struct system *system, const void *values, int64_t index);

#endif
