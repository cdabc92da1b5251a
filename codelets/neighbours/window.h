/* Bricks and their windows. */
#ifndef CODELETS_NEIGHBOURS_WINDOW_H
#define CODELETS_NEIGHBOURS_WINDOW_H

#include "codelets/common/variant.h"
#include "codelets/common/views.h"
#include "codelets/neighbours/neighbours.h"

enum { MOST_PATCHES = 3 * (MOST_SIDE + 2) * (MOST_SIDE + 2) };

struct layers {
    struct grid grid;
    struct views views;
    int32_t first, count;
};

struct brick {
    int32_t layer; /**< among the call's */
    int32_t corner[2], sides[2];
    int32_t first_cell;
    int32_t first, end; /**< of its atoms */
    int patches;
};

/** One cell of a window. They go along x, then y, then z. */
struct patch {
    const struct atom_place *places;
    int32_t count;
    double shift[3];
};

/** The call's arguments begin with the grid. */
static inline struct layers layers_of(const yoke_call *call)
{
    const struct layers layers = {*(const struct grid *)call->args, views_of(call),
                                  (int32_t)call->first, (int32_t)call->count};
    return layers;
}

HOST_DEVICE char *layer_item(const struct layers *layers, int view, int32_t layer)
{
    return VIEW_ITEM(char, &layers->views, view, layer);
}

ANYWHERE int32_t brick_count(const struct layers *layers)
{
    return layers->count * layers->grid.bricks[0] * layers->grid.bricks[1];
}

HOST_DEVICE int32_t cell_number(const struct grid *grid, int32_t x, int32_t y)
{
    const int shift = grid->side / 2; /* The side is 1, 2 or 4. */
    const int32_t within = grid->side - 1;
    const int32_t brick = (y >> shift) * grid->bricks[0] + (x >> shift);
    return (((brick << shift) + (y & within)) << shift) + (x & within);
}

HOST_DEVICE struct brick brick_at(const struct layers *layers, int32_t number)
{
    const struct grid *grid = &layers->grid;
    const int32_t in_layer = number % (grid->bricks[0] * grid->bricks[1]);
    struct brick brick;
    brick.layer = number / (grid->bricks[0] * grid->bricks[1]);
    for (int k = 0; k < 2; k++) {
        brick.corner[k] =
            (k ? in_layer / grid->bricks[0] : in_layer % grid->bricks[0]) * grid->side;
        const int32_t left = grid->cells[k] - brick.corner[k];
        brick.sides[k] = left < grid->side ? left : grid->side;
    }
    brick.first_cell = in_layer * grid->side * grid->side;
    const int32_t *starts = layer_starts(layer_item(layers, LAYER_PLACES, brick.layer));
    brick.first = starts[brick.first_cell];
    brick.end = starts[brick.first_cell + grid->side * grid->side];
    brick.patches = 3 * (brick.sides[0] + 2) * (brick.sides[1] + 2);
    return brick;
}

HOST_DEVICE struct patch patch_at(const struct layers *layers, const struct brick *brick,
                                  int number)
{
    const struct grid *grid = &layers->grid;
    const int row = number / (brick->sides[0] + 2);
    const int32_t layer = brick->layer + row / (brick->sides[1] + 2) - 1;
    int32_t at[3] = {brick->corner[0] + number % (brick->sides[0] + 2) - 1,
                     brick->corner[1] + row % (brick->sides[1] + 2) - 1, layers->first + layer};
    struct patch patch;
    for (int k = 0; k < 3; k++) {
        const int turn = at[k] < 0 ? -1 : at[k] >= grid->cells[k];
        at[k] -= turn * grid->cells[k];
        patch.shift[k] = turn * grid->box[k];
    }
    char *item = layer_item(layers, LAYER_PLACES, layer);
    const int32_t *start = layer_starts(item) + cell_number(grid, at[0], at[1]);
    patch.places = layer_places(grid, item) + start[0];
    patch.count = start[1] - start[0];
    return patch;
}

/** Where a patch begins in its window, after `before` atoms. Place 0 is kept for no atom. */
HOST_DEVICE int32_t window_place(const struct grid *grid, int32_t before)
{
    return 1 + (before < grid->window ? before : grid->window);
}

#endif
