/* Atoms in a periodic box, sorted into cells, with a list of each one's neighbours.
 *
 * The domain is periodic, with a halo of 1, and an item is a layer of cells across z. So the halo
 * holds the ghost atoms, and sorting takes in those that have come from it. A layer's cells are
 * numbered brick by brick. A brick's window is its cells and those around them, as one sequence of
 * atoms, each at the image that is next to the brick. A list gives places in that sequence.
 *
 * Whatever does not fit its array is left out, and noted in the layer's health. */
#ifndef CODELETS_NEIGHBOURS_H
#define CODELETS_NEIGHBOURS_H

#include "codelets/common/anywhere.h"
#include "yoke.h"

enum {
    MOST_CELLS = 4096,   /**< along an axis */
    MOST_SIDE = 4,       /**< of a brick, in cells */
    MOST_WINDOW = 32767, /**< atoms */
    PACK = 8,            /**< entries of a list that are read at once; spare ones are 0 */
    ABREAST = 32,        /**< atoms whose lists are interleaved */
    IMAGE_BITS = 21
};

/** Sorting brings it into [0, box), and counts its crossings on each axis up from half of the
 * range. */
struct atom_place {
    alignas(16) double at[3];
    uint64_t images;
};

struct atom_motion {
    alignas(16) double at[3];
    uint32_t index;
    float travel; /**< along its path, since it was sorted; infinite if it has run away */
};

struct pack {
    alignas(16) uint16_t entries[PACK];
};

struct grid {
    double box[3];
    double per_length[3]; /**< cells */
    int32_t cells[3];
    int32_t side, bricks[2];
    int32_t capacity; /**< atoms in a layer; a multiple of ABREAST */
    int32_t packs;    /**< in a list */
    int32_t window;   /**< atoms */
    /** Lists are made from positions that are rounded to whole ticks, so that every device makes
     * the same ones. They hold the atoms whose squared distance in ticks is under `reach2`. */
    float reach2;
    double ticks_per_length;
};

/** The most that a layer has needed or seen. */
struct health {
    uint32_t atoms, packs, window;
    uint32_t travel, speed2; /**< the bits of floats */
    uint32_t unused;
    /** 0; or the complement of a step's low bits, above the index of an atom that ran away in it.
     */
    unsigned long long runaway;
};

/* ---- The items ---- */

/** An item of places begins with its step, as an int64_t, and where each cell starts. */
enum { PLACES_HEAD = 32 };

ANYWHERE int32_t grid_layer_cells(const struct grid *grid)
{
    return grid->bricks[0] * grid->bricks[1] * grid->side * grid->side;
}

ANYWHERE int32_t *layer_starts(char *item)
{
    return (int32_t *)(item + PLACES_HEAD);
}

ANYWHERE size_t places_offset(const struct grid *grid)
{
    return PLACES_HEAD + ((size_t)grid_layer_cells(grid) / 8 + 1) * 8 * sizeof(int32_t);
}

ANYWHERE struct atom_place *layer_places(const struct grid *grid, char *item)
{
    return (struct atom_place *)(item + places_offset(grid));
}

/** The start past the last cell. It is the only one that sorting reads. */
ANYWHERE int32_t *layer_count(const struct grid *grid, char *item)
{
    return layer_starts(item) + grid_layer_cells(grid);
}

/** An item of lists begins with each atom's number of packs, as a uint16_t. */
ANYWHERE struct pack *list_packs(const struct grid *grid, char *item, int32_t atom)
{
    return (struct pack *)(item + (size_t)grid->capacity * sizeof(uint16_t)) +
           (size_t)(atom / ABREAST) * (size_t)grid->packs * ABREAST + atom % ABREAST;
}

ANYWHERE size_t places_bytes(const struct grid *grid)
{
    return places_offset(grid) + (size_t)grid->capacity * sizeof(struct atom_place);
}

ANYWHERE size_t lists_bytes(const struct grid *grid)
{
    return (size_t)grid->capacity * (sizeof(uint16_t) + (size_t)grid->packs * sizeof(struct pack));
}

ANYWHERE size_t sorting_bytes(const struct grid *grid)
{
    return ((size_t)grid_layer_cells(grid) + (size_t)grid->capacity) * sizeof(int32_t);
}

ANYWHERE int32_t grid_cell_along(const struct grid *grid, int axis, double at)
{
    const double cell = at * grid->per_length[axis];
    return cell < 1 ? 0 : cell < grid->cells[axis] ? (int32_t)cell : grid->cells[axis] - 1;
}

/* ---- The codelets, whose arguments are the grid ---- */

enum sort_view {
    SORT_PLACES,
    SORT_MOTIONS,
    SORTED_PLACES,
    SORTED_MOTIONS,
    SORT_HEALTH,
    SORT_SCRATCH
};
enum list_view { LAYER_PLACES, LAYER_LISTS, LIST_HEALTH };

struct neighbour_codelets {
    yoke_codelet sort; /**< an atom may have moved by less than a cell */
    yoke_codelet list;
    yoke_codelet copy; /**< the first five of the sort's arrays, of which it clears the health */
};

extern const struct neighbour_codelets neighbours_single;

#endif
