#ifndef CODELETS_WALK_MATH_H
#define CODELETS_WALK_MATH_H

#include "codelets/gravity/gravity_math.h"
#include "codelets/leapfrog/leapfrog_math.h"
#include "codelets/tree/cell.h"
#include "codelets/walk/walk.h"

struct walk {
    const struct quad *positions, *velocities;
    const struct cell *cells;
    const uint64_t *groups;
    struct walk_cost *costs; /**< from item `first_item` */
    struct quad *results[2]; /**< likewise */
    int32_t first_item, items, bodies;
    struct law law;
    double allowed; /**< the error of one cell, as a part of the likely pull */
    struct leapfrog_args move;
};

struct group {
    int32_t first, count;
};

/** A cell made ready for the inner loop. */
struct far {
    struct source centre;
    alignas(16) fast moments[MOMENTS];
    fast half_trace, spare;
};

struct viewpoint {
    struct box box; /**< of a group */
    real softening2;
    real caution; /**< a cell is opened within the root of this times its risk */
};

enum verdict { AS_BODY, AS_CELL, ITS_BODIES, ITS_CHILDREN, NOTHING };

static inline struct walk walk_of(const yoke_call *call)
{
    const struct walk_args *args = (const struct walk_args *)call->args;
    const yoke_view *views = call->views;
    const struct walk walk = {
        (const struct quad *)views[WALK_POSITIONS].data,
        (const struct quad *)views[WALK_VELOCITIES].data,
        (const struct cell *)views[WALK_CELLS].data,
        (const uint64_t *)views[WALK_GROUPS].data,
        (struct walk_cost *)views[WALK_COSTS].data,
        {(struct quad *)views[WALK_RESULTS].data, (struct quad *)views[WALK_RESULTS + 1].data},
        (int32_t)call->first,
        (int32_t)call->count,
        (int32_t)args->tree.bodies,
        pair_law(call),
        2.5e-3 * pow(args->tree.theta, 4),
        args->move};
    return walk;
}

HOST_DEVICE bool begins_group(const struct walk *walk, int32_t body)
{
    return body == walk->bodies || walk->groups[body / TREE_ITEM] >> body % TREE_ITEM & 1;
}

/** The first group of an item. The call's first item also has the one that reaches into it. */
HOST_DEVICE int32_t first_group(const struct walk *walk, int32_t item)
{
    int32_t body = item * TREE_ITEM;
    while (!begins_group(walk, body))
        body += item == walk->first_item ? -1 : 1;
    return body;
}

HOST_DEVICE struct group group_at(const struct walk *walk, int32_t first)
{
    struct group group = {first, 1};
    while (!begins_group(walk, first + group.count))
        group.count++;
    return group;
}

/* A low estimate of the pull on any body of a group, from the cells that branch off the path to it:
 * the largest of theirs, times its part of their sum. Many equal pulls, as in a sheet, may cancel.
 */
HOST_DEVICE double likely_pull(const struct walk *walk, struct group group, const struct box *box)
{
    double sum = 0;
    double largest = 0;
    for (const struct cell *cell = walk->cells; cell->count > group.count;) {
        const struct cell *children = walk->cells + (int64_t)2 * cell->pair;
        const bool second = group.first >= children[1].first;
        const struct cell *other = &children[!second];
        const double mass = other->centre.at[3];
        double distance2 = mass > 0 ? other->half_trace / mass : 0;
        for (int k = 0; k < 3; k++) {
            const double gap =
                fmax(other->centre.at[k] - box->low[k], box->high[k] - other->centre.at[k]);
            distance2 += gap * gap;
        }
        const double softened2 = distance2 + walk->law.softening2;
        const double pull = mass * sqrt(distance2 / softened2) / softened2;
        sum += pull;
        largest = fmax(largest, pull);
        cell = &children[second];
    }
    return sum > 0 ? largest * (largest / sum) : 0;
}

HOST_DEVICE struct viewpoint viewpoint_of(const struct walk *walk, struct group group,
                                          struct box box)
{
    const struct viewpoint from = {
        box, (real)walk->law.softening2,
        (real)(1 / cbrt(fmax(walk->allowed * likely_pull(walk, group, &box), 0x1p-300)))};
    return from;
}

/** A position that is not a number opens nothing, so that a failed run ends soon. */
HOST_DEVICE enum verdict judge(const struct cell *cell, const struct viewpoint *from)
{
    const struct box *box = &from->box;
    const struct quad centre = cell->centre;
    real distance2 = 0;
    for (int k = 0; k < 3; k++) {
        const real below = box->low[k] - centre.at[k];
        const real above = centre.at[k] - box->high[k];
        const real gap = below > above ? below : above;
        const real outside = gap < 0 ? 0 : gap;
        distance2 += outside * outside;
    }
    if ((distance2 < cell->reach2) | (distance2 + from->softening2 < cell->risk * from->caution))
        return cell->pair ? ITS_CHILDREN : ITS_BODIES;
    return cell->reach2 == 0 ? AS_BODY : AS_CELL;
}

HOST_DEVICE struct far far_of(const struct cell *cell)
{
    struct far far;
    far.centre = pair_source(cell->centre);
    for (int m = 0; m < MOMENTS; m++)
        far.moments[m] = (fast)cell->moments[m];
    far.half_trace = (fast)cell->half_trace;
    far.spare = 0;
    return far;
}

/* The softened potential to second order about the centre. With T for the moments, h for half their
 * trace and e = d / r^2, it is -(M + e.T.e / 2 - h / 3 r^2) / r. No power of r is above the third,
 * so floats do not overflow. */
HOST_DEVICE void pull_cell(struct targets *targets, const struct far *far, struct law law,
                           bool potential)
{
    lanes d[3];
    const lanes r2 = gravity_separate(targets, &far->centre, law, d);
    const bool exact = RSQRT_BITS >= (sizeof(fast) == sizeof(double) ? 52 : 22);
    lanes y;
    if (exact)
        y = lanes_rsqrt(r2);
    else
        y = gravity_strength(r2, 1) * r2;
    const lanes y2 = y * y;
    const lanes y3 = y * y2;
    const fast *t = far->moments;
    const lanes e[3] = {d[0] * y2, d[1] * y2, d[2] * y2};
    const lanes te[3] = {t[XX] * e[0] + t[XY] * e[1] + t[XZ] * e[2],
                         t[XY] * e[0] + t[YY] * e[1] + t[YZ] * e[2],
                         t[XZ] * e[0] + t[YZ] * e[1] + t[ZZ] * e[2]};
    const lanes ete = e[0] * te[0] + e[1] * te[1] + e[2] * te[2];
    const fast mass = far->centre.at[0][3];
    const lanes radial = mass - far->half_trace * y2 + (fast)2.5 * ete;
    for (int k = 0; k < 3; k++)
        targets->sums[k] += y3 * (radial * d[k] - te[k]);
    if (potential)
        targets->sums[POTENTIAL] -=
            y * (mass + (fast)0.5 * ete - (fast)(1.0 / 3) * far->half_trace * y2);
}

HOST_DEVICE void pull_body(struct targets *targets, const struct source *source, struct law law,
                           bool potential)
{
    pair_pull(targets, source, law, potential ? GUARDED_POTENTIAL : FORCE_ONLY);
}

/** Write a body's results, if it is the call's. */
HOST_DEVICE void finish_body(const struct walk *walk, int32_t body, const fast sums[SUMS],
                             bool potential)
{
    const int32_t own = body - walk->first_item * TREE_ITEM;
    if (own < 0 || own >= walk->items * TREE_ITEM)
        return;
    struct quad position = walk->positions[body];
    struct quad pull = {};
    pair_collect(&pull, sums, &position, true, walk->law, potential);
    if (potential) {
        walk->results[0][own] = pull;
        return;
    }
    struct quad velocity = walk->velocities[body];
    leapfrog_move(&position, &velocity, pull, walk->move);
    walk->results[0][own] = position;
    walk->results[1][own] = velocity;
}

/** The last item's padding, from body `first` on in steps of `step`. */
HOST_DEVICE void finish_padding(const struct walk *walk, int32_t item, int first, int step,
                                bool potential)
{
    const fast none[SUMS] = {};
    for (int32_t body = walk->bodies + first; body < (item + 1) * TREE_ITEM; body += step)
        finish_body(walk, body, none, potential);
}

HOST_DEVICE bool is_in_item(const struct walk *walk, int32_t group_first, int32_t item)
{
    return group_first < walk->bodies && group_first < (item + 1) * TREE_ITEM;
}

HOST_DEVICE void add_cost(struct walk_cost *cost, int32_t item, struct group group, int32_t bodies,
                          int32_t cells)
{
    const float count = group.first >= item * TREE_ITEM ? (float)group.count : 0;
    cost->bodies += count * (float)bodies;
    cost->cells += count * (float)cells;
}

#endif
