/* yoke calcium against analytic answers, and the same events on any devices. */
#include "tests/support/command.h"

#include <stdarg.h>
#include <stdio.h>

#define DEVICE main_setup(0)
#define NO_BUFFERS                                                                                 \
    "'atp': {'total': 0}, 'calmodulin': {'total': 0}, 'troponin': {'total': 0}, 'calsequestrin': " \
    "{'total': 0}"
#define EMPTY_BOX "'units': [], 'network': {'width': 0}, 'tubule': {'width': 0}"
#define SMALL                                                                                      \
    "'size': [228, 204, 276], 'units': [{'ryrs': 7}], 'tubule': {'width': 60, 'height': 36}, "     \
    "'network': {'spacing': 144}"
/* Channels that switch many times in a tenth of a millisecond. */
#define LIVELY                                                                                     \
    "'ryr': {'opening': {'constant': 0.02, 'power': 1, 'most': 200}, 'closing': {'least': 40}}"

static const double IONS = 602.214076; /* in 1 uM um^3 */

/* Write in.json, with double quotes for single ones. */
[[gnu::format(printf, 1, 2)]] static void set(const char *format, ...)
{
    char text[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    for (char *at = text; *at; at++)
        if (*at == '\'')
            *at = '"';
    write_file("in.json", text);
}

TEST(rest_stays_at_rest_with_the_pump_off)
{
    set("{" SMALL ", 'serca': {'density': 0}, 'ryr': {'open': 'none', 'held': true}, 'duration': "
        "0.2, 'probes': [[114, 102, 126], [114, 102, 150]]}");
    run_app("calcium in.json --output t.csv %s", DEVICE);
    double rows[3][6];
    assert_int_equal(read_rows("t.csv", 6, 3, *rows), 3);
    ASSERT_NEAR(rows[2][1], 1, 1e-11);
    ASSERT_NEAR(rows[2][4], 0.14, 1e-12);
    ASSERT_NEAR(rows[2][5], 1300, 1e-8);
}

TEST(a_point_source_spreads_as_a_gaussian)
{
    set("{'size': [420, 396, 444], " EMPTY_BOX ", " NO_BUFFERS
        ", 'fluo': {'total': 0}, 'cytosol': {'calcium': 0}, 'duration': 0.008, 'sample': 0.008,"
        "'puff': {'at': [210, 198, 222], 'amount': 0.002}, 'probes': [[210, 198, 222], [270, 198, "
        "222], [210, 102, 222], [174, 234, 294]]}");
    for (int s = 0; s < 2; s++) {
        run_app("calcium in.json --output t.csv %s", main_setup(s));
        double rows[2][8];
        assert_int_equal(read_rows("t.csv", 8, 2, *rows), 2);
        const double squares[] = {0, 60 * 60, 96 * 96, 2 * 36 * 36 + 72 * 72};
        const double width = 4 * 220e3 * 0.008;
        for (int p = 0; p < 4; p++)
            ASSERT_NEAR(rows[1][4 + p] /
                            (0.002e9 * exp(-squares[p] / width) / pow(M_PI * width, 1.5)),
                        1, 0.012);
    }
}

/* In one voxel, a little calcium relaxes onto each buffer at the rate of the linear law. */
TEST(each_buffer_binds_at_its_rates)
{
    static const struct {
        const char *name;
        double total, on, off;
    } BUFFERS[] = {{"atp", 455, 0.225, 45},
                   {"calmodulin", 24, 0.034, 0.238},
                   {"fluo", 25, 0.11, 0.11},
                   {"troponin", 70, 0.0327, 0.0196}};
    for (int b = 0; b < COUNT_OF(BUFFERS); b++) {
        const double speed = BUFFERS[b].on * BUFFERS[b].total + BUFFERS[b].off;
        set("{'size': [12, 12, 24], " EMPTY_BOX ", 'cytosol': {'calcium': 0}, '%s': {'total': 0}, "
            "'%s': {'total': 0}, '%s': {'total': 0},"
            "'puff': {'at': [6, 6, 6], 'amount': 3.456e-12}, 'probes': [[6, 6, 6]], 'duration': "
            "%g, 'sample': %g, 'dt': %g}",
            BUFFERS[(b + 1) % 4].name, BUFFERS[(b + 2) % 4].name, BUFFERS[(b + 3) % 4].name,
            b ? 0.5 : 0.01, b ? 0.5 : 0.01, b ? 1e-4 : 1e-5);
        run_app("calcium in.json --output t.csv %s", DEVICE);
        double rows[2][5];
        assert_int_equal(read_rows("t.csv", 5, 2, *rows), 2);
        const double steady = BUFFERS[b].off / speed;
        ASSERT_NEAR(rows[1][4] / 1e-6, steady + (1 - steady) * exp(-speed * rows[1][0]), 1e-3);
    }
}

/* The box has twelve rods, each of which crosses two others. */
TEST(pumps_take_up_calcium_at_their_rate)
{
    set("{'size': [372, 372, 372], 'units': [], 'tubule': {'width': 0}, 'network': {'spacing': "
        "180}, 'cytosol': {'calcium': 5}, 'duration': 0.001, 'sample': 0.001}");
    const double forward = 106.693 * 25;
    const double backward = 5.06939e-5 * 1300 * 1300;
    const double rate =
        (forward * 5.35040 - backward * 0.0386789) / (forward + 5.35040 + backward + 0.0386789);
    const double area = 12 * 4 * 36 * (372 - 2 * 36);
    ASSERT_NEAR(-result_of(run_app("calcium in.json %s", DEVICE), "released_ions") /
                    (IONS * 1e-9 * area * 2 * 1.5 * 75 * 307 * rate * 1e-6),
                1, 1e-3);
}

TEST(a_clamped_channel_is_open_for_its_part_of_the_time)
{
    static const double CALCIUM[] = {90, 400};
    for (int c = 0; c < COUNT_OF(CALCIUM); c++) {
        set("{'size': [1296, 1296, 72], 'dx': 36, 'cleft': 36, 'units': [{'ryrs': 1024}], "
            "'network': {'width': 0}, 'duration': 20, 'sample': 20,"
            "'cytosol': {'diffusivity': 1}, 'sr': {'diffusivity': 1, 'calcium': 1}, " NO_BUFFERS
            ", 'fluo': {'total': 0}, 'serca': {'density': 0}, 'dt': 0.005,"
            "'slow_every': 1, 'ryr': {'clamp': %g, 'open': 'none'}}",
            CALCIUM[c]);
        const double opening = fmin(0.7, pow(CALCIUM[c] / 128, 2.8));
        const double speed = opening + fmax(0.9, sqrt(62.5 / CALCIUM[c]));
        const json_t *report = run_app("calcium in.json %s", DEVICE);
        ASSERT_NEAR(result_of(report, "open_fraction"), opening / speed * (1 - 1 / (20 * speed)),
                    0.012);
        ASSERT_NEAR(result_of(report, "openings") /
                        (1024 * 20 * opening * (1 - result_of(report, "open_fraction"))),
                    1, 0.05);
    }
}

struct events {
    double openings, open_fraction, released;
};

static struct events events_of(const json_t *report)
{
    assert_true(result_of(report, "mass_drift") < 1e-12);
    return (struct events){result_of(report, "openings"), result_of(report, "open_fraction"),
                           result_of(report, "released_ions")};
}

static void assert_same_events(const json_t *report, struct events expected)
{
    const struct events events = events_of(report);
    assert_true(events.openings == expected.openings &&
                events.open_fraction == expected.open_fraction);
    ASSERT_NEAR(events.released, expected.released, 1e-8);
}

TEST(a_seed_gives_the_same_events_on_any_devices_ranks_and_restart)
{
    set("{" SMALL ", " LIVELY ", 'duration': 0.15, 'sample': 0.01}");
    const struct events events =
        events_of(run_app("calcium in.json --output a.csv --output a.png --sched cpu"));
    assert_true(events.openings > 8);
    for (int s = 0; main_setup(s); s++)
        assert_same_events(run_app("calcium in.json %s", main_setup(s)), events);
    assert_same_events(run_app("calcium in.json --split cpu0=0.479,%s=0.521 %s",
                               testing_gpu ? "gpu0" : "cpu1", testing_gpu ? "" : "--cpu-teams 2"),
                       events);
    run_ranks(3, "calcium in.json --output b.csv --output b.png --steps 77 --checkpoint c.h5");
    assert_same_events(
        run_app(
            "calcium in.json --output b.csv --output b.png --checkpoint c.h5 --resume --verify"),
        events);
    assert_int_equal(
        shell("cut -d, -f1,3 a.csv >a; cut -d, -f1,3 b.csv | cmp - a && cmp a.png b.png"), 0);
    assert_true(events_of(run_app("calcium in.json --seed 2")).open_fraction !=
                events.open_fraction);
}

TEST(every_scheduler_gives_the_same_events)
{
    set("{" SMALL ", " LIVELY "}");
    const struct events events = events_of(run_app("calcium in.json --steps 8 --sched cpu"));
    for (int s = 0; every_scheduler(s); s++)
        assert_same_events(run_app("calcium in.json --steps 8 %s", every_scheduler(s)), events);
}

/* 70 runs are more than the slots. */
TEST(an_ensembles_runs_do_not_depend_on_their_slots_or_devices)
{
    enum { RUNS = 70, COLUMNS = 7 };
    static double rows[2][RUNS][COLUMNS];
    set("{'size': [108, 108, 72], 'units': [{'ryrs': 1}], 'network': {'width': 0}, 'ryr': "
        "{'closing': {'least': 60}},"
        "'duration': 0.05, 'sample': 0.005, 'quiet': 0.01, 'threshold': 0.3}");
    const double fidelity =
        result_of(run_app("calcium in.json --runs 70 --output a.csv --sched cpu"), "fidelity");
    assert_true(fidelity > 0.1 && fidelity < 0.9);
    assert_int_equal(read_rows("a.csv", COLUMNS, RUNS, *rows[0]), RUNS);
    for (int way = 0; way < 3; way++) {
        const char *job = "calcium in.json --runs 70 --output b.csv";
        const json_t *report = way == 0   ? run_app("%s --verify %s", job, main_setup(1))
                               : way == 1 ? run_ranks(2, "%s --checkpoint e.h5", job)
                                          : run_app("%s --checkpoint e.h5 --resume", job);
        ASSERT_NEAR(result_of(report, "fidelity"), fidelity, 0);
        assert_int_equal(read_rows("b.csv", COLUMNS, RUNS, *rows[1]), RUNS);
        for (int i = 0; i < RUNS * COLUMNS; i++)
            ASSERT_NEAR(rows[1][i / COLUMNS][i % COLUMNS], rows[0][i / COLUMNS][i % COLUMNS], 1e-8);
    }
    ASSERT_NEAR(result_of(run_app("calcium in.json --duration %g", rows[0][0][4]), "released_ions"),
                rows[0][0][6], 1e-8);
    for (int run = 0; run < RUNS; run++)
        assert_true(rows[0][run][5] >= 1 && rows[0][run][4] >= 0.015 - 1e-9 &&
                    rows[0][run][4] <= 0.05 + 1e-9);
}

TEST(open_channels_release_as_much_at_3_nm_as_at_12)
{
    set("{'size': %s, 'ryr': {'open': 'all', 'held': true}, 'duration': %g, 'sample': 0.002}",
        testing_gpu ? "[504, 504, 504]" : "[144, 144, 144], 'units': [{'ryrs': 4}]",
        testing_gpu ? 0.05 : 0.01);
    const double coarse = result_of(run_app("calcium in.json %s", DEVICE), "released_ions");
    const json_t *report = run_app("calcium in.json --dx 3 %s", DEVICE);
    ASSERT_NEAR(result_of(report, "released_ions") / coarse, 1, 0.03);
    assert_true(result_of(report, "mass_drift") < 1e-12);
}

/* Each takes two cores some minutes. */
TEST(a_large_unit_sparks_and_four_channels_do_not)
{
    if (!testing_gpu)
        skip();
    const json_t *report = run_app("calcium --case spark");
    assert_true(result_of(report, "amplitude") > 0.4 && result_of(report, "mass_drift") < 1e-10);
    assert_true(result_of(run_app("calcium --runs 6 --ryrs 4"), "fidelity") == 0);
}

TEST(a_wave_crosses_the_units_in_order)
{
    if (!testing_gpu)
        skip();
    const json_t *report = run_app("calcium --case wave --duration 12");
    for (int unit = 1; unit < 5; unit++)
        assert_true(result_at(report, "fired_ms", unit) > result_at(report, "fired_ms", unit - 1));
    ASSERT_NEAR(result_of(report, "wave_speed_um_s") * result_at(report, "fired_ms", 4) / (4 * 480),
                1, 0.3);
}

TEST(bad_settings_are_refused_with_their_line)
{
    static const char *const CASES[][3] = {
        {"{'dx': 12,\n'ryr': {'opening': {'half': 2}}}", "",
         "in.json:2: \"half\" is not a setting here; those are constant, power"},
        {"{'units': [{},\n{'at': [772, 756]}]}", "",
         "in.json:2: the channel at (664, 648) nm overlaps another"},
        {"{'units': [{'at': [20]}]}", "", "is outside the box"},
        {"{'units': [{'ryrs': []}]}", "", "a unit needs a channel"},
        {"{'troponin': {'diffusivity': 1}}", "", "troponin cannot diffuse"},
        {"{'puff': {'amount': 1, 'at': [756, 756, 650]}}", "", "the puff is in the t-tubule"},
        {"{}", "--dx 36", "too coarse for the cleft"},
        {"{}", "--dx 0.1", "over the limit"},
        {"{}", "--dt 0.00011", "unstable; the limit is 0.0001"},
        {"{}", "--runs 2 --output f.vti", "the only --output is a .csv"}};
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        set("%s", CASES[i][0]);
        assert_int_equal(shell("$YOKE calcium in.json --steps 1 %s", CASES[i][1]), 2);
        assert_one_line(CASES[i][2]);
    }
}

#define CASE cmocka_unit_test

TEST_MAIN(CASE(rest_stays_at_rest_with_the_pump_off), CASE(a_point_source_spreads_as_a_gaussian),
          CASE(each_buffer_binds_at_its_rates), CASE(pumps_take_up_calcium_at_their_rate),
          CASE(a_clamped_channel_is_open_for_its_part_of_the_time),
          CASE(a_seed_gives_the_same_events_on_any_devices_ranks_and_restart),
          CASE(every_scheduler_gives_the_same_events),
          CASE(an_ensembles_runs_do_not_depend_on_their_slots_or_devices),
          CASE(open_channels_release_as_much_at_3_nm_as_at_12),
          CASE(a_large_unit_sparks_and_four_channels_do_not),
          CASE(a_wave_crosses_the_units_in_order), CASE(bad_settings_are_refused_with_their_line))
