/* What fits where. Amounts are in grains of all a domain's arrays. */
#ifndef YOKE_CAPACITY_H
#define YOKE_CAPACITY_H

#include "partition/trip.h"
#include "runtime/domain.h"

/** Bytes a second that kernels can count on when they read and write spilled items. */
#define BUS_BYTES_PER_SECOND 2.5e10

double capacity_grain_bytes(const yoke_domain *domain);

/** The most that each device holds in its own memory; 0 for one that is not of `kinds`. */
void capacity_resident(const yoke_domain *domain, enum kinds kinds, int64_t out[]);

/** The most that a device holds with what it can spill. */
int64_t capacity_spilling(const yoke_domain *domain, int part);

/** The most to give each device of `kinds`, when together they are to take `wanted`. GPUs spill if
 *  that is more than fits otherwise, or for pairs, whose work far outweighs the bus. Returns the
 *  sum, up to the whole domain. */
int64_t capacity_for(const yoke_domain *domain, enum kinds kinds, int64_t wanted, int64_t out[]);

/** The trips that a GPU would make if it had the whole domain; of depth 0 if it would make none.
 *  `resident`, here and below, is from capacity_resident(). */
struct trip capacity_trip(const yoke_domain *domain, int part, int64_t resident);

/** Divide an array's slab between a GPU's memory and main memory, for a piece of `grains`. */
void capacity_allot(yoke_array *array, int part, int64_t grains, int64_t resident);

/** Refuse tiles that main memory, or one task's that a GPU, cannot hold. */
yoke_status capacity_check_tiles(const yoke_domain *domain);

/** The bytes that arrays may take on the GPU with least room; UINT64_MAX if there is none. */
uint64_t capacity_smallest_gpu(const yoke_runtime *runtime);

/** Whether a domain's newest array is a whole one that is to stay in main memory. */
bool capacity_pins(const yoke_array *array);

#endif
