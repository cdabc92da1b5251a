#ifndef CODELETS_NEIGHBOURS_MATH_H
#define CODELETS_NEIGHBOURS_MATH_H

#include "codelets/neighbours/window.h"

#include <math.h>
#include <string.h>

enum { ELSEWHERE = -1, ROWS = 9 };

#ifdef __CUDACC__
#define RAISE(most, value)                                                                         \
    do {                                                                                           \
        if (*(most) < (value))                                                                     \
            atomicMax(most, value);                                                                \
    } while (0)
#else
#define RAISE(most, value)                                                                         \
    for (__typeof__(*(most)) seen = __atomic_load_n(most, __ATOMIC_RELAXED);                       \
         seen < (value) && !__atomic_compare_exchange_n(most, &seen, value, true,                  \
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED);) {    \
    }
#endif

HOST_DEVICE uint32_t bits_of(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* ---- Sorting ---- */

/** A layer's scratch: a cursor for each cell, and then where each of its atoms comes from. */
HOST_DEVICE int32_t *sort_cursors(const struct layers *layers, int32_t layer)
{
    return (int32_t *)layer_item(layers, SORT_SCRATCH, layer);
}

/** `side` is -1, 0 or 1: the layer below, the layer itself or the one above. */
HOST_DEVICE int32_t sort_sources(const struct layers *layers, int32_t layer, int side)
{
    return *layer_count(&layers->grid, layer_item(layers, SORT_PLACES, layer + side));
}

/** The cell that an atom has in `layer`, or ELSEWHERE. `*place` gets its place there. */
HOST_DEVICE int32_t sort_arrival(const struct layers *layers, int32_t layer, int side, int32_t atom,
                                 struct atom_place *place)
{
    const struct grid *grid = &layers->grid;
    *place = layer_places(grid, layer_item(layers, SORT_PLACES, layer + side))[atom];
    const int32_t unwrapped = layers->first + layer + side;
    const int turn = unwrapped < 0 ? -1 : unwrapped >= grid->cells[2];
    const int32_t source = unwrapped - turn * grid->cells[2];
    const double height = place->at[2] * grid->per_length[2];
    const int move = height < source ? -1 : height >= source + 1;
    if (move + side != 0)
        return ELSEWHERE;
    for (int k = 0; k < 3; k++) {
        const int crossed = k == 2 ? -turn : place->at[k] < 0 ? -1 : place->at[k] >= grid->box[k];
        place->at[k] -= crossed * grid->box[k];
        place->images += (uint64_t)crossed << k * IMAGE_BITS;
    }
    return cell_number(grid, grid_cell_along(grid, 0, place->at[0]),
                       grid_cell_along(grid, 1, place->at[1]));
}

HOST_DEVICE void sort_begin(const struct layers *layers, int32_t layer, int32_t atoms)
{
    char *sorted = layer_item(layers, SORTED_PLACES, layer);
    *(int64_t *)sorted = *(const int64_t *)layer_item(layers, SORT_PLACES, layer);
    *layer_count(&layers->grid, sorted) =
        atoms < layers->grid.capacity ? atoms : layers->grid.capacity;
    struct health *health = (struct health *)layer_item(layers, SORT_HEALTH, layer);
    RAISE(&health->atoms, (uint32_t)atoms);
}

HOST_DEVICE void sort_settle(const struct layers *layers, int32_t layer, int side, int32_t atom,
                             struct atom_place place, int32_t slot)
{
    struct atom_motion motion =
        ((struct atom_motion *)layer_item(layers, SORT_MOTIONS, layer + side))[atom];
    struct health *health = (struct health *)layer_item(layers, SORT_HEALTH, layer);
    if (motion.travel < INFINITY) {
        const float v[3] = {(float)motion.at[0], (float)motion.at[1], (float)motion.at[2]};
        const uint32_t speed2 = bits_of(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
        RAISE(&health->travel, bits_of(motion.travel));
        RAISE(&health->speed2, speed2);
    } else {
        const uint64_t step = *(const uint64_t *)layer_item(layers, SORT_PLACES, layer);
        const unsigned long long runaway = ~step << 32 | (motion.index + 1);
        RAISE(&health->runaway, runaway);
    }
    motion.travel = 0;
    layer_places(&layers->grid, layer_item(layers, SORTED_PLACES, layer))[slot] = place;
    ((struct atom_motion *)layer_item(layers, SORTED_MOTIONS, layer))[slot] = motion;
}

/* ---- Listing ---- */

HOST_DEVICE float in_ticks(const struct grid *grid, double at)
{
    return (float)rint(at * grid->ticks_per_length);
}

/** Where an atom's neighbours may be: in each of ROWS, three patches from the one before its own.
 */
struct vicinity {
    int patch;
    int32_t self; /**< its own place in the window */
    float at[3];
};

HOST_DEVICE struct vicinity vicinity_of(const struct layers *layers, const struct brick *brick,
                                        const int32_t starts[], int32_t atom)
{
    const struct grid *grid = &layers->grid;
    char *item = layer_item(layers, LAYER_PLACES, brick->layer);
    const struct atom_place place = layer_places(grid, item)[atom];
    const int32_t x = grid_cell_along(grid, 0, place.at[0]);
    const int32_t y = grid_cell_along(grid, 1, place.at[1]);
    struct vicinity vicinity;
    vicinity.patch = brick->patches / 3 + (y - brick->corner[1] + 1) * (brick->sides[0] + 2) + x -
                     brick->corner[0] + 1;
    vicinity.self = starts[vicinity.patch] + atom - layer_starts(item)[cell_number(grid, x, y)];
    for (int k = 0; k < 3; k++)
        vicinity.at[k] = in_ticks(grid, place.at[k]);
    return vicinity;
}

HOST_DEVICE int row_patch(const struct brick *brick, const struct vicinity *vicinity, int row)
{
    return vicinity->patch + (row / 3 - 1) * (brick->patches / 3) +
           (row % 3 - 1) * (brick->sides[0] + 2) - 1;
}

HOST_DEVICE struct health *list_health(const struct layers *layers, const struct brick *brick)
{
    return (struct health *)layer_item(layers, LIST_HEALTH, brick->layer);
}

/** Returns the packs that there is room for. */
HOST_DEVICE int list_finish(const struct layers *layers, const struct brick *brick, int32_t atom,
                            int packs)
{
    const int kept = packs < layers->grid.packs ? packs : layers->grid.packs;
    ((uint16_t *)layer_item(layers, LAYER_LISTS, brick->layer))[atom] = (uint16_t)kept;
    RAISE(&list_health(layers, brick)->packs, (uint32_t)packs);
    return kept;
}

#endif
