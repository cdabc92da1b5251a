/* The lid-driven cavity, in vorticity and stream function.
 *
 * A grid's arrays are rows of doubles, which are zero on the walls and beyond them. An item is a
 * band of rows, and the domain needs a halo of 1. The vorticity is held as its source term f = h^2
 * omega, so that on the finest grid 4 psi = f + the sum of psi's neighbours.
 *
 * A coarser grid has every other node. Its far walls may then lie less than a spacing beyond its
 * last nodes, which is what lets multigrid take any size. */
#ifndef CODELETS_FLOW_H
#define CODELETS_FLOW_H

#include "yoke.h"

enum {
    FLOW_SWEEP_REACH = 8, /**< rows that `relax` reads beyond its own, which a band must cover */
    FLOW_CYCLE_REACH = 4, /**< likewise for `down` and `up` */
    FLOW_BOTTOM = 31      /**< the largest `last` of a grid for `bottom` */
};

struct flow_grid {
    int last;  /**< inner nodes are 1 to `last` on each axis */
    int pitch; /**< even, and over `last + 1` */
    int band;
    double gap; /**< from the last node to the wall, in spacings: over 0, up to 1 */
    /* These follow from the gap. */
    double extra;              /**< on the diagonal, for each far wall that a node is beside */
    double at_wall, at_corner; /**< the inverse diagonal, beside one of those and two */
    double last_share;         /**< of the coarse node before an odd last node */
};

/** Beyond a near wall, psi is extrapolated so as to be zero on it. The layout is left unset. */
static inline struct flow_grid flow_grid_of(int last, double gap)
{
    const double extra = 1 / gap - 1;
    const struct flow_grid grid = {
        last, 0, 0, gap, extra, 1 / (4 + extra), 1 / (4 + 2 * extra), gap / (1 + gap)};
    return grid;
}

static inline struct flow_grid flow_coarsen(const struct flow_grid *grid)
{
    return flow_grid_of(grid->last / 2, (grid->last % 2 + grid->gap) / 2);
}

struct flow_args {
    struct flow_grid grid, coarse;
    double spacing, viscosity;
    double step; /**< in time, over the spacing squared; 0 for the longest that each node allows */
    int sweeps;  /**< of `relax`; red and black count as one each */
    bool coloured;
    bool guessed; /**< `down` and `up` start from psi, rather than from zero */
};

/** A scalar, for YOKE_MAX. The first two are absolute values. */
struct flow_measures {
    double change;  /**< Re d(omega)/dt */
    double poisson; /**< laplacian(psi) + omega */
    double depth;   /**< -psi */
};

/** Of a grid in a V-cycle. Only the finest is `guessed`. */
enum flow_level { FLOW_FINEST, FLOW_SPLIT, FLOW_WHOLE, FLOW_LEVELS };

struct flow_codelets {
    yoke_codelet transport; /**< f, psi, next f */
    yoke_codelet measure;   /**< f, psi, measures */
    yoke_codelet derive;    /**< f, psi, omega with its walls, u, v */
    yoke_codelet relax;     /**< f, psi, next psi */
    /** f, coarse f, and psi if it is guessed. It smooths, and restricts the residual. */
    yoke_codelet down[FLOW_LEVELS];
    /** f, coarse psi, next psi, and psi if it is guessed. It smooths as `down` did, which costs
     * less than storing that; corrects; and smooths again. The second index says whether the coarse
     * grid is whole. */
    yoke_codelet up[FLOW_LEVELS][2];
    yoke_codelet bottom; /**< f, psi: the rest of a V-cycle, on whole arrays */
};

extern const struct flow_codelets flow_double;

/** The longest stable step over the spacing squared, where speed squared times spacing squared is
 *  `swept`. Diffusion and the walls set the first limit, and central advection the second. */
#define FLOW_STEP(viscosity, swept)                                                                \
    (1.8 * (viscosity) /                                                                           \
     ((swept) > 8 * (viscosity) * (viscosity) ? (swept) : 8 * (viscosity) * (viscosity)))

#endif
