#include "apps/cg/tiles.h"

#include <string.h>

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

static int64_t words_of(const struct cg_tile *tile)
{
    const int64_t count = tile->starts[CG_SLICES];
    return count + (count * (tile->wide ? 4 : 2) + 7) / 8;
}

/* `lengths` is by row. Equal rows stay in order, so that a regular matrix is read in order. */
static void sort_rows(const uint8_t lengths[CG_ROWS], struct cg_tile *tile)
{
    int places[CG_DEEPEST + 1] = {};
    for (int row = 0; row < CG_ROWS; row++)
        places[lengths[row]]++;
    for (int length = 0, longer = CG_ROWS; length <= CG_DEEPEST; length++)
        places[length] = longer -= places[length];
    for (int row = 0; row < CG_ROWS; row++)
        tile->rows[places[lengths[row]]++] = (uint8_t)row;
    for (int place = 0, entries = 0; place < CG_ROWS; place++) {
        tile->lengths[place] = lengths[tile->rows[place]];
        tile->starts[place / CG_SLICE + 1] = entries += tile->lengths[place];
    }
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
    uint8_t lengths[MOST_PANELS][CG_ROWS];
    memset(lengths, 0, (size_t)args->panels * sizeof *lengths);
    for (int row = 0; row < CG_ROWS; row++)
        for (int32_t e = 0; e < block->lengths[row]; e++) {
            uint8_t *length = &lengths[panel_of(args, block->rows[row][e].column)][row];
            if (*length < args->depth)
                ++*length;
            else
                size.overflow++;
        }
    for (int panel = 0; panel < args->panels; panel++) {
        sort_rows(lengths[panel], &tiles[panel]);
        tiles[panel].word = word + size.words;
        size.words += words_of(&tiles[panel]);
    }
    return size;
}

/* How far a row has got in a tile. */
struct cursor {
    int slice; /* the place of its first row */
    int32_t entry;
    uint8_t taken;
};

static struct cursor cursor_at(const struct cg_tile *tile, int place)
{
    return (struct cursor){place - place % CG_SLICE,
                           tile->starts[place / CG_SLICE] + place % CG_SLICE, 0};
}

static int32_t take_entry(const struct cg_tile *tile, struct cursor *cursor)
{
    const int32_t entry = cursor->entry;
    uint8_t going = 0;
    for (int lane = 0; lane < CG_SLICE; lane++)
        going = (uint8_t)(going + (tile->lengths[cursor->slice + lane] > cursor->taken));
    cursor->entry += going;
    cursor->taken++;
    return entry;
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
    uint8_t places[MOST_PANELS][CG_ROWS];
    for (int panel = 0; panel < args->panels; panel++)
        for (int place = 0; place < CG_ROWS; place++)
            places[panel][tiles[panel].rows[place]] = (uint8_t)place;
    struct cursor cursors[MOST_PANELS] = {};
    for (int row = 0; row < CG_ROWS; row++) {
        for (int panel = 0; panel < args->panels; panel++)
            cursors[panel] = cursor_at(&tiles[panel], places[panel][row]);
        for (int32_t e = 0; e < block->lengths[row]; e++) {
            const struct cg_entry entry = {(int32_t)(item * CG_ROWS + row),
                                           block->rows[row][e].column,
                                           scale * block->rows[row][e].value};
            const uint32_t panel = panel_of(args, entry.column);
            const struct cg_tile *tile = &tiles[panel];
            if (cursors[panel].taken < args->depth)
                put_entry(tile, words + (tile->word - tiles->word),
                          take_entry(tile, &cursors[panel]), entry);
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
