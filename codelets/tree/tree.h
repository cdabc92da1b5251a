/* Growing a Barnes-Hut tree over bodies as gravity.h describes them, of total mass 1 at most.
 *
 * Bodies are sorted along a Morton curve, and the tree is binary: a cell is divided at the first
 * bit in which its bodies' keys differ. A cell's size comes from the bodies in it, so keys affect
 * only how good the tree is. They are exact, so every device finds the same order and the same
 * cells.
 *
 * All the arrays are of one whole domain, whose items hold TREE_ITEM bodies each. */
#ifndef CODELETS_TREE_H
#define CODELETS_TREE_H

#include "codelets/common/anywhere.h"
#include "codelets/gravity/gravity.h"

enum {
    TREE_ITEM = 64,
    TREE_GROUP = 64, /**< the most bodies that walk the tree together */
    TREE_LEAF = 16,
    TREE_DEPTH = 128, /**< a key's bits */
    TREE_SAMPLES = 1024
};

struct tree_args {
    struct gravity_args gravity;
    double theta; /**< from 0 to 1 */
    int64_t bodies;
};

enum tree_view {
    TREE_POSITIONS,
    TREE_VELOCITIES,
    TREE_SORTED_POSITIONS,
    TREE_SORTED_VELOCITIES,
    TREE_CELLS,
    TREE_GROUPS, /**< a uint64_t in each item, with a bit for each body that begins a group */
    TREE_SCRATCH,
    TREE_SAMPLE /**< on another whole domain: a position for each of tree_sampled() */
};

struct tree_codelets {
    size_t (*cell_bytes)(int64_t items);    /**< in each item */
    size_t (*scratch_bytes)(int64_t items); /**< likewise */
    yoke_codelet grow;
};

/** Where sample number `sample` of `samples` lies among the sorted bodies. */
ANYWHERE int64_t tree_sampled(int64_t sample, int64_t samples, int64_t bodies)
{
    return (2 * sample + 1) * bodies / (2 * samples);
}

extern const struct tree_codelets tree_double, tree_single;

#endif
