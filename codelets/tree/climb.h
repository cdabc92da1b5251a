/* Joining leaves into a tree from the bottom up (Apetrei 2014).
 *
 * A run of leaves joins the neighbour whose keys are more like its own. Of two children, the thread
 * that brings the second goes on with their parent. */
#ifndef CODELETS_TREE_CLIMB_H
#define CODELETS_TREE_CLIMB_H

#include "codelets/tree/growth.h"

#include <string.h>

#ifdef __CUDACC__
HOST_DEVICE int32_t trade(int32_t *place, int32_t value)
{
    __threadfence();
    value = atomicExch(place, value);
    __threadfence();
    return value;
}
#define SET_BITS(word, bits) atomicOr(word, bits)
#else
#define trade(place, value) __atomic_exchange_n(place, value, __ATOMIC_ACQ_REL)
#define SET_BITS(word, bits) __atomic_fetch_or(word, bits, __ATOMIC_RELAXED)
#endif

/* Bodies whose spacing doubles from one to the next can make more leaves than there is room for.
 * Then every leaf is a full run of the curve. */
HOST_DEVICE bool has_room(const struct growth *growth)
{
    return *growth->sorting.leaves <= growth->most_leaves;
}

HOST_DEVICE int32_t leaf_count(const struct growth *growth)
{
    return has_room(growth) ? *growth->sorting.leaves : (growth->sorting.count - 1) / TREE_LEAF + 1;
}

HOST_DEVICE int32_t leaf_last(const struct growth *growth, int32_t leaf)
{
    if (has_room(growth))
        return growth->sorting.lasts[leaf];
    const int32_t end = (leaf + 1) * TREE_LEAF;
    return (end < growth->sorting.count ? end : growth->sorting.count) - 1;
}

/* Of a leaf and the next. */
HOST_DEVICE int leaf_likeness(const struct growth *growth, int32_t leaf)
{
    if (leaf < 0 || leaf + 1 == leaf_count(growth))
        return -1;
    const struct key *keys = growth->sorting.keys;
    return key_likeness(keys[leaf_last(growth, leaf)], keys[leaf_last(growth, leaf + 1)]);
}

/* Masses at one place have their centre exactly there. */
HOST_DEVICE void add_mass(struct cell *cell, struct quad other)
{
    real *centre = cell->centre.at;
    const real mass = centre[3] + other.at[3];
    const real share = mass > 0 ? other.at[3] / mass : 0;
    const real weight = 3 * centre[3] * share;
    real d[3];
    for (int k = 0; k < 3; k++) {
        d[k] = other.at[k] - centre[k];
        centre[k] = share == 1 ? other.at[k] : centre[k] + share * d[k];
        cell->moments[XX + k] += weight * d[k] * d[k];
    }
    centre[3] = mass;
    cell->moments[XY] += weight * d[0] * d[1];
    cell->moments[XZ] += weight * d[0] * d[2];
    cell->moments[YZ] += weight * d[1] * d[2];
}

/* For theta up to 1 the reach covers the box, so no body is pulled by a cell that it is in. */
HOST_DEVICE void store_cell(const struct growth *growth, int32_t index, struct cell *cell,
                            struct box box)
{
    double size = 0;
    double offset2 = 0;
    double diagonal2 = 0;
    for (int k = 0; k < 3; k++) {
        const double side = box.high[k] - box.low[k];
        const double offset = cell->centre.at[k] - (box.low[k] + side / 2);
        size = fmax(size, side);
        diagonal2 += side * side;
        offset2 += offset * offset;
    }
    const double reach = size / growth->theta + sqrt(offset2);
    const bool extended = size > 0 && cell->centre.at[3] > 0;
    cell->reach2 = extended ? (real)fmin(reach * reach, 0x1p126) : 0;
    cell->half_trace = (cell->moments[XX] + cell->moments[YY] + cell->moments[ZZ]) / 2;
    cell->risk = (real)cbrt(cell->centre.at[3] * diagonal2 * diagonal2 / 9);
    growth->cells[index] = *cell;
    growth->boxes[index] = box;
}

HOST_DEVICE struct box make_leaf(const struct growth *growth, int32_t leaf, struct cell *cell)
{
    memset(cell, 0, sizeof *cell);
    cell->first = leaf > 0 ? leaf_last(growth, leaf - 1) + 1 : 0;
    cell->count = leaf_last(growth, leaf) + 1 - cell->first;
    const struct quad *bodies = growth->sorted_positions + cell->first;
    cell->centre = bodies[0];
    struct box box = box_at(bodies[0]);
    for (int32_t i = 1; i < cell->count; i++) {
        add_mass(cell, bodies[i]);
        box = box_around(box, box_at(bodies[i]));
    }
    return box;
}

/* A group is a cell that is small enough, and whose parent is not. */
HOST_DEVICE struct box make_parent(const struct growth *growth, int32_t pair, struct cell *cell)
{
    const struct cell *children = growth->cells + (int64_t)2 * pair;
    const struct box *boxes = growth->boxes + (int64_t)2 * pair;
    const struct cell second = children[1];
    *cell = children[0];
    cell->pair = pair;
    cell->count += second.count;
    add_mass(cell, second.centre);
    for (int m = 0; m < MOMENTS; m++)
        cell->moments[m] += second.moments[m];
    if (cell->count > TREE_GROUP)
        SET_BITS(&growth->groups[second.first / TREE_ITEM], 1ULL << second.first % TREE_ITEM);
    return box_around(boxes[0], boxes[1]);
}

HOST_DEVICE void climb(const struct growth *growth, int32_t leaf)
{
    struct cell cell;
    struct box box = make_leaf(growth, leaf, &cell);
    int32_t first = leaf;
    int32_t last = leaf;
    while (cell.count < growth->sorting.count) {
        const bool second = leaf_likeness(growth, first - 1) > leaf_likeness(growth, last);
        const int32_t pair = second ? first : last + 1;
        store_cell(growth, 2 * pair + second, &cell, box);
        const int32_t far_end = trade(&growth->waiting[pair], second ? last : first);
        if (far_end < 0)
            return;
        *(second ? &first : &last) = far_end;
        box = make_parent(growth, pair, &cell);
    }
    store_cell(growth, 0, &cell, box);
}

#endif
