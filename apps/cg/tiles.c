#include "apps/cg/tiles.h"

#include <string.h>

/* A slice goes on while about this many of its rows do. */
enum { FEWEST_ROWS = 8 };

struct hull {
    int32_t least, most;
};

static const struct hull NO_COLUMNS = {INT32_MAX, -1};

static void widen(struct hull *hull, int32_t column)
{
    hull->least = column < hull->least ? column : hull->least;
    hull->most = column > hull->most ? column : hull->most;
}

static struct hull hull_of(const struct block *block)
{
    struct hull hull = NO_COLUMNS;
    for (int row = 0; row < CG_ROWS; row++)
        for (int32_t e = 0; e < block->lengths[row]; e++)
            widen(&hull, block->rows[row][e].column);
    return hull;
}

static uint32_t panel_of(const struct cg_args *args, int32_t column)
{
    return args->panels > 1 ? (uint32_t)column / (uint32_t)args->panel_width : 0;
}

/* Overflow costs a launch, so rows that are only uneven by chance are given room. */
static int32_t depth_of(const int32_t lengths[CG_SLICE], const struct cg_args *args)
{
    uint8_t tally[CG_DEEPEST + 1] = {};
    int usual = 0;
    for (int row = 0; row < CG_SLICE; row++) {
        const int length = lengths[row] < CG_DEEPEST ? lengths[row] : CG_DEEPEST;
        tally[length]++;
        usual = length > usual ? length : usual;
    }
    for (int rows = tally[usual]; rows < FEWEST_ROWS; rows += tally[usual])
        usual--;
    const int depth = args->panels > 1 ? 3 * usual + 16 : 2 * usual + 8;
    return depth < args->depth ? depth : args->depth;
}

static int64_t words_of(const struct cg_tile *tile)
{
    const int64_t count = tile->starts[CG_SLICES];
    return count + (count * (tile->wide ? 4 : 2) + 7) / 8;
}

static int64_t plan_slice(const struct block *block, const struct cg_args *args, int slice,
                          struct cg_tile tiles[])
{
    int32_t lengths[MOST_PANELS][CG_SLICE];
    memset(lengths, 0, (size_t)args->panels * sizeof *lengths);
    for (int lane = 0, row = slice * CG_SLICE; lane < CG_SLICE; lane++, row++)
        for (int32_t e = 0; e < block->lengths[row]; e++)
            lengths[panel_of(args, block->rows[row][e].column)][lane]++;
    int64_t overflow = 0;
    for (int panel = 0; panel < args->panels; panel++) {
        struct cg_tile *tile = &tiles[panel];
        const int32_t depth = depth_of(lengths[panel], args);
        tile->starts[slice + 1] = tile->starts[slice];
        for (int lane = 0; lane < CG_SLICE; lane++) {
            const int32_t kept = lengths[panel][lane] < depth ? lengths[panel][lane] : depth;
            tile->lengths[slice * CG_SLICE + lane] = (uint8_t)kept;
            tile->starts[slice + 1] += kept;
            overflow += lengths[panel][lane] - kept;
        }
    }
    return overflow;
}

struct item_size tiles_plan(const struct block *block, const struct cg_args *args, int64_t word,
                            struct cg_tile tiles[])
{
    struct item_size size = {};
    for (int panel = 0; panel < args->panels; panel++)
        tiles[panel] = (struct cg_tile){.base = panel * args->panel_width};
    if (args->panels == 1) {
        const struct hull hull = hull_of(block);
        tiles->base = hull.most < 0 ? 0 : hull.least;
        tiles->wide = hull.most - tiles->base > UINT16_MAX;
    }
    for (int slice = 0; slice < CG_SLICES; slice++)
        size.overflow += plan_slice(block, args, slice, tiles);
    for (int panel = 0; panel < args->panels; panel++) {
        tiles[panel].word = word + size.words;
        size.words += words_of(&tiles[panel]);
    }
    return size;
}

/* Where each step of a slice begins. */
static void find_steps(const struct cg_tile *tile, int slice, int32_t steps[CG_DEEPEST])
{
    uint8_t ending[CG_DEEPEST + 1] = {};
    for (int lane = 0; lane < CG_SLICE; lane++)
        ending[tile->lengths[slice * CG_SLICE + lane]]++;
    int32_t entry = tile->starts[slice];
    for (int step = 0, going = CG_SLICE; (going -= ending[step]) > 0; step++, entry += going)
        steps[step] = entry;
}

static void put_entry(const struct cg_tile *tile, double values[], int32_t at,
                      struct cg_entry entry)
{
    char *columns = (char *)(values + tile->starts[CG_SLICES]);
    const uint32_t wide = (uint32_t)(entry.column - tile->base);
    const uint16_t narrow = (uint16_t)wide;
    values[at] = entry.value;
    if (tile->wide)
        memcpy(columns + (size_t)at * sizeof wide, &wide, sizeof wide);
    else
        memcpy(columns + (size_t)at * sizeof narrow, &narrow, sizeof narrow);
}

void tiles_fill(const struct block *block, const struct cg_args *args, int64_t item, double scale,
                const struct cg_tile tiles[], double words[], struct cg_entry overflow[])
{
    int32_t next[MOST_PANELS][CG_DEEPEST] = {}; /* free entry of each step */
    for (int row = 0; row < CG_ROWS; row++) {
        uint8_t taken[MOST_PANELS] = {};
        for (int panel = 0; row % CG_SLICE == 0 && panel < args->panels; panel++)
            find_steps(&tiles[panel], row / CG_SLICE, next[panel]);
        for (int32_t e = 0; e < block->lengths[row]; e++) {
            const struct cg_entry entry = {(int32_t)(item * CG_ROWS + row),
                                           block->rows[row][e].column,
                                           scale * block->rows[row][e].value};
            const uint32_t panel = panel_of(args, entry.column);
            const struct cg_tile *tile = &tiles[panel];
            if (taken[panel] < tile->lengths[row])
                put_entry(tile, words + (tile->word - tiles->word), next[panel][taken[panel]++]++,
                          entry);
            else
                *overflow++ = entry;
        }
    }
}

static yoke_stretch stretch_of(struct hull hull)
{
    const int64_t size = sizeof(double);
    return (yoke_stretch){hull.least * size, (hull.most + 1 - hull.least) * size};
}

/* The columns fall into equal buckets, and each bucket's make one stretch. */
int tiles_reach(const struct block *block, yoke_stretch out[MOST_STRETCHES])
{
    const struct hull all = hull_of(block);
    if (all.most < 0)
        return 0;
    const uint32_t width = (uint32_t)(all.most - all.least) / MOST_STRETCHES + 1;
    struct hull buckets[MOST_STRETCHES];
    for (int b = 0; b < MOST_STRETCHES; b++)
        buckets[b] = NO_COLUMNS;
    for (int row = 0; row < CG_ROWS; row++)
        for (int32_t e = 0; e < block->lengths[row]; e++) {
            const int32_t column = block->rows[row][e].column;
            widen(&buckets[(uint32_t)(column - all.least) / width], column);
        }
    int count = 0;
    int64_t covered = 0;
    for (int b = 0; b < MOST_STRETCHES; b++)
        if (buckets[b].most >= 0) {
            out[count] = stretch_of(buckets[b]);
            covered += out[count++].count;
        }
    /* Gaps that small are filled by the other items of any piece. */
    if (4 * covered < 3 * stretch_of(all).count)
        return count;
    out[0] = stretch_of(all);
    return 1;
}
