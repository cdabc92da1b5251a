/* Gravity from a tree, with quadrupoles. Each group of sorted bodies walks it once, and opens a
 * cell that subtends more than theta from the group's box, or whose error would be too large a part
 * of the pulls on the group.
 *
 * The tasks are split over a domain with as many items as the tree's. */
#ifndef CODELETS_WALK_H
#define CODELETS_WALK_H

#include "codelets/leapfrog/leapfrog.h"
#include "codelets/tree/tree.h"

struct walk_args {
    struct tree_args tree;
    struct leapfrog_args move;
};

/** Of the groups that begin in an item, summed over their bodies. */
struct walk_cost {
    float bodies, cells;
};

/** How many bodies take as long to pull as a cell does. */
#define WALK_CELL_COST 2.3

enum walk_view {
    WALK_COSTS, /**< the only one that is not whole */
    WALK_POSITIONS,
    WALK_VELOCITIES,
    WALK_CELLS,
    WALK_GROUPS,
    WALK_RESULTS
};

struct walk_codelets {
    yoke_codelet step;      /**< its results are the positions and velocities after a leap */
    yoke_codelet potential; /**< its result is the pulls */
};

extern const struct walk_codelets walk_double, walk_mixed, walk_single;

#endif
