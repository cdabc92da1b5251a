/* The balancer on made-up machines, in made-up time. */
#include "partition/balancer.h"
#include "partition/split.h"
#include "tests/support/testing.h"

#include <string.h>

enum { MOST = 1000 };

struct device {
    double rate;    /* items a second */
    double latency; /* seconds a step, with a piece */
    double cache;   /* if not 0, items past this many take `miss` times as long */
    double miss;
};

struct machine {
    int count;
    int64_t total;
    struct device devices[MOST];
    int64_t capacity[MOST];
    double noise, sharing, item_move, readying;
    uint64_t seed;

    struct balancer *balancer;
    int64_t items[MOST];
    int64_t steps; /* done */
    double clock;
    int moves;
};

static struct machine machine;

static double true_seconds(int d, int64_t items)
{
    const struct device *device = &machine.devices[d];
    const double missed = device->cache > 0 ? fmax(0, (double)items - device->cache) : 0;
    return items ? device->latency + ((double)items + missed * (device->miss - 1)) / device->rate
                 : 0;
}

static bool is_shared(const int64_t items[])
{
    for (int d = 0; d < machine.count; d++)
        if (items[d] == machine.total)
            return false;
    return true;
}

static double true_step(void)
{
    double latest = 0;
    for (int d = 0; d < machine.count; d++)
        latest = fmax(latest, true_seconds(d, machine.items[d]));
    return latest + (is_shared(machine.items) ? machine.sharing : 0);
}

/* The best possible step, by bisection on the true times and none of the code under test. */
static double best_step(void)
{
    double alone = INFINITY;
    double early = 0;
    double late = 1e6;
    for (int round = 0; round < 50; round++) {
        const double deadline = (early + late) / 2;
        int64_t done = 0;
        for (int d = 0; d < machine.count; d++) {
            int64_t fits = 0;
            for (int64_t bit = INT64_C(1) << 32; bit > 0; bit /= 2)
                if (fits + bit <= machine.capacity[d] && true_seconds(d, fits + bit) <= deadline)
                    fits += bit;
            done += fits;
            if (machine.capacity[d] >= machine.total)
                alone = fmin(alone, true_seconds(d, machine.total));
        }
        *(done >= machine.total ? &late : &early) = deadline;
    }
    return fmin(alone, late + machine.sharing);
}

static void begin(int count, int64_t total)
{
    balancer_destroy(machine.balancer);
    machine = (struct machine){.count = count, .total = total, .sharing = 30e-6, .seed = 7};
    for (int d = 0; d < count; d++)
        machine.capacity[d] = total;
}

static void start(const double guesses[])
{
    machine.balancer = balancer_create(machine.total, machine.count, guesses);
    assert_true(balancer_proportion(machine.balancer, machine.capacity, machine.items));
}

/* One epoch of a run that has `left` steps to go, with device 0 taking `spike` times as long. */
static void epoch(double left, double spike)
{
    static double busy[MOST];
    static int64_t next[MOST];
    int64_t owned = 0;
    double wall = 0;
    for (int d = 0; d < machine.count; d++) {
        assert_in_range(machine.items[d], 0, machine.capacity[d]);
        owned += machine.items[d];
        const double jitter = random_fraction(&machine.seed) + random_fraction(&machine.seed) - 1;
        busy[d] =
            true_seconds(d, machine.items[d]) * (1 + machine.noise * jitter) * (d ? 1 : spike);
        wall = fmax(wall, busy[d]);
    }
    assert_int_equal(owned, machine.total);
    wall += is_shared(machine.items) ? machine.sharing : 0;
    const int64_t steps = (int64_t)ceil(0.5e-3 / wall);
    machine.steps += steps;
    machine.clock += wall * (double)steps;
    balancer_observe(machine.balancer, &(struct timing){machine.items, busy, wall, (double)steps});

    const struct outlook outlook = {machine.items, machine.capacity, left, 1e-4, machine.item_move,
                                    nullptr,       machine.readying};
    if (balancer_decide(machine.balancer, &outlook, next)) {
        machine.clock +=
            1e-4 + machine.item_move * (double)cut_distance(machine.count, machine.items, next);
        memcpy(machine.items, next, sizeof next);
        machine.moves++;
    }
}

static void epochs(int count)
{
    for (int e = 0; e < count; e++)
        epoch(1e4, 1);
}

static void random_machine(uint64_t *seed, int count)
{
    static double guesses[MOST];
    begin(count, count * random_between(seed, 2000, 100000));
    machine.seed = random_bits(seed);
    machine.noise = 0.05 * random_fraction(seed);
    machine.item_move = 1e-9;
    for (int d = 0; d < count; d++) {
        const double rate = 1e5 * pow(30, random_fraction(seed));
        machine.devices[d] = (struct device){rate, 2e-5 * random_fraction(seed), 0, 1};
        guesses[d] = rate * pow(4, 2 * random_fraction(seed) - 1);
        if (d % 4 == 3)
            machine.capacity[d] = random_between(seed, 0, machine.total / count);
    }
    start(guesses);
}

static const int SIZES[] = {1, 2, 2, 2, 3, 3, 4, 5, 8, 13, 64, 257, 1000};

TEST(noisy_machines_converge_and_then_stay_put)
{
    uint64_t seed = 2;
    for (int trial = 0; trial < 3 * COUNT_OF(SIZES); trial++) {
        random_machine(&seed, SIZES[trial % COUNT_OF(SIZES)]);
        epochs(100);
        ASSERT_NEAR(true_step() / best_step(), 1,
                    0.01 + machine.noise + (machine.count > 2) * 0.02);
        const int moves = machine.moves;
        epochs(200);
        assert_in_range(machine.moves - moves, 0, 2);
    }
}

TEST(drifting_machines_are_followed_with_few_moves)
{
    static double trends[MOST];
    uint64_t seed = 3;
    for (int trial = 0; trial < COUNT_OF(SIZES); trial++) {
        random_machine(&seed, SIZES[trial]);
        for (int d = 0; d < machine.count; d++)
            trends[d] = 1 + 0.001 * (2 * random_fraction(&seed) - 1);
        epochs(50);
        machine.moves = 0;
        for (int e = 1; e <= 400; e++) {
            for (int d = 0; d < machine.count; d++)
                machine.devices[d].rate *= trends[d];
            epochs(1);
            if (e % 100 == 0)
                ASSERT_NEAR(true_step() / best_step(), 1, 0.07 + machine.noise);
        }
        assert_in_range(machine.moves, 0, 40);
    }
}

static void two_devices(int64_t total, struct device cpu, struct device gpu)
{
    begin(2, total);
    machine.devices[0] = cpu;
    machine.devices[1] = gpu;
    machine.item_move = 1e-3 / (double)total;
    start((double[]){0.015, 1});
}

TEST(a_halved_speed_is_met_within_twenty_steps)
{
    two_devices(10000, (struct device){.rate = 1e5}, (struct device){.rate = 1e5});
    machine.noise = 0.02;
    epochs(50);
    ASSERT_NEAR((double)machine.items[0], 5000, 100);
    machine.devices[1].rate /= 2;
    epochs(10);
    ASSERT_NEAR(true_step() / best_step(), 1, 0.05);
}

TEST(one_spike_moves_nothing)
{
    for (int at = 10; at < 40; at++) {
        two_devices(10000, (struct device){.rate = 1e5}, (struct device){.rate = 3e5});
        epochs(at);
        const int moves = machine.moves;
        epoch(1e4, 400);
        epochs(30);
        assert_int_equal(machine.moves, moves);
    }
}

TEST(a_slowdown_that_costs_less_than_the_move_is_sat_out)
{
    begin(2, 10000);
    machine.devices[0].rate = machine.devices[1].rate = 1e6;
    machine.item_move = 1e-4;
    start((double[]){1, 1});
    for (int round = 0; round < 20; round++) {
        const int before = machine.moves;
        for (int e = 0; e < 200; e++)
            epoch(1e4, e < 20 ? 1.5 : 1);
        assert_true(round < 3 || machine.moves == before);
    }
    machine.devices[0].rate /= 1.5;
    epochs(200);
    assert_in_range(machine.items[0], 3900, 4100);
}

TEST(a_small_helper_that_often_stalls_is_dropped)
{
    two_devices(100000, (struct device){.rate = 5e5}, (struct device){.rate = 2e7});
    const double alone = true_seconds(1, machine.total);
    for (int left = 200; left > 0; left--)
        epoch(left, left % 7 ? 1 : 2);
    assert_int_equal(machine.items[0], 0);
    ASSERT_NEAR(machine.clock / (200 * alone), 1, 0.02);
}

TEST(a_small_helper_outlasts_an_overhead_that_passes)
{
    two_devices(200, (struct device){.rate = 5200}, (struct device){.rate = 185000});
    machine.sharing = 50e-6;
    for (int left = 1500; left > 0; left--) {
        machine.sharing *= left > 1490;
        epoch(left, 1);
    }
    assert_in_range(machine.items[0], 4, 5);
}

TEST(the_edge_of_a_cache_causes_no_oscillation)
{
    two_devices(10000, (struct device){1e5, 0, 3000, 12}, (struct device){.rate = 1e5});
    epochs(60);
    ASSERT_NEAR(true_step() / best_step(), 1, 0.03);
    const int moves = machine.moves;
    epochs(1000);
    assert_in_range(machine.moves - moves, 0, 3);
}

TEST(a_move_that_cannot_repay_itself_is_not_made)
{
    two_devices(10000, (struct device){.rate = 1e5}, (struct device){.rate = 1e5});
    machine.item_move = 1e-3;
    for (int left = 20; left > 0; left--)
        epoch(left, 1);
    assert_int_equal(machine.moves, 0);
    epochs(3);
    assert_int_not_equal(machine.moves, 0);
}

/* Over steps from microseconds to milliseconds, and cores from a hundredth of the GPU to past it.
 */
TEST(a_run_of_one_second_never_loses_to_a_single_device)
{
    for (int size = 0; size < 12; size++)
        for (int ratio = 0; ratio < 6; ratio++) {
            const double gpu_rate = 256 / (1e-6 * pow(2, size));
            two_devices(256, (struct device){gpu_rate * 0.01 * pow(3, ratio), 0.5e-6, 0, 1},
                        (struct device){gpu_rate, 3e-6, 0, 1});
            machine.noise = 0.01;
            machine.item_move = 2 / gpu_rate;
            const double single = fmin(true_seconds(0, 256), true_seconds(1, 256));
            while ((double)machine.steps < 1 / single)
                epoch(1 / single - (double)machine.steps, 1);
            ASSERT_NEAR(fmax(1, machine.clock / (single * (double)machine.steps)), 1, 0.02);
        }
}

TEST(a_device_that_does_not_help_gets_nothing_until_it_does)
{
    two_devices(1000, (struct device){1e5, 5e-3, 0, 1}, (struct device){.rate = 1e6});
    epochs(200);
    assert_int_equal(machine.items[0], 0);
    machine.devices[0] = (struct device){.rate = 1e6};
    while (machine.clock < 5)
        epochs(1);
    ASSERT_NEAR((double)machine.items[0], 500, 20);
}

TEST(a_trial_that_is_expected_to_cost_much_waits_for_a_long_run)
{
    for (int trial = 0; trial < 4; trial++) {
        const int steps = trial % 2 ? 400 : 40;
        begin(2, 65536);
        machine.devices[0].rate = 5e4;
        machine.devices[1].rate = 3e6;
        start((double[]){1, 60});
        if (trial < 2)
            balancer_expect_overhead(machine.balancer, machine.sharing = 10e-3);
        else
            machine.readying = 50e-3;
        memcpy(machine.items, (int64_t[]){0, machine.total}, 2 * sizeof(int64_t));
        while (machine.steps < steps)
            epoch((double)(steps - machine.steps), 1);
        assert_int_equal(machine.moves > 0, steps == 400);
        assert_true(0.98 * machine.clock < steps * true_seconds(1, machine.total));
    }
}

TEST(one_item_goes_to_the_faster_device_whatever_the_guess)
{
    begin(2, 1);
    machine.devices[0].rate = 3e5;
    machine.devices[1].rate = 5e4;
    start((double[]){1, 40});
    assert_int_equal(machine.items[1], 1);
    for (int e = 0; e < 50; e++)
        epoch(1e5, 1);
    assert_int_equal(machine.items[0], 1);
}

TEST_MAIN(cmocka_unit_test(a_trial_that_is_expected_to_cost_much_waits_for_a_long_run),
          cmocka_unit_test(one_item_goes_to_the_faster_device_whatever_the_guess),
          cmocka_unit_test(noisy_machines_converge_and_then_stay_put),
          cmocka_unit_test(drifting_machines_are_followed_with_few_moves),
          cmocka_unit_test(a_halved_speed_is_met_within_twenty_steps),
          cmocka_unit_test(one_spike_moves_nothing),
          cmocka_unit_test(a_slowdown_that_costs_less_than_the_move_is_sat_out),
          cmocka_unit_test(a_small_helper_that_often_stalls_is_dropped),
          cmocka_unit_test(a_small_helper_outlasts_an_overhead_that_passes),
          cmocka_unit_test(the_edge_of_a_cache_causes_no_oscillation),
          cmocka_unit_test(a_move_that_cannot_repay_itself_is_not_made),
          cmocka_unit_test(a_run_of_one_second_never_loses_to_a_single_device),
          cmocka_unit_test(a_device_that_does_not_help_gets_nothing_until_it_does))
