/* A V-cycle on a grid small enough for one core, or one block's shared memory.
 *
 * Before including it, define EACH_NODE(last), which runs a statement for each `x` and `y` from 1
 * to `last`; and FINISH(), which waits until all of that is done. */
#ifndef CODELETS_FLOW_BOTTOM_H
#define CODELETS_FLOW_BOTTOM_H

#include "codelets/flow/flow_math.h"

/* Grids lie side by side, each `last + 2` wide. A grid's last column is the next one's first. */
enum {
    BOTTOM_GRIDS = 5,
    BOTTOM_PITCH = 2 * (FLOW_BOTTOM + 1),
    BOTTOM_NODES = BOTTOM_PITCH * (FLOW_BOTTOM + 2)
};

/** All zero at the start. */
struct bottom {
    double f[BOTTOM_NODES], psi[BOTTOM_NODES];
};

/** The last has no nodes. */
struct ladder {
    struct flow_grid grids[BOTTOM_GRIDS + 1];
};

static inline struct ladder ladder_of(const struct flow_grid *top)
{
    struct ladder ladder = {{*top}};
    for (int level = 0; level < BOTTOM_GRIDS; level++)
        ladder.grids[level + 1] = flow_coarsen(&ladder.grids[level]);
    return ladder;
}

HOST_DEVICE int bottom_node(int level, int x, int y)
{
    return BOTTOM_PITCH - (BOTTOM_PITCH >> level) + y * BOTTOM_PITCH + x;
}

HOST_DEVICE void bottom_smooth(struct bottom *work, const struct flow_grid *grid, int level)
{
    for (int colour = 0; colour < 2; colour++) {
        EACH_NODE (grid->last) {
            const int at = bottom_node(level, x, y);

            if ((x + y) % 2 == colour)
                work->psi[at] = relaxed(work->f[at], around(work->psi + at, BOTTOM_PITCH),
                                        inverse_diagonal(grid, x, y));
        }
        FINISH();
    }
}

/* Black nodes have just been relaxed, so only red ones have a residual. */
HOST_DEVICE double bottom_restrict(const struct bottom *work, const struct flow_grid *grid,
                                   int level, int coarse_x, int coarse_y)
{
    double sum = 0;
    for (int red = 0; red < 9; red += 2) {
        const int x = 2 * coarse_x + red % 3 - 1;
        const int y = 2 * coarse_y + red / 3 - 1;
        const int at = bottom_node(level, x, y);
        if (x <= grid->last && y <= grid->last)
            sum += share(grid, x) * share(grid, y) *
                   residual(work->f[at], work->psi[at], around(work->psi + at, BOTTOM_PITCH),
                            diagonal(grid, x, y));
    }
    return sum;
}

/** It leaves the result in `work`, as level 0. */
HOST_DEVICE void bottom_solve(struct bottom *work, const struct flow_grid grids[], struct sheet f)
{
    EACH_NODE (grids->last)
        work->f[bottom_node(0, x, y)] = *node(f, x, y);
    FINISH();
    for (int level = 0; level < BOTTOM_GRIDS; level++) {

        bottom_smooth(work, &grids[level], level);
        EACH_NODE (grids[level + 1].last)
            work->f[bottom_node(level + 1, x, y)] =
                bottom_restrict(work, &grids[level], level, x, y);
        FINISH();
    }
    for (int level = BOTTOM_GRIDS - 2; level >= 0; level--) {
        const struct flow_grid *grid = &grids[level];
        const struct sheet coarse = {work->psi + bottom_node(level + 1, 0, 0), BOTTOM_PITCH, 0, 0};
        EACH_NODE (grid->last)
            work->psi[bottom_node(level, x, y)] +=
                share(grid, x) * share(grid, y) * coarse_around(coarse, x, y);
        FINISH();
        bottom_smooth(work, grid, level);
    }
}

HOST_DEVICE double bottom_result(const struct bottom *work, const struct flow_grid *top, int x,
                                 int y)
{
    return x <= top->last && y <= top->last ? work->psi[bottom_node(0, x, y)] : 0;
}

#endif
