/* The arithmetic of one division, and the estimates that it is made from. */
#include "partition/ruler.h"
#include "partition/split.h"
#include "tests/support/testing.h"

#include <stdlib.h>

enum { MOST = 1000 };

static struct speed measured(double latency, double item_seconds, double items)
{
    struct speed speed = speed_guess(1, 1);
    speed_observe(&speed, items / 2, latency + item_seconds * items / 2);
    speed_observe(&speed, items, latency + item_seconds * items);
    return speed;
}

TEST(shares_follow_speeds)
{
    const struct speed speeds[] = {speed_guess(1, 1), speed_guess(3, 1), speed_guess(6, 1)};
    int64_t out[3];
    assert_true(split(1000, 3, speeds, (int64_t[]){1000, 1000, 1000}, out));
    assert_memory_equal(out, ((int64_t[]){100, 300, 600}), sizeof out);
}

TEST(a_device_that_starts_too_late_gets_nothing)
{
    const struct speed speeds[] = {measured(0, 1e-6, 4096), measured(1, 1e-9, 4096)};
    int64_t out[2];
    assert_true(split(4096, 2, speeds, (int64_t[]){4096, 4096}, out));
    assert_int_equal(out[0], 4096);
    assert_int_equal(out[1], 0);
}

TEST(items_that_do_not_fit_are_refused)
{
    const struct speed speeds[] = {speed_guess(1, 1), speed_guess(1, 1)};
    int64_t out[2];
    assert_false(split(10, 2, speeds, (int64_t[]){4, 5}, out));
    assert_true(split(10, 2, speeds, (int64_t[]){1, 9}, out));
    assert_false(split(1, 2, speeds, (int64_t[]){0, 0}, out));
}

static void assert_cut_covers(int64_t items, int64_t grain, int devices, const int64_t grains[])
{
    static struct range cut[MOST];
    cut_ranges(items, grain, devices, grains, cut);
    int64_t next = 0;
    for (int d = 0; d < devices; d++) {
        assert_int_equal(cut[d].first, next);
        assert_int_equal(cut[d].count > 0, grains[d] > 0);
        if (cut[d].count > 0) {
            assert_int_equal(cut[d].first % grain, 0);
            assert_true(cut[d].count >= grain || cut[d].count == items);
        }
        next += cut[d].count;
    }
    assert_int_equal(next, items);
}

TEST(random_splits_own_each_item_once_within_memory_and_cannot_be_bettered)
{
    static struct speed speeds[MOST];
    static int64_t capacity[MOST];
    static int64_t out[MOST];
    uint64_t seed = 1;
    for (int trial = 0; trial < 400; trial++) {
        const int devices = (int)random_between(&seed, 1, trial % 10 ? 12 : MOST);
        const int64_t grain = random_between(&seed, 1, 9);
        const int64_t items = random_between(&seed, 1, INT64_C(1) << random_between(&seed, 1, 44));
        const int64_t total = cut_grains(items, grain);
        int64_t room = 0;
        for (int d = 0; d < devices; d++) {
            speeds[d] = measured(random_fraction(&seed) * 1e-4,
                                 pow(10, -9 + 3 * random_fraction(&seed)), (double)total);
            capacity[d] = random_between(&seed, 0, 3 * total / devices + 1);
            room += capacity[d];
        }
        assert_int_equal(split(total, devices, speeds, capacity, out), room >= total);
        if (room < total)
            continue;

        double latest = 0;
        double earliest_with_more = INFINITY;
        for (int d = 0; d < devices; d++) {
            assert_in_range(out[d], 0, capacity[d]);
            latest = fmax(latest, speed_seconds(&speeds[d], (double)out[d]));
            if (out[d] < capacity[d] && out[d] < total)
                earliest_with_more =
                    fmin(earliest_with_more, speed_seconds(&speeds[d], (double)out[d] + 1));
        }
        assert_true(earliest_with_more >= latest * (1 - 1e-6));
        assert_cut_covers(items, grain, devices, out);
    }
}

TEST(distance_counts_items_that_change_owner)
{
    assert_int_equal(cut_distance(3, (int64_t[]){2, 3, 5}, (int64_t[]){2, 3, 5}), 0);
    assert_int_equal(cut_distance(3, (int64_t[]){2, 3, 5}, (int64_t[]){3, 3, 4}), 2);
    assert_int_equal(cut_distance(2, (int64_t[]){10, 0}, (int64_t[]){0, 10}), 10);
}

TEST(a_series_ignores_a_spike_and_follows_a_change)
{
    struct series series = {};
    for (int i = 0; i < 40; i++)
        series_add(&series, i == 1 || i == 30 ? 500 : 1);
    ASSERT_NEAR(series.value, 1, 0.001);
    for (int i = 0; i < 3; i++)
        series_add(&series, 2);
    ASSERT_NEAR(series.value, 2, 0.001);
}

TEST(a_speed_learns_latency_from_two_sizes)
{
    const struct speed speed = measured(0.5, 0.01, 100);
    ASSERT_NEAR(speed_seconds(&speed, 10), 0.6, 1e-12);
    ASSERT_NEAR(speed_items(&speed, 1.25), 75, 1e-9);
    ASSERT_NEAR(speed_items(&speed, 0.4), 0, 0);
}

TEST(parts_by_weight_are_within_a_grain_of_equal)
{
    enum { ITEMS = 300 };
    uint64_t seed = 9;
    for (int round = 0; round < 500; round++) {
        const int64_t items = random_between(&seed, 1, ITEMS);
        const int64_t grain = random_between(&seed, 1, 4);
        const int parts = (int)random_between(&seed, 1, 9);
        double before[ITEMS + 1] = {};
        double weights[ITEMS];
        for (int64_t i = 0; i < items; i++) {
            weights[i] = 1 + 99 * pow(random_fraction(&seed), 3) * (double)i / (double)items;
            before[i + 1] = before[i] + weights[i];
        }
        struct ruler *ruler = ruler_create(weights, items, grain);
        int64_t next = 0;
        for (int part = 0; part < parts; part++) {
            const struct range range = ruler_part(ruler, (struct range){0, items}, part, parts);
            assert_true(range.first == next && (next == items || next % grain == 0));
            next += range.count;
            ASSERT_NEAR(before[next], before[items] * (part + 1) / parts, 100.0 * (double)grain);
        }
        assert_int_equal(next, items);
        free(ruler);
    }
}

TEST_MAIN(cmocka_unit_test(parts_by_weight_are_within_a_grain_of_equal),
          cmocka_unit_test(shares_follow_speeds),
          cmocka_unit_test(a_device_that_starts_too_late_gets_nothing),
          cmocka_unit_test(items_that_do_not_fit_are_refused),
          cmocka_unit_test(random_splits_own_each_item_once_within_memory_and_cannot_be_bettered),
          cmocka_unit_test(distance_counts_items_that_change_owner),
          cmocka_unit_test(a_series_ignores_a_spike_and_follows_a_change),
          cmocka_unit_test(a_speed_learns_latency_from_two_sizes))
