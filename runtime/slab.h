/* One array's memory on one device.
 *
 * A slab reserves addresses well beyond its piece, and puts memory behind only the chunks that the
 * device holds. So a piece grows and shrinks in place. What a GPU has no room for is spilled: its
 * chunks lie in main memory, at the same addresses, and kernels reach them over the bus. */
#ifndef YOKE_SLAB_H
#define YOKE_SLAB_H

#include "partition/split.h"
#include "runtime/runtime.h"

/** Ranges are in bytes of the whole array. Only slab_fill_gap() may be called while a job uses it,
 *  and then only within its reservation. */
struct slab {
    struct device *device;
    size_t bytes, chunk;
    size_t origin, reserved; /**< the bytes that have addresses */
    char *base;              /**< of byte `origin`; nullptr until it first holds something */
    unsigned char *chunks;   /**< where each of those has memory */
    size_t held, spilled;    /**< in the device's memory, with the window; and in main memory */
    size_t allowance;        /**< for `held` */
    char *window;            /**< for trips: a ring, mapped twice so that any stretch is unbroken */
    size_t window_bytes;
};

struct slab slab_describe(struct device *device, size_t bytes);
void slab_close(struct slab *slab);

/** Put memory behind the first gap in `wanted`. `added` gets the gap, empty if there was none.
 *  False, here and below, if the device has no memory left. */
bool slab_fill_gap(struct slab *slab, struct range wanted, struct range *added);

/** Give back the chunks outside `kept`. */
void slab_trim(struct slab *slab, struct range kept);

/** Move chunks to or from main memory, so that the device holds `allowance` bytes at most. About
 *  `window` of them are a window. */
bool slab_arrange(struct slab *slab, size_t allowance, size_t window);

#endif
