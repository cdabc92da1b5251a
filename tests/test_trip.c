/* The schedule of a trip, run through a real ring, against plain stepping. */
#include "partition/trip.h"
#include "tests/support/testing.h"

#include <string.h>

enum { MOST_HALO = 3, MOST_ITEMS = 900, ROOM = MOST_ITEMS + 2 * MOST_HALO };

static struct trip trip;
static int64_t window;
static uint64_t home[2][ROOM], ring[2][ROOM];

static uint64_t *at_home(int array, int64_t item)
{
    return &home[array][item + MOST_HALO];
}

static uint64_t *in_ring(int array, int64_t item)
{
    return &ring[array][(item + MOST_HALO) % window];
}

static void smear(uint64_t *(*at)(int, int64_t), int64_t call, struct range items)
{
    for (int64_t i = items.first; i < items.first + items.count; i++) {
        uint64_t sum = 0;
        for (int64_t k = -trip.halo; k <= trip.halo; k++)
            sum = 31 * sum + *at((int)call % 2, i + k);
        *at(!(call % 2), i) = sum;
    }
}

static void copy(uint64_t *(*to)(int, int64_t), uint64_t *(*from)(int, int64_t), struct range items)
{
    for (int64_t i = 2 * items.first; i < 2 * (items.first + items.count); i++)
        *to((int)(i & 1), i >> 1) = *from((int)(i & 1), i >> 1);
}

/* In the most hostile order allowed: each load as early, and each store as late, as it may be. */
static void run_trip(void)
{
    const int64_t tiles = trip_tiles(&trip);
    for (int64_t tile = 0; tile < tiles + 2; tile++) {
        if (tile < tiles)
            copy(in_ring, at_home, trip_load(&trip, tile));
        if (tile < 2)
            continue;
        for (int64_t call = 0; call < trip.depth; call++)
            smear(in_ring, call, trip_call(&trip, tile - 2, call));
        copy(at_home, in_ring, trip_call(&trip, tile - 2, trip.depth - 1));
    }
}

TEST(a_trip_equals_its_calls_one_after_another)
{
    static uint64_t start[2][ROOM];
    static uint64_t expected[2][ROOM];
    uint64_t seed = 11;
    for (int round = 0; round < 300; round++) {
        const int64_t items = random_between(&seed, 1, MOST_ITEMS);
        const int64_t halo = random_between(&seed, 1, MOST_HALO);
        const int64_t shift = halo + random_between(&seed, 0, 2);
        window = random_between(&seed, 6 * shift, 400);
        trip = trip_plan(items, halo, shift, window);
        assert_true(trip.depth >= 2 && trip.tile % shift == 0);
        trip.depth = round % 2 ? trip.depth : random_between(&seed, 1, trip.depth);

        memset(home, 0, sizeof home);
        for (int64_t i = 0; i < 2 * items; i++)
            *at_home((int)i % 2, i / 2) = random_bits(&seed);
        memcpy(start, home, sizeof home);
        for (int64_t call = 0; call < trip.depth; call++)
            smear(at_home, call, (struct range){0, items});
        memcpy(expected, home, sizeof home);
        memcpy(home, start, sizeof home);
        run_trip();
        assert_memory_equal(home, expected, sizeof home);
    }
}

TEST(a_window_of_a_few_items_is_of_no_use)
{
    for (int64_t items = 0; items < 6; items++)
        assert_true(trip_plan(100, 1, 1, items).depth < 2);
}

TEST_MAIN(cmocka_unit_test(a_trip_equals_its_calls_one_after_another),
          cmocka_unit_test(a_window_of_a_few_items_is_of_no_use))
