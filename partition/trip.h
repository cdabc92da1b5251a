/* Taking items through a window that is smaller than they are, several calls a trip.
 *
 * The items pass in tiles. Each call on a tile lags the call before by `shift`, which is at least
 * the halo. So all it reads has been computed and not yet overwritten, and nothing is computed
 * twice. The window is a ring: while one tile is computed, the next is loaded and the last stored.
 */
#ifndef YOKE_TRIP_H
#define YOKE_TRIP_H

#include "partition/split.h"

enum { TILES_IN_FLIGHT = 3 };

struct trip {
    int64_t items, halo, shift;
    int64_t tile;  /**< items; a multiple of `shift` */
    int64_t depth; /**< calls; may be lowered. Under 2, the window is too small to be of use. */
};

/** The deepest worthwhile trip through a window of `window` items. */
struct trip trip_plan(int64_t items, int64_t halo, int64_t shift, int64_t window);

int64_t trip_tiles(const struct trip *trip);

/** The items to load before a tile, with the halos past the ends. Tile - 3 must be stored first. */
struct range trip_load(const struct trip *trip, int64_t tile);

/** The items of one call on a tile. Those of its last call are then ready to store. */
struct range trip_call(const struct trip *trip, int64_t tile, int64_t call);

#endif
