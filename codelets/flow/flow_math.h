#ifndef CODELETS_FLOW_MATH_H
#define CODELETS_FLOW_MATH_H

#include "codelets/common/variant.h"
#include "codelets/flow/flow.h"

#include <math.h>

/** One of a call's arrays. */
struct sheet {
    double *nodes; /**< where node (0, 0) would be; nullptr for one that is all zero */
    int64_t pitch;
    int first, end; /**< the rows of its view */
};

static inline struct sheet sheet_of(const yoke_call *call, int index, const struct flow_grid *grid)
{
    const yoke_view *view = &call->views[index];
    const int first = (int)view->first * grid->band;
    const struct sheet sheet = {(double *)view->data - (int64_t)first * grid->pitch, grid->pitch,
                                first, first + (int)view->count * grid->band};
    return sheet;
}

/** The psi that `down` or `up` starts from. */
static inline struct sheet guess_of(const yoke_call *call, int index, const struct flow_args *args)
{
    const struct sheet zero = {nullptr, 0, 0, 0};
    return args->guessed ? sheet_of(call, index, &args->grid) : zero;
}

HOST_DEVICE double *node(struct sheet sheet, int x, int y)
{
    return sheet.nodes + y * sheet.pitch + x;
}

HOST_DEVICE bool is_inner(const struct flow_grid *grid, int i)
{
    return i >= 1 && i <= grid->last;
}

/* ---- Poisson's equation ---- */

HOST_DEVICE double around(const double *at, int64_t pitch)
{
    return (at[-1] + at[1]) + (at[-pitch] + at[pitch]);
}

/** These two are of an inner node. */
HOST_DEVICE double diagonal(const struct flow_grid *grid, int x, int y)
{
    return 4 + ((x == grid->last ? grid->extra : 0) + (y == grid->last ? grid->extra : 0));
}

HOST_DEVICE double inverse_diagonal(const struct flow_grid *grid, int x, int y)
{
    const int walls = (x == grid->last) + (y == grid->last);
    return walls == 0 ? 0.25 : walls == 1 ? grid->at_wall : grid->at_corner;
}

HOST_DEVICE double relaxed(double f, double neighbours, double inverse)
{
    return inverse * (f + neighbours);
}

HOST_DEVICE double residual(double f, double psi, double neighbours, double diagonal)
{
    return f + neighbours - diagonal * psi;
}

/** On one axis, the weight between a node and each coarse node beside or at it. It serves both to
 *  interpolate and to restrict. */
HOST_DEVICE double share(const struct flow_grid *grid, int i)
{
    if (!is_inner(grid, i))
        return 0;
    return i % 2 == 0 ? 1 : i < grid->last ? 0.5 : grid->last_share;
}

/** The sum of the coarse nodes at or beside a node. */
HOST_DEVICE double coarse_around(struct sheet coarse, int x, int y)
{
    const double *at = node(coarse, x / 2, y / 2);
    const double below = at[0] + (x % 2 ? at[1] : 0);
    return y % 2 ? below + at[coarse.pitch] + (x % 2 ? at[coarse.pitch + 1] : 0) : below;
}

/* ---- The flow ---- */

/** At an inner node. u and v are times twice the spacing, and `rate` is h^2 df/dt. */
struct motion {
    double u, v, rate;
};

/** Thom's vorticity of a wall at rest, from psi beside it. */
HOST_DEVICE double wall_source(double psi)
{
    return -2 * psi;
}

HOST_DEVICE double lid_source(const struct flow_args *args, double psi)
{
    return wall_source(psi) - 2 * args->spacing;
}

/** With `walls` false, the node must not be beside one. */
HOST_DEVICE struct motion motion_at(const struct flow_args *args, const double *f,
                                    const double *psi, int x, int y, bool walls)
{
    const int64_t pitch = args->grid.pitch;
    const int last = args->grid.last;
    const double west = walls && x == 1 ? wall_source(*psi) : f[-1];
    const double east = walls && x == last ? wall_source(*psi) : f[1];
    const double south = walls && y == 1 ? wall_source(*psi) : f[-pitch];
    const double north = walls && y == last ? lid_source(args, *psi) : f[pitch];
    struct motion motion = {psi[pitch] - psi[-pitch], psi[-1] - psi[1], 0};
    motion.rate = args->viscosity * ((west + east) + (south + north) - 4 * *f) -
                  0.25 * (motion.u * (east - west) + motion.v * (north - south));
    return motion;
}

/** Still fluid is soon set moving, so no node's own step allows for less than 0.3 of the lid's
 * speed. */
HOST_DEVICE double transported(const struct flow_args *args, double f, struct motion motion)
{
    if (args->step > 0)
        return f + motion.rate * args->step;
    const double least = 0.09 * args->spacing * args->spacing;
    const double swept = 0.25 * (motion.u * motion.u + motion.v * motion.v);
    return f + motion.rate * FLOW_STEP(args->viscosity, swept > least ? swept : least);
}

HOST_DEVICE double transport_node(const struct flow_args *args, struct sheet f, struct sheet psi,
                                  int x, int y)
{
    if (!is_inner(&args->grid, x) || !is_inner(&args->grid, y))
        return 0;
    return transported(args, *node(f, x, y),
                       motion_at(args, node(f, x, y), node(psi, x, y), x, y, true));
}

/** Raise the measures to an inner node's. What is not a number counts as infinite. */
HOST_DEVICE void measure_node(const struct flow_args *args, const double *f, const double *psi,
                              int x, int y, struct flow_measures *measures)
{
    const double area = args->spacing * args->spacing;
    const double change =
        fabs(motion_at(args, f, psi, x, y, true).rate) / (args->viscosity * area * area);
    measures->change = fmax(measures->change, isnan(change) ? INFINITY : change);
    measures->poisson =
        fmax(measures->poisson, fabs(residual(*f, *psi, around(psi, args->grid.pitch), 4)) / area);
    measures->depth = fmax(measures->depth, -*psi);
}

struct derived {
    struct sheet f, psi, omega, u, v;
};

static inline struct derived derived_of(const yoke_call *call, const struct flow_grid *grid)
{
    const struct derived derived = {sheet_of(call, 0, grid), sheet_of(call, 1, grid),
                                    sheet_of(call, 2, grid), sheet_of(call, 3, grid),
                                    sheet_of(call, 4, grid)};
    return derived;
}

/** The corners, where the vorticity is undefined, are left at zero. */
HOST_DEVICE void derive_node(const struct flow_args *args, const struct derived *out, int x, int y)
{
    const struct flow_grid *grid = &args->grid;
    const int wall = grid->last + 1;
    const int near_x = x + (x == 0) - (x == wall);
    const int near_y = y + (y == 0) - (y == wall);
    const bool inner = is_inner(grid, x) && is_inner(grid, y);
    const double *psi = node(out->psi, near_x, near_y);
    double f = 0;
    if (inner)
        f = *node(out->f, x, y);
    else if (x <= wall && y <= wall && (is_inner(grid, x) || is_inner(grid, y)))
        f = y == wall ? lid_source(args, *psi) : wall_source(*psi);
    const double lid = y == wall && is_inner(grid, x);
    *node(out->omega, x, y) = f / (args->spacing * args->spacing);
    *node(out->u, x, y) =
        inner ? (psi[grid->pitch] - psi[-grid->pitch]) / (2 * args->spacing) : lid;
    *node(out->v, x, y) = inner ? (psi[-1] - psi[1]) / (2 * args->spacing) : 0;
}

#endif
