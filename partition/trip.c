#include "partition/trip.h"

enum { MOST_DEPTH = 128 }; /* by when the copies are hidden */

struct trip trip_plan(int64_t items, int64_t halo, int64_t shift, int64_t window)
{
    /* The window holds those tiles, the lag of the calls, and one shift for the halo. */
    const int64_t shifts = window / shift;
    int64_t tile = shifts / 2 / TILES_IN_FLIGHT ?: 1;
    if (shifts - TILES_IN_FLIGHT * tile - 1 > MOST_DEPTH)
        tile = (shifts - MOST_DEPTH - 1) / TILES_IN_FLIGHT;
    return (struct trip){items, halo, shift, tile * shift, shifts - TILES_IN_FLIGHT * tile - 1};
}

int64_t trip_tiles(const struct trip *trip)
{
    return (trip->items + (trip->depth - 1) * trip->shift + trip->tile - 1) / trip->tile;
}

struct range trip_load(const struct trip *trip, int64_t tile)
{
    const int64_t first = tile ? tile * trip->tile + trip->halo : -trip->halo;
    return range_overlap((struct range){first, (tile + 1) * trip->tile + trip->halo - first},
                         (struct range){-trip->halo, trip->items + 2 * trip->halo});
}

struct range trip_call(const struct trip *trip, int64_t tile, int64_t call)
{
    return range_overlap((struct range){tile * trip->tile - call * trip->shift, trip->tile},
                         (struct range){0, trip->items});
}
