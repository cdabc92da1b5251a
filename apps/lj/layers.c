#include "apps/lj/layers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double SKIN = 0.4;           /* of sigma */
static const double CELLS_TO_AN_ATOM = 4; /* at the most */
static const double SPARE = 1.2;          /* of room, over what is needed on average */
static const double MOST_SLOTS = 0x1p28;  /* in a layer */

enum {
    TICKS = 1024,         /* in the lists' reach */
    MOST_TICKS = 1 << 22, /* in the box, so that floats hold them exactly */
    GOOD_WINDOW = 3000,   /* atoms, of which a GPU's multiprocessor holds three lots */
    FEW_BRICKS = 500,     /* for a GPU */
    BATCH_BYTES = 32 << 20
};
static const int64_t NO_IMAGE = INT64_C(1) << (IMAGE_BITS - 1);

/* ---- The grid ---- */

static void choose_cells(struct grid *grid, double reach, double atoms)
{
    for (double width = reach;;
         width *= 1.1) { /* NOLINT(clang-analyzer-security.FloatLoopCounter) */
        double cells = 1;
        for (int k = 0; k < 3; k++) {
            grid->cells[k] = (int32_t)fmax(1, fmin(MOST_CELLS, grid->box[k] / width));
            grid->per_length[k] = grid->cells[k] / grid->box[k];
            cells *= grid->cells[k];
        }
        if (cells <= CELLS_TO_AN_ATOM * atoms)
            return;
    }
}

/* Returns the atoms in a usual window. */
static double set_side(struct grid *grid, int32_t side, double atoms)
{
    grid->side = side;
    double window = 3 * atoms / grid->cells[2];
    for (int k = 0; k < 2; k++) {
        grid->bricks[k] = (grid->cells[k] + side - 1) / side;
        window *= (fmin(side, grid->cells[k]) + 2) / grid->cells[k];
    }
    return window;
}

void layers_plan(struct layout *layout, const struct dynamics *dynamics)
{
    const struct sample *sample = &dynamics->atoms->sample;
    struct grid *grid = &layout->grid;
    const double atoms = (double)sample->count;
    int longest = 2;
    for (int k = 0; k < 2; k++)
        longest = box_side(sample, k) > box_side(sample, longest) ? k : longest;
    for (int k = 0; k < 3; k++)
        grid->box[k] = box_side(sample, layout->axes[k] = (longest + 1 + k) % 3);
    const double cutoff = sqrt(dynamics->force.cutoff2);
    layout->skin = fmin(SKIN * sample->sigma, cutoff / 2);
    const double reach = (cutoff + layout->skin) * (1 + 1e-6);
    choose_cells(grid, reach, atoms);
    grid->ticks_per_length = fmin(TICKS / reach, MOST_TICKS / grid->box[2]);
    grid->reach2 = (float)pow(reach * grid->ticks_per_length + 2, 2);

    double window = set_side(grid, MOST_SIDE, atoms);
    if (grid->bricks[0] * grid->bricks[1] * grid->cells[2] < FEW_BRICKS)
        window = set_side(grid, 2, atoms);
    while (grid->side > 1 && window > GOOD_WINDOW)
        window = set_side(grid, grid->side / 2, atoms);
    grid->window = (int32_t)fmin(MOST_WINDOW, 1.1 * window + 5 * sqrt(window) + 8);
    const double near = 4 * M_PI / 3 * pow(reach, 3) * atoms / box_volume(sample);
    grid->packs = (int32_t)(fmin(MOST_WINDOW, near + 3 * sqrt(near)) / PACK + 1);
}

yoke_status layers_enlarge(struct layout *layout, const struct health *needed, bool *again)
{
    struct grid *grid = &layout->grid;
    *again = (int32_t)needed->atoms > grid->capacity || (int32_t)needed->packs > grid->packs;
    if ((int32_t)needed->atoms > grid->capacity)
        grid->capacity = (int32_t)fmin(MOST_SLOTS, SPARE * needed->atoms);
    if ((int32_t)needed->packs > grid->packs)
        grid->packs = (int32_t)(SPARE * needed->packs);
    if ((int32_t)needed->window <= grid->window)
        return YOKE_OK;
    YOKE_REQUIRE(needed->window <= MOST_WINDOW || grid->side > 1, YOKE_ERR_MEMORY,
                 "%u atoms lie within a few cutoffs of each other, over the limit of %d; lower "
                 "--cutoff, or use --method all-pairs",
                 needed->window, MOST_WINDOW);
    if (needed->window > 2 * GOOD_WINDOW && grid->side > 1) {
        set_side(grid, grid->side / 2, 0);
        *again = true;
    } else {
        grid->window = (int32_t)fmin(MOST_WINDOW, 1.1 * needed->window);
    }
    return YOKE_OK;
}

/* ---- The arrays ---- */

static size_t motions_bytes(const struct grid *grid)
{
    return (size_t)grid->capacity * sizeof(struct atom_motion);
}

static yoke_status create(struct layout *layout, yoke_runtime *runtime, const double weights[])
{
    const struct grid *grid = &layout->grid;
    const yoke_domain_spec spec = {
        .count = grid->cells[2], .halo = 1, .periodic = true, .weights = weights};
    yoke_domain_destroy(&layout->domain);
    YOKE_TRY(yoke_domain_create(runtime, &spec, &layout->domain));
    yoke_array **places[] = {&layout->places[0], &layout->places[1], &layout->saved_places};
    yoke_array **motions[] = {&layout->motions[0], &layout->motions[1], &layout->saved_motions};
    for (int a = 0; a < 3; a++) {
        YOKE_TRY(yoke_array_create(layout->domain, places_bytes(grid), places[a]));
        YOKE_TRY(yoke_array_create(layout->domain, motions_bytes(grid), motions[a]));
    }
    YOKE_TRY(yoke_array_create(layout->domain, lists_bytes(grid), &layout->lists));
    YOKE_TRY(yoke_array_create(layout->domain, sorting_bytes(grid), &layout->scratch));
    return yoke_array_create(layout->domain, sizeof(struct health), &layout->health);
}

/* Some layers on the host. Ranks other than 0 have none. */
struct passage {
    struct pool pool;
    int32_t most, first, count;
    char *places, *motions, *forces;
    int32_t *order; /* the atoms, by layer */
    int64_t ends[MOST_CELLS + 1];
    double weights[MOST_CELLS];
};

static yoke_status open_passage(struct passage *passage, const struct grid *grid)
{
    passage->most =
        (int32_t)fmin(grid->cells[2], (double)BATCH_BYTES / (double)places_bytes(grid) + 1);
    const size_t held = yoke_rank() == 0 ? (size_t)passage->most : 0;
    POOL_NEW(&passage->pool, passage->places, held * places_bytes(grid));
    POOL_NEW(&passage->pool, passage->forces, held * places_bytes(grid));
    POOL_NEW(&passage->pool, passage->motions, held * motions_bytes(grid));
    passage->first = -passage->most;
    return YOKE_OK;
}

static bool next_batch(struct passage *passage, const struct grid *grid)
{
    passage->first += passage->most;
    const int32_t left = grid->cells[2] - passage->first;
    passage->count = yoke_rank() > 0 ? 0 : left < passage->most ? left : passage->most;
    return left > 0;
}

static int32_t layer_of(const struct layout *layout, const struct atoms *atoms, int64_t index)
{
    int64_t image = 0;
    return grid_cell_along(&layout->grid, 2, atoms_wrap(atoms, index, layout->axes[2], &image));
}

/* Layer l's atoms then end at ends[l]. */
static yoke_status order_atoms(struct passage *passage, const struct layout *layout,
                               const struct atoms *atoms)
{
    const int64_t count = atoms->sample.count;
    POOL_NEW(&passage->pool, passage->order, count);
    for (int64_t i = 0; i < count; i++)
        passage->weights[layer_of(layout, atoms, i)]++;
    for (int32_t layer = 0; layer < layout->grid.cells[2]; layer++)
        passage->ends[layer + 1] = passage->ends[layer] + (int64_t)passage->weights[layer];
    for (int64_t i = 0; i < count; i++)
        passage->order[passage->ends[layer_of(layout, atoms, i)]++] = (int32_t)i;
    return YOKE_OK;
}

static void pack_layer(const struct passage *passage, const struct layout *layout,
                       const struct dynamics *dynamics, int32_t own)
{
    const struct grid *grid = &layout->grid;
    const int32_t layer = passage->first + own;
    const int32_t count = (int32_t)passage->weights[layer];
    char *item = passage->places + (size_t)own * places_bytes(grid);
    struct atom_motion *motions =
        (struct atom_motion *)(passage->motions + (size_t)own * motions_bytes(grid));
    memcpy(item, &dynamics->step, sizeof dynamics->step);
    *layer_count(grid, item) = count;
    for (int32_t slot = 0; slot < count; slot++) {
        const int32_t index = passage->order[passage->ends[layer] - count + slot];
        struct atom_place place = {};
        motions[slot] = (struct atom_motion){.index = (uint32_t)index};
        for (int k = 0; k < 3; k++) {
            int64_t image = 0;
            place.at[k] = atoms_wrap(dynamics->atoms, index, layout->axes[k], &image);
            place.images += (uint64_t)(NO_IMAGE + image) << k * IMAGE_BITS;
            motions[slot].at[k] = dynamics->atoms->at[index].velocity[layout->axes[k]];
        }
        layer_places(grid, item)[slot] = place;
    }
}

/* Layers have weights only if they differ much, since a lattice's planes make them differ a little.
 */
static yoke_status upload(struct passage *passage, struct layout *layout,
                          const struct dynamics *dynamics)
{
    struct grid *grid = &layout->grid;
    if (yoke_rank() == 0)
        YOKE_TRY(order_atoms(passage, layout, dynamics->atoms));
    yoke_broadcast(0, passage->weights, sizeof passage->weights);
    double fullest = 0;
    for (int32_t layer = 0; layer < grid->cells[2]; layer++)
        fullest = fmax(fullest, passage->weights[layer]);
    const double mean = (double)dynamics->atoms->sample.count / grid->cells[2];
    const double slots = fmax(grid->capacity, fmax(fullest, 1.03 * mean) + 4 * sqrt(fullest));
    grid->capacity = (int32_t)ceil(slots / ABREAST) * ABREAST;
    YOKE_TRY(
        create(layout, dynamics->run->runtime, fullest > 1.5 * mean ? passage->weights : nullptr));
    YOKE_TRY(open_passage(passage, grid));
    while (next_batch(passage, grid)) {
        for (int32_t own = 0; own < passage->count; own++)
            pack_layer(passage, layout, dynamics, own);
        YOKE_TRY(yoke_array_write(layout->saved_places, passage->first, passage->count,
                                  passage->places));
        YOKE_TRY(yoke_array_write(layout->saved_motions, passage->first, passage->count,
                                  passage->motions));
    }
    return YOKE_OK;
}

static void unpack_layer(const struct passage *passage, const struct layout *layout,
                         const struct atoms *atoms, int32_t own, bool forces)
{
    const struct grid *grid = &layout->grid;
    const size_t start = (size_t)own * places_bytes(grid);
    const struct atom_motion *motions =
        (struct atom_motion *)(passage->motions + (size_t)own * motions_bytes(grid));
    for (int32_t slot = 0; slot < *layer_count(grid, passage->places + start); slot++) {
        const struct atom_place *place = &layer_places(grid, passage->places + start)[slot];
        const uint32_t index = motions[slot].index;
        for (int k = 0; k < 3; k++) {
            const int axis = layout->axes[k];
            const int64_t image =
                (int64_t)(place->images >> k * IMAGE_BITS) % (2 * NO_IMAGE) - NO_IMAGE;
            atoms->at[index].position[axis] =
                atoms->sample.low[axis] + place->at[k] + (double)image * grid->box[k];
            atoms->at[index].velocity[axis] = motions[slot].at[k];
            if (forces)
                atoms->forces[index][axis] =
                    layer_places(grid, passage->forces + start)[slot].at[k];
        }
    }
}

static yoke_status download(struct passage *passage, const struct layout *layout,
                            const struct atoms *atoms, bool forces)
{
    YOKE_TRY(open_passage(passage, &layout->grid));
    while (next_batch(passage, &layout->grid)) {
        YOKE_TRY(
            yoke_array_read(layout->saved_places, passage->first, passage->count, passage->places));
        YOKE_TRY(yoke_array_read(layout->saved_motions, passage->first, passage->count,
                                 passage->motions));
        if (forces)
            YOKE_TRY(yoke_array_read(layout->places[1], passage->first, passage->count,
                                     passage->forces));
        for (int32_t own = 0; own < passage->count; own++)
            unpack_layer(passage, layout, atoms, own, forces);
    }
    return YOKE_OK;
}

yoke_status layers_upload(struct layout *layout, const struct dynamics *dynamics)
{
    struct passage passage = {};
    const yoke_status status = upload(&passage, layout, dynamics);
    pool_free(&passage.pool);
    return status;
}

yoke_status layers_download(const struct layout *layout, const struct dynamics *dynamics,
                            bool forces)
{
    struct passage passage = {};
    const yoke_status status = download(&passage, layout, dynamics->atoms, forces);
    pool_free(&passage.pool);
    return status;
}
