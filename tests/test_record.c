/* What a run says of itself, and what it leaves for the next. */
#include "apps/common/members.h"
#include "tests/support/command.h"

#include <starpu.h>
#include <stdlib.h>
#include <unistd.h>

/* Two devices, and the name of the second. */
static const char *pair(void)
{
    return testing_gpu ? "--cpu-teams 1 --gpus 1" : "--cpu-teams 2 --gpus 0";
}

static const char *second(void)
{
    return testing_gpu ? "gpu0" : "cpu1";
}

TEST(work_is_counted_by_codelet_device_and_period)
{
    const json_t *report =
        run_app("stencil --size 9x9x40 --steps 50 %s --split cpu0=0.25,%s=0.75", pair(), second());
    const json_t *step = member(report, "codelets.heat_step_double");
    assert_true(number_at(step, "cpu0") == 500 && number_at(step, second()) == 1500);
    assert_true(number_at(report, "codelets.heat_fill_double.cpu0") == 10);

    const json_t *history = member(report, "history.work_share.cpu0");
    double sum = 0;
    EACH (share, history)
        sum += json_number_value(share);
    ASSERT_NEAR(sum, 0.25, 1e-12);
    const double period = number_at(report, "history.period");
    ASSERT_NEAR((double)json_array_size(history) * period, number_at(report, "seconds.compute"),
                period);
    assert_in_range(json_array_size(history), 16, 64);
}

TEST(every_ranks_work_is_in_the_report)
{
    const json_t *report = run_ranks(
        2, "nbody --bodies 640 --steps 3 --gpus 0 --cpu-teams 1 --split cpu0=0.25,cpu1=0.75");
    assert_true(number_at(report, "codelets.gravity_potential_double.cpu1") == 2 * 480 * 640);
    double sum = 0;
    EACH (share, member(report, "history.work_share.cpu1"))
        sum += json_number_value(share);
    ASSERT_NEAR(sum, 0.75, 1e-12);
    const json_t *timeline = member(report, "timeline");
    const char *last = json_string_value(
        json_array_get(json_array_get(timeline, json_array_size(timeline) - 1), 0));
    assert_true(strcmp(last, "cpu1") == 0 || strcmp(last, "rank 1") == 0);
}

TEST(an_idle_device_has_a_reason)
{
    assert_int_equal(shell("$YOKE stencil --size 9 %s --split %s=1", pair(), second()), 0);
    assert_contains(read_file("out"), "cpu0 ended idle: --split gives it none");
    const json_t *devices = member(run_app("stencil --size 9x9x1 %s", pair()), "devices");
    assert_contains(text_at(json_array_get(devices, 0), "idle"), "too few items");
    assert_true(json_is_null(member(json_array_get(devices, 1), "idle")));
    devices = member(run_app("stencil --size 8 --steps 1e5 --gpus 0 --cpu-teams 2 --slow cpu1=20"),
                     "devices");
    assert_contains(text_at(json_array_get(devices, 1), "idle"), "more than it add");
}

TEST(a_trace_has_each_devices_tasks_in_order_and_within_the_run)
{
    const json_t *report =
        run_app("nbody --bodies 2000 --steps 200 %s --split cpu0=0.5,%s=0.5 --trace t.json", pair(),
                second());
    json_t *trace = json_load_file("t.json", 0, nullptr);
    double end = 0;
    double busy = 0;
    int steps = 0;
    EACH (event, member(trace, "traceEvents")) {
        if (number_at(event, "tid") != 2 || !member(event, "ts"))
            continue;
        assert_true(number_at(event, "ts") > end - 20 && number_at(event, "dur") >= 0);
        end = number_at(event, "ts") + number_at(event, "dur");
        busy += number_at(event, "dur");
        steps += strcmp(text_at(event, "name"), "leapfrog_leap_double") == 0;
    }
    json_decref(trace);
    assert_in_range(steps, 200, 202);
    assert_true(1e-6 * end < number_at(report, "seconds.total"));
    assert_true(busy > 0 && 1e-6 * busy < 1.05 * device_value(report, 1, "busy_seconds"));
}

TEST(profilers_get_a_range_for_each_call)
{
    if (!WITH_CUDA)
        skip();
    assert_int_equal(shell("NVTX_INJECTION64_PATH=$TESTS/libranges.so $YOKE stencil --size 5 "
                           "--steps 2 --quiet --sched %s | uniq",
                           testing_gpu ? "gpu" : "cpu"),
                     0);
    assert_string_equal(
        read_file("out"),
        "range heat_fill_double\nrange heat_step_double\nrange heat_compare_double\n");
}

/* ---- The cache ---- */

#define UNEVEN "nbody --bodies 2048 --gpus 0 --cpu-teams 2 --slow cpu1=9 "

/* One step is too few to move the cut, so its shares are those that it started from. */
static void assert_start(const char *options, bool recalled)
{
    const json_t *report = run_app(UNEVEN "--steps 0 %s", options);
    assert_int_equal(json_is_true(member(report, "recalled")), recalled);
    assert_int_equal(device_value(report, 0, "work_share") > 0.7, recalled);
}

TEST(a_short_run_starts_from_what_a_like_one_learned)
{
    command_wrap("env XDG_CACHE_HOME=$PWD/learned");
    run_app(UNEVEN "--steps 60 --no-cache");
    assert_int_not_equal(shell("test -e learned/yoke/splits"), 0);
    run_app(UNEVEN "--steps 60");
    assert_start("--no-cache", false);
    assert_start("--sched static", false);
    assert_start("--bodies 512", false);
    assert_start("--precision single", false);
    assert_start("--bodies 2080", true);
}

TEST(a_damaged_or_unwritable_cache_costs_only_the_learning)
{
    command_wrap("env XDG_CACHE_HOME=$PWD/damaged");
    static const char *const DAMAGE[] = {"truncate -s 20 $f",
                                         "printf x | dd of=$f bs=1 seek=22 conv=notrunc",
                                         "echo more >>$f", "rm $f; mkdir $f"};
    for (int i = 0; i < COUNT_OF(DAMAGE); i++) {
        run_app(UNEVEN "--steps 30");
        assert_int_equal(
            shell("for f in damaged/yoke/splits/*; do test -f $f || exit 1; %s; done", DAMAGE[i]),
            0);
        assert_start("", false);
    }
    run_app(UNEVEN "--steps 30");
    assert_int_equal(shell("test -z \"$(find damaged/yoke/splits -type f)\""), 0);
}

TEST(a_stale_split_is_left)
{
    command_wrap("env XDG_CACHE_HOME=$PWD/stale");
    /* The same devices, whose speeds part only late in a long run. */
    const char *job = "nbody --bodies 2048 --gpus 0 --cpu-teams 2 --slow cpu1=3,cpu0=27@200";
    assert_true(device_value(run_app("%s --steps 230", job), 0, "final_share") < 0.3);
    const json_t *report = run_app("%s --steps 190", job);
    assert_true(json_is_true(member(report, "recalled")));
    assert_true(device_value(report, 0, "final_share") > 0.5);
}

/* Sleeps for each item: nine times as long on the worker that is named in its arguments. */
static void burden(const yoke_call *call)
{
    const bool slow = starpu_worker_get_id() == *(const int *)call->args;
    usleep((useconds_t)call->count * (slow ? 9 : 1) / 2);
}

/* A codelet with a CUDA function gets a team and a GPU, and any other two teams. */
static double first_teams_share(const yoke_codelet *codelet, int slow, int64_t iterations)
{
    char *folder = realpath(".", nullptr);
    assert_non_null(folder);
    setenv("XDG_CACHE_HOME", folder, 1);
    free(folder);
    const bool gpu = codelet->cuda;
    yoke_runtime *runtime = nullptr;
    yoke_domain *domain = nullptr;
    yoke_task task = {codelet, .args = &slow};
    yoke_run_info info;
    ASSERT_OK(yoke_start(
        &(yoke_options){.gpus = gpu ? 1 : YOKE_NONE, .cpus = 1, .cpu_teams = 2 - gpu}, &runtime));
    ASSERT_OK(yoke_domain_create(runtime, &(yoke_domain_spec){.count = 10000}, &domain));
    ASSERT_OK(yoke_array_create(domain, 1, &task.arrays[0]));
    ASSERT_OK(yoke_repeat(&(yoke_loop){&task, 1, .iterations = iterations}, nullptr));
    ASSERT_OK(yoke_describe(runtime, &info));
    const double share = info.devices[0].work_share;
    yoke_stop(&runtime);
    return share;
}

TEST(codelets_on_like_domains_keep_their_own_splits)
{
    static const yoke_codelet HARD_ON_FIRST = {"first", burden, .args_size = sizeof(int),
                                               .access = {YOKE_READ}};
    static const yoke_codelet HARD_ON_SECOND = {"second", burden, .args_size = sizeof(int),
                                                .access = {YOKE_READ}};
    first_teams_share(&HARD_ON_FIRST, 0, 40);
    first_teams_share(&HARD_ON_SECOND, 1, 40);
    assert_true(first_teams_share(&HARD_ON_FIRST, 0, 1) < 0.35);
    assert_true(first_teams_share(&HARD_ON_SECOND, 1, 1) > 0.65);
}

static void stall(const yoke_call *call)
{
    (void)call;
    usleep(30000);
}

TEST(a_gpu_that_was_left_out_of_long_steps_starts_with_a_piece_again)
{
    static const yoke_codelet STALLS = {
        "stalls",          burden, stall, .args_size = sizeof(int), .access = {YOKE_READ},
        .unrecorded = true};
    if (!testing_gpu)
        skip();
    assert_true(first_teams_share(&STALLS, -1, 100) > 0.8);
    ASSERT_NEAR(first_teams_share(&STALLS, -1, 1), 0.94, 0.02);
}

TEST(ranks_recall_together_or_not_at_all)
{
    command_wrap("env XDG_CACHE_HOME=$PWD/ranks");
    const char *job = "nbody --bodies 4096 --gpus 0 --cpu-teams 1 --slow cpu1=9";
    run_ranks(2, "%s --steps 30", job);
    assert_true(device_value(run_ranks(2, "%s --steps 0", job), 0, "work_share") > 0.7);
    assert_int_equal(shell("rm ranks/yoke/splits/*-1"), 0);
    assert_true(device_value(run_ranks(2, "%s --steps 0", job), 0, "work_share") < 0.7);
}

TEST_MAIN(cmocka_unit_test(work_is_counted_by_codelet_device_and_period),
          cmocka_unit_test(every_ranks_work_is_in_the_report),
          cmocka_unit_test(an_idle_device_has_a_reason),
          cmocka_unit_test(a_trace_has_each_devices_tasks_in_order_and_within_the_run),
          cmocka_unit_test(profilers_get_a_range_for_each_call),
          cmocka_unit_test(a_short_run_starts_from_what_a_like_one_learned),
          cmocka_unit_test(a_damaged_or_unwritable_cache_costs_only_the_learning),
          cmocka_unit_test(a_stale_split_is_left),
          cmocka_unit_test(a_gpu_that_was_left_out_of_long_steps_starts_with_a_piece_again),
          cmocka_unit_test(codelets_on_like_domains_keep_their_own_splits),
          cmocka_unit_test(ranks_recall_together_or_not_at_all))
