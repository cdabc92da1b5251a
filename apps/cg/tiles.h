/* Laying out one item's rows as tiles. */
#ifndef CG_TILES_H
#define CG_TILES_H

#include "apps/cg/matrix.h"

enum { MOST_PANELS = 256, MOST_STRETCHES = 64 };

/** What an item takes in the ragged arrays. */
struct item_size {
    int64_t words, overflow;
};

/** Set the item's tiles, whose entries are to begin at `word`. */
struct item_size tiles_plan(const struct block *block, const struct cg_args *args, int64_t word,
                            struct cg_tile tiles[]);

/** Write the entries as planned. `words` is the item's first. */
void tiles_fill(const struct block *block, const struct cg_args *args, int64_t item, double scale,
                const struct cg_tile tiles[], double words[], struct cg_entry overflow[]);

/** Stretches of a vector that cover the item's columns. Returns their number. */
int tiles_reach(const struct block *block, yoke_stretch out[MOST_STRETCHES]);

#endif
