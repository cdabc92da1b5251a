/* One array's memory on one device.
 *
 * A slab reserves addresses for the whole array and puts memory behind only the chunks that the
 * device holds. So a piece grows and shrinks in place, and an item's address never changes. */
#ifndef YOKE_SLAB_H
#define YOKE_SLAB_H

#include "partition/split.h"
#include "runtime/runtime.h"

/** Ranges are in bytes. */
struct slab {
    struct device *device;
    size_t bytes, chunk;
    size_t held;
    char *base;   /**< NULL until it first holds something */
    bool *chunks; /**< which have memory */
};

struct slab slab_describe(struct device *device, size_t bytes);
void slab_close(struct slab *slab);

/** Put memory behind the first gap in `wanted`. `added` gets the gap, empty if there was none.
 *  False if the device has no memory left. */
bool slab_fill_gap(struct slab *slab, struct range wanted, struct range *added);

/** Give back the chunks outside `kept`. No job may be using them. */
void slab_trim(struct slab *slab, struct range kept);

#endif
