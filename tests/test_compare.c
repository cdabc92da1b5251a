/* yoke compare: on a mock app, whose figures are known, and on the real ones. */
#include "apps/common/members.h"
#include "tests/support/command.h"

#define MOCK "rm -f calls; $YOKE compare $TESTS/mock_app"

static const json_t *summary(void)
{
    static json_t *loaded;
    json_decref(loaded);
    loaded = json_load_file("c.json", 0, nullptr);
    assert_non_null(loaded);
    return loaded;
}

TEST(runs_are_calibrated_first_and_then_interleaved)
{
    assert_int_equal(
        shell(MOCK " --repeat 2 --quiet; sed 's/.*--sched \\([a-z]*\\).*/\\1/' calls | xargs"), 0);
    assert_string_equal(read_file("out"),
                        "adaptive dmdas dmdas dmdas dmdar lws eager "
                        "cpu gpu static adaptive dmdar dmdar adaptive static gpu cpu\n");
}

TEST(medians_spreads_and_ratios_are_right)
{
    assert_int_equal(shell(MOCK " --output c.json --with '=A1+1=--sched lws'"), 2);
    assert_int_equal(shell(MOCK " --output c.json --output=c.CSV --with '+x,\"y=--sched lws'"), 0);
    assert_contains(read_file("out"), "H / (C + G) = 0.980, H / max(C, G) = 1.021");
    assert_contains(read_file("out"), "The answers agree.");
    const json_t *runs = member(summary(), "runs");
    const json_t *cores = entry_named(runs, "cpu");
    assert_true(number_at(cores, "rate.median") == 10 && number_at(cores, "rate.least") == 5 &&
                number_at(cores, "rate.most") == 30);
    assert_true(number_at(entry_named(runs, "dmdar"), "speedup") == 9.5);
    assert_contains(read_file("c.CSV"),
                    "\n\"gpu\",,0.00416667,0.00416667,0.00416667,240,240,240,24,1000,0.04,0.96\n");
    assert_contains(read_file("c.CSV"), "\n\"'+x,\"\"y\",,");
}

TEST(each_scheduler_gets_only_the_options_that_it_takes)
{
    assert_int_equal(shell(MOCK " --quiet --repeat 1 --schedulers cpu,gpu,dynamic --gpus 1 "
                                "--cpus=3 --tiles 9 --no-cache "
                                "--slow gpu0=2,cpu0=3@5 -- --repeat 7; sed 's/ --quiet.*//' calls"),
                     0);
    assert_string_equal(read_file("out"),
                        "--cpus=3 --slow=cpu0=3@5 --repeat 7 --sched cpu --no-cache\n"
                        "--gpus 1 --slow=gpu0=2 --repeat 7 --sched gpu --no-cache\n"
                        "--gpus 1 --cpus=3 --tiles 9 --slow=gpu0=2 --slow=cpu0=3@5 --repeat 7 "
                        "--sched dynamic --no-cache\n");
}

TEST(a_sweep_is_finer_where_adaptive_ended)
{
    assert_int_equal(shell(MOCK " --sweep --repeat 1 --schedulers adaptive --output c.json"), 0);
    assert_contains(read_file("out"), " <- adaptive ended at 4.0%\n5.0% ");
    const json_t *points = member(summary(), "sweep");
    assert_int_equal(json_array_size(points), 16);
    ASSERT_NEAR(number_at(json_array_get(points, 0), "rate.median"), 240, 1e-6);
    ASSERT_NEAR(number_at(entry_named(points, "50%"), "rate.median"), 20, 1e-6);
    ASSERT_NEAR(number_at(json_array_get(points, 15), "rate.median"), 10, 1e-6);
}

TEST(answers_that_differ_fail_the_comparison_but_keep_its_output)
{
    assert_int_equal(shell("export ANSWER=1.005; " MOCK " --schedulers cpu,gpu"), 0);
    assert_int_equal(
        shell("export ANSWER=1.02; " MOCK " --schedulers cpu,gpu --output c.json --quiet"), 1);
    assert_one_line("x is 1 under cpu but 1.02 under gpu");
    assert_true(json_is_false(member(summary(), "answers_agree")));
    assert_int_equal(shell("export ANSWER=1.02; " MOCK " --schedulers cpu,gpu --tolerance 0.03"),
                     0);
}

TEST(only_a_default_scheduler_that_refuses_the_job_is_left_out)
{
    assert_int_equal(shell("export STATUS=2; " MOCK " --quiet"), 0);
    assert_one_line("static is left out: mock: no room");
    assert_int_equal(shell("export STATUS=2; " MOCK " --schedulers cpu,static"), 2);
    assert_one_line("under static: mock: no room");
    assert_int_equal(shell("export STATUS=1; " MOCK), 1);
    assert_one_line("under static: mock: no room");
}

TEST(bad_usage_is_refused)
{
    static const char *const CASES[][2] = {
        {"", "name an app first"},
        {"devices", "not an app"},
        {"rod", "such as ./rod"},
        {"./rod", "cannot run ./rod"},
        {"stencil --sched cpu", "list them in --schedulers"},
        {"stencil --size 0", "--size takes"},
        {"stencil --output field.vti", "writes .json or .csv"},
        {"stencil --repeat 0", "--repeat takes"},
        {"stencil --schedulers fastest", "unknown scheduler 'fastest'"},
        {"stencil --schedulers ,", "nothing to compare"},
        {"stencil --size 8 --gpus 0 --cpu-teams 1 --sweep", "--sweep needs two devices"},
        {"nbody in.csv --output in.csv", "would replace in.csv"},
    };
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        assert_int_equal(shell("$YOKE compare %s", CASES[i][0]), 2);
        assert_one_line(CASES[i][1]);
    }
}

TEST(a_signal_stops_the_run_in_hand_and_leaves_nothing)
{
    assert_int_equal(shell("mkdir scratch; TMPDIR=scratch timeout --foreground --preserve-status "
                           "-k 20 1 $YOKE compare stencil --size 16 "
                           "--steps 1e12 --schedulers cpu"),
                     143);
    assert_int_equal(shell("rmdir scratch"), 0);
}

TEST(the_apps_agree_under_the_default_schedulers)
{
    static const char *const JOBS[] = {
        "stencil --size 21x9x30 --steps 20 --precision single --sweep=3 --cpu-teams 2",
        "nbody --bodies 301 --steps 5", "lnl --schedulers cpu,adaptive",
        "mc3 --ngen 6000 --schedulers cpu,adaptive",
        "stencil --size 20 --steps 5 --schedulers static,dynamic --launcher \"$MPIRUN -n 2\""};
    for (int i = 0; i < COUNT_OF(JOBS); i++) {
        if (shell("$YOKE compare %s --gpus %d --repeat 1 --output c.json", JOBS[i], testing_gpu) !=
            0)
            FAIL("%s: %s", JOBS[i], read_file("err"));
        assert_contains(read_file("out"), "The answers agree.");
        if (i < 2)
            assert_int_equal(json_array_size(member(summary(), "runs")), 4 + testing_gpu);
    }
}

TEST_MAIN(cmocka_unit_test(runs_are_calibrated_first_and_then_interleaved),
          cmocka_unit_test(medians_spreads_and_ratios_are_right),
          cmocka_unit_test(each_scheduler_gets_only_the_options_that_it_takes),
          cmocka_unit_test(a_sweep_is_finer_where_adaptive_ended),
          cmocka_unit_test(answers_that_differ_fail_the_comparison_but_keep_its_output),
          cmocka_unit_test(only_a_default_scheduler_that_refuses_the_job_is_left_out),
          cmocka_unit_test(bad_usage_is_refused),
          cmocka_unit_test(a_signal_stops_the_run_in_hand_and_leaves_nothing),
          cmocka_unit_test(the_apps_agree_under_the_default_schedulers))
