/* What the stages of growing a tree work on. */
#ifndef CODELETS_TREE_GROWTH_H
#define CODELETS_TREE_GROWTH_H

#include "codelets/tree/cell.h"
#include "codelets/tree/sort.h"

enum {
    SCOUTS = 255,        /* bodies that choose the frame */
    BODIES_TO_A_LEAF = 7 /* at the least, on average; there are usually 11 */
};

/** Keys are even within a distance of 1 / `scale` from the centre. */
struct frame {
    double centre[3], scale;
};

struct growth {
    const struct quad *positions, *velocities;
    struct quad *sorted_positions, *sorted_velocities, *sample;
    struct cell *cells;
    unsigned long long *groups;
    double theta;
    int32_t padded, samples, most_leaves;

    struct sorting sorting;
    struct frame *frame;
    int32_t *waiting;  /**< for each pair: the far end of the child that came first, or -1 */
    struct box *boxes; /**< of each cell */
};

static inline int64_t most_leaves(int64_t items)
{
    return items * TREE_ITEM / BODIES_TO_A_LEAF + 1;
}

static inline void *carve(uintptr_t scratch, size_t *used, size_t bytes)
{
    const size_t start = *used;
    *used += (bytes + 255) / 256 * 256;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it may be only counting */
    return (void *)(scratch + start);
}

/** Returns the bytes used. `scratch` may be 0. The boxes are not needed until the sort is
 * done.
 */
static inline size_t lay_out_scratch(struct growth *growth, int64_t items, uintptr_t scratch)
{
    const size_t bodies = (size_t)items * TREE_ITEM;
    const size_t leaves = (size_t)most_leaves(items);
    const size_t spare = bodies * SORT_SPARE_EACH + SORT_SPARE_MORE;
    const size_t boxes = 2 * leaves * sizeof(struct box);
    size_t used = 0;
    growth->frame = (struct frame *)carve(scratch, &used, sizeof(struct frame));
    growth->sorting.leaves = (int32_t *)carve(scratch, &used, sizeof(int32_t));
    growth->sorting.keys = (struct key *)carve(scratch, &used, bodies * sizeof(struct key));
    growth->sorting.lasts = (int32_t *)carve(scratch, &used, bodies * sizeof(int32_t));
    growth->sorting.spare = carve(scratch, &used, spare > boxes ? spare : boxes);
    growth->boxes = (struct box *)growth->sorting.spare;
    growth->waiting = (int32_t *)carve(scratch, &used, leaves * sizeof(int32_t));
    return used;
}

static inline struct growth growth_of(const yoke_call *call)
{
    const struct tree_args *args = (const struct tree_args *)call->args;
    const yoke_view *views = call->views;
    struct growth growth;
    growth.positions = (const struct quad *)views[TREE_POSITIONS].data;
    growth.velocities = (const struct quad *)views[TREE_VELOCITIES].data;
    growth.sorted_positions = (struct quad *)views[TREE_SORTED_POSITIONS].data;
    growth.sorted_velocities = (struct quad *)views[TREE_SORTED_VELOCITIES].data;
    growth.sample = (struct quad *)views[TREE_SAMPLE].data;
    growth.cells = (struct cell *)views[TREE_CELLS].data;
    growth.groups = (unsigned long long *)views[TREE_GROUPS].data;
    growth.theta = args->theta;
    growth.padded = (int32_t)(call->count * TREE_ITEM);
    growth.samples = (int32_t)views[TREE_SAMPLE].count;
    growth.most_leaves = (int32_t)most_leaves(call->count);
    growth.sorting.count = (int32_t)args->bodies;
    lay_out_scratch(&growth, call->count, (uintptr_t)views[TREE_SCRATCH].data);
    return growth;
}

#endif
