/* What the public header promises beyond right answers. */
#include "tests/support/codelets.h"
#include "tests/support/testing.h"

#include <malloc.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static yoke_runtime *runtime;
static yoke_domain *domain;
static yoke_array *a, *b;

static void start(yoke_options options, yoke_domain_spec spec)
{
    yoke_stop(&runtime);
    if (!testing_gpu)
        options.gpus = YOKE_NONE;
    ASSERT_OK(yoke_start(&options, &runtime));
    ASSERT_OK(yoke_domain_create(runtime, &spec, &domain));
    ASSERT_OK(yoke_array_create(domain, sizeof(uint64_t), &a));
    ASSERT_OK(yoke_array_create(domain, sizeof(uint64_t), &b));
}

static int stop(void **state)
{
    (void)state;
    yoke_stop(&runtime);
    return 0;
}

static yoke_run_info describe(void)
{
    yoke_run_info info;
    ASSERT_OK(yoke_describe(runtime, &info));
    return info;
}

static void need_two_cores(void)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) < 2)
        skip();
}

static void smear(int64_t iterations, double item_seconds)
{
    const struct test_args args = {SMEAR, 1, 3, item_seconds};
    ASSERT_OK(yoke_repeat(&(yoke_loop){.tasks = &(yoke_task){&test_codelets[SMEAR], {a, b}, &args},
                                       .task_count = 1,
                                       .swaps = {{a, b}},
                                       .iterations = iterations},
                          nullptr));
}

static void assert_refused(yoke_status status, const char *cause)
{
    assert_int_equal(status, YOKE_ERR_INPUT);
    assert_contains(yoke_error(), cause);
}

TEST(malformed_tasks_are_refused_and_harm_nothing)
{
    start((yoke_options){}, (yoke_domain_spec){.count = 10});
    yoke_domain *other = nullptr;
    yoke_array *foreign = nullptr;
    yoke_array *scalar = nullptr;
    ASSERT_OK(yoke_domain_create(runtime, &(yoke_domain_spec){.count = 10}, &other));
    ASSERT_OK(yoke_array_create(other, sizeof(uint64_t), &foreign));
    ASSERT_OK(yoke_scalar_create(runtime, 1, &scalar));
    const struct test_args args = {MIX, 0, 7, 0};
    const yoke_codelet *mix = &test_codelets[MIX];
    const yoke_codelet nowhere = {.name = "nowhere", .access = {YOKE_READ}};

    assert_refused(yoke_submit(&(yoke_task){mix, {a}, &args}), "array 1 is missing");
    assert_refused(yoke_submit(&(yoke_task){mix, {a, b, b}, &args}), "array 2 is given");
    assert_refused(yoke_submit(&(yoke_task){mix, {a, b}, nullptr}), "no `args`");
    assert_refused(yoke_submit(&(yoke_task){mix, {a, a}, &args}), "are the same");
    assert_refused(yoke_submit(&(yoke_task){mix, {a, foreign}, &args}), "another domain");
    assert_refused(yoke_submit(&(yoke_task){mix, {scalar, a}, &args}),
                   "a split task may only read it");
    assert_refused(yoke_submit(&(yoke_task){&test_codelets[SMEAR], {a, b}, &args}), "has none");
    assert_refused(yoke_submit(&(yoke_task){&nowhere, {a}, nullptr}), "no function");
    const yoke_task task = {mix, {a, b}, &args};
    assert_refused(yoke_repeat(&(yoke_loop){&task, 1, {{a, foreign}}, .iterations = 1}, nullptr),
                   "swap 0");
    assert_refused(yoke_repeat(&(yoke_loop){&task, 1, .iterations = 1, .stop = a}, nullptr),
                   "scalar");
    uint64_t item = 1;
    assert_refused(yoke_array_read(a, 10, 1, &item), "do not lie");
    yoke_runtime *second = nullptr;
    assert_refused(yoke_start(nullptr, &second), "already running");

    ASSERT_OK(yoke_submit(&task));
    ASSERT_OK(yoke_array_read(a, 9, 1, &item));
    assert_int_equal(item, 7);
}

TEST(malformed_weights_and_lists_are_refused)
{
    start((yoke_options){}, (yoke_domain_spec){.count = 2, .halo = 1});
    yoke_domain *plain = nullptr;
    yoke_array *array = nullptr;
    assert_refused(
        yoke_domain_create(runtime, &(yoke_domain_spec){2, .weights = (double[]){1, -1}}, &plain),
        "weights");
    ASSERT_OK(yoke_domain_create(runtime, &(yoke_domain_spec){.count = 2}, &plain));
    assert_refused(yoke_domain_reweigh(plain, (double[]){1, 2}), "made with weights");
    assert_refused(yoke_ragged_create(domain, 8, (int64_t[]){0, 1, 2}, &array), "halo");
    assert_refused(yoke_ragged_create(plain, 8, (int64_t[]){0, 2, 1}, &array), "never fall");
    assert_refused(
        yoke_gathered_create(plain, 8, (int64_t[]){0, 0, 1}, &(yoke_stretch){12, 8}, &array),
        "item 1 reads 8 bytes from byte 12");
    assert_refused(
        yoke_submit(&(yoke_task){&test_codelets[PICK], {a, b}, &(struct test_args){.kind = PICK}}),
        "yoke_gathered_create");
}

static bool split_evenly(const yoke_situation *situation, double weights[], void *context)
{
    (void)context;
    for (int d = 0; d < situation->device_count; d++)
        weights[d] = 1;
    return true;
}

static void note_first_piece(const yoke_call *call)
{
    uint64_t *items = call->views[0].data;
    for (int64_t i = 0; call->slice == 0 && i < call->count; i++)
        items[i] = (uint64_t)call->count;
}

TEST(new_weights_move_the_cut)
{
    static const yoke_scheduler EVEN = {"even", "equal shares", split_evenly, nullptr};
    static const yoke_codelet NOTE = {"note", note_first_piece, .sliced = true,
                                      .access = {YOKE_WRITE}};
    double weights[100];
    for (int i = 0; i < COUNT_OF(weights); i++)
        weights[i] = 1;
    ASSERT_OK(yoke_scheduler_register(&EVEN));
    start((yoke_options){"even", .gpus = YOKE_NONE, .cpu_teams = 2},
          (yoke_domain_spec){100, .weights = weights});
    for (int round = 0; round < 2; round++) {
        uint64_t piece = 0;
        ASSERT_OK(yoke_repeat(
            &(yoke_loop){&(yoke_task){&NOTE, {a}, nullptr}, 1, .iterations = 2000}, nullptr));
        ASSERT_OK(yoke_array_read(a, 0, 1, &piece));
        assert_int_equal(piece, round ? 10 : 50);
        for (int i = 0; i < 10; i++)
            weights[i] = 9;
        ASSERT_OK(yoke_domain_reweigh(domain, weights));
    }
}

static void count_threads(const yoke_call *call)
{
    double *threads = call->views[0].data;
    *threads = 0;
#pragma omp parallel
#pragma omp atomic
    ++*threads;
}

TEST(a_threaded_codelet_has_the_team_even_in_a_batch)
{
    static const yoke_codelet COUNT = {"count", count_threads, .access = {YOKE_WRITE},
                                       .threaded = true};
    start((yoke_options){"cpu", .cpu_teams = 1}, (yoke_domain_spec){.count = 64, .halo = 1});
    yoke_array *scalar = nullptr;
    double threads = 0;
    ASSERT_OK(yoke_scalar_create(runtime, 1, &scalar));
    const yoke_task tasks[] = {{&test_codelets[SMEAR], {a, b}, &(struct test_args){SMEAR, 1, 3, 0}},
                               {&COUNT, {scalar}, nullptr}};
    ASSERT_OK(yoke_repeat(&(yoke_loop){tasks, 2, .iterations = 50}, nullptr));
    ASSERT_OK(yoke_array_read(scalar, 0, 1, &threads));
    assert_int_equal((int)threads, describe().devices[0].threads);
    assert_refused(yoke_submit(&(yoke_task){&COUNT, {a}, nullptr}), "only whole arrays");
}

TEST(an_array_that_cannot_fit_is_refused_and_harms_nothing)
{
    start((yoke_options){}, (yoke_domain_spec){.count = 1000, .halo = 1});
    yoke_array *huge = a;
    assert_int_equal(yoke_array_create(domain, (size_t)1 << 40, &huge), YOKE_ERR_MEMORY);
    assert_null(huge);
    smear(2, 0);
    ASSERT_OK(yoke_wait(runtime));
}

TEST(arrays_larger_than_the_staging_buffers_survive_a_move)
{
    enum { ITEMS = 5000011 };
    start((yoke_options){.scheduler = "static", .cpu_teams = 2, .slow = "cpu0=9"},
          (yoke_domain_spec){.count = ITEMS});
    uint64_t *items = test_malloc(ITEMS * sizeof *items);
    for (uint64_t i = 0; i < ITEMS; i++)
        items[i] = i * i;
    ASSERT_OK(yoke_array_write(b, 0, ITEMS, items));
    const yoke_task task = {&test_codelets[MIX], {a, b}, &(struct test_args){.kind = MIX}};
    ASSERT_OK(yoke_repeat(&(yoke_loop){&task, 1, .iterations = 5}, nullptr));
    ASSERT_OK(yoke_array_read(a, 0, ITEMS, items));
    assert_int_equal(describe().moves, 1);
    for (uint64_t i = 0; i < ITEMS; i++)
        if (items[i] != (81 + 27 + 9 + 3 + 1) * i * i)
            FAIL("item %d is wrong", (int)i);
    test_free(items);
}

TEST(a_loop_stops_on_its_scalar)
{
    start((yoke_options){.cpu_teams = 2}, (yoke_domain_spec){.count = 100});
    yoke_array *left = nullptr;
    ASSERT_OK(yoke_scalar_create(runtime, 1, &left));
    const yoke_task tasks[] = {{&test_codelets[MIX], {a, b}, &(struct test_args){MIX, 0, 1, 0}},
                               {&test_codelets[HALVE], {left}, &(struct test_args){.kind = HALVE}}};
    yoke_loop loop = {tasks, 2, .iterations = 1000, .stop = left, .stop_at = 8};
    int64_t done = 0;
    uint64_t item = 0;
    ASSERT_OK(yoke_array_write(left, 0, 1, &(double){1024}));
    ASSERT_OK(yoke_repeat(&loop, &done));
    ASSERT_OK(yoke_array_read(a, 99, 1, &item));
    assert_int_equal(done, 7);
    assert_int_equal(item, (2187 - 1) / 2);

    loop.stop_every = 5;
    ASSERT_OK(yoke_array_write(left, 0, 1, &(double){1024}));
    ASSERT_OK(yoke_repeat(&loop, &done));
    assert_int_equal(done, 10);
}

static atomic_int gate;

/* Records whether the gate was opened while it waited. */
static void wait_at_gate(const yoke_call *call)
{
    for (int waited = 0; !gate && waited < 10000; waited++)
        usleep(1000);
    *(uint64_t *)call->views[0].data = (uint64_t)gate;
}

TEST(submit_returns_at_once_and_a_read_waits_only_for_its_own_tasks)
{
    static const yoke_codelet waiter = {"waiter", wait_at_gate, .access = {YOKE_WRITE}};
    start((yoke_options){.cpu_teams = 2}, (yoke_domain_spec){.count = 1, .whole = true});
    uint64_t item = 0;
    const yoke_task task = {&test_codelets[MIX], {b, a}, &(struct test_args){MIX, 0, 5, 0}};
    ASSERT_OK(yoke_submit(&task));
    ASSERT_OK(yoke_wait(runtime));
    gate = 0;
    ASSERT_OK(yoke_submit(&(yoke_task){&waiter, {a}, nullptr}));
    ASSERT_OK(yoke_array_read(b, 0, 1, &item));
    assert_int_equal(item, 5);
    gate = 1;
    ASSERT_OK(yoke_array_read(a, 0, 1, &item));
    assert_int_equal(item, 1);
}

TEST(independent_unsplit_tasks_favour_the_faster_team)
{
    enum { ARRAYS = 8 };
    need_two_cores();
    start((yoke_options){.cpu_teams = 2, .slow = "cpu0=4", .gpus = YOKE_NONE},
          (yoke_domain_spec){.count = 1, .whole = true});
    yoke_array *arrays[ARRAYS];
    for (int i = 0; i < ARRAYS; i++)
        ASSERT_OK(yoke_array_create(domain, sizeof(uint64_t), &arrays[i]));
    for (int i = 0; i < 400; i++)
        ASSERT_OK(yoke_submit(&(yoke_task){
            &test_codelets[MIX], {arrays[i % ARRAYS], b}, &(struct test_args){MIX, 0, 1, 5e-4}}));
    ASSERT_NEAR(describe().devices[0].work_share, 0.2, 0.12);
}

/* The codelet runs by the clock, so these shares do not depend on the machine's speed. */
TEST(a_team_slowed_threefold_settles_near_a_quarter)
{
    static const char *const SCHEDULERS[] = {"adaptive", "static", "dynamic"};
    need_two_cores();
    for (int s = 0; s < COUNT_OF(SCHEDULERS); s++) {
        start((yoke_options){SCHEDULERS[s], .slow = "cpu1=3", .gpus = YOKE_NONE, .cpus = 2,
                             .cpu_teams = 2},
              (yoke_domain_spec){.count = 1000, .halo = 1});
        smear(20, 6e-5);
        const yoke_run_info info = describe();
        ASSERT_NEAR(info.devices[1].work_share, 0.25, 0.07);
        ASSERT_NEAR(info.devices[0].work_share + info.devices[1].work_share, 1, 1e-12);
    }
}

TEST(adaptive_follows_a_slowdown_and_static_does_not)
{
    need_two_cores();
    for (int adaptive = 0; adaptive < 2; adaptive++) {
        start((yoke_options){adaptive ? "adaptive" : "static", .slow = "cpu1=3@10",
                             .gpus = YOKE_NONE, .cpus = 2, .cpu_teams = 2},
              (yoke_domain_spec){.count = 1000, .halo = 1});
        smear(30, 2e-5);
        ASSERT_NEAR(describe().devices[1].final_share, adaptive ? 0.25 : 0.5, 0.07);
    }
}

TEST(under_dynamic_a_slow_team_takes_only_a_sliver)
{
    if (!testing_gpu)
        skip();
    start((yoke_options){"dynamic", .slow = "cpu0=10000", .cpu_teams = 1},
          (yoke_domain_spec){.count = 1 << 20});
    ASSERT_OK(
        yoke_submit(&(yoke_task){&test_codelets[NUMBER], {a}, &(struct test_args){.salt = 3}}));
    ASSERT_NEAR(describe().devices[0].work_share, 1.0 / 64 / 32, 0);
}

TEST(single_submissions_are_balanced_too)
{
    need_two_cores();
    start((yoke_options){.slow = "cpu1=3", .gpus = YOKE_NONE, .cpus = 2, .cpu_teams = 2},
          (yoke_domain_spec){.count = 1000});
    for (int i = 0; i < 60; i++) {
        ASSERT_OK(yoke_submit(
            &(yoke_task){&test_codelets[NUMBER], {b}, &(struct test_args){NUMBER, 0, 1, 1e-7}}));
        ASSERT_OK(yoke_submit(
            &(yoke_task){&test_codelets[MIX], {a, b}, &(struct test_args){MIX, 0, 1, 5e-6}}));
    }
    ASSERT_NEAR(describe().devices[1].final_share, 0.25, 0.07);
}

static void note_core(const yoke_call *call)
{
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    uint64_t *items = call->views[0].data;
    for (int64_t i = 0; i < call->count; i++)
        items[i] = CPU_COUNT(&cores) == 1 ? (uint64_t)sched_getcpu() : UINT64_MAX;
}

TEST(each_thread_has_a_core_of_its_own_and_an_idle_gpu_lends_its_drivers)
{
#if __has_feature(thread_sanitizer)
    skip(); /* It has a thread of its own. */
#endif
    enum { ITEMS = 4096 };
    static const yoke_codelet noter = {"noter", note_core, .access = {YOKE_WRITE}};
    static uint64_t cores[ITEMS];
    need_two_cores();
    cpu_set_t before;
    cpu_set_t after;
    sched_getaffinity(0, sizeof before, &before);
    start((yoke_options){.cpu_teams = 1}, (yoke_domain_spec){.count = ITEMS});
    for (int i = 0; i < 2; i++) {
        ASSERT_OK(yoke_repeat(&(yoke_loop){&(yoke_task){&noter, {a}, nullptr}, 1, .iterations = 1},
                              nullptr));
        ASSERT_OK(yoke_array_read(a, 0, ITEMS, cores));
    }
    cpu_set_t used;
    CPU_ZERO(&used);
    for (int i = 0; i < ITEMS; i++) {
        assert_true(cores[i] < CPU_SETSIZE);
        CPU_SET(cores[i], &used);
    }
    const yoke_run_info info = describe();
    assert_int_equal(CPU_COUNT(&used), info.devices[0].threads + info.device_count - 1);
    sched_getaffinity(0, sizeof after, &after);
    assert_true(CPU_EQUAL(&before, &after));
}

TEST(a_loop_on_one_device_is_batched)
{
    start((yoke_options){.scheduler = testing_gpu ? "gpu" : "cpu", .cpu_teams = !testing_gpu},
          (yoke_domain_spec){.count = 50, .halo = 1, .periodic = true});
    uint64_t items[50];
    for (int i = 0; i < 50; i++)
        items[i] = 1;
    ASSERT_OK(yoke_array_write(a, 0, 50, items));
    smear(20001, 0);
    ASSERT_OK(yoke_array_read(a, 0, 50, items));
    uint64_t expected = 1;
    for (int i = 0; i < 20001; i++)
        expected *= 2 + 3 + 4;
    assert_true(items[0] == expected && items[49] == expected);
    assert_in_range(describe().tasks, 1, 10000);
}

static void count_calls(const yoke_call *call)
{
    int *calls = *(int *const *)call->args;
    *(double *)call->views[0].data = ++*calls;
}

TEST(a_host_codelet_steers_a_loop_on_any_device)
{
    static const yoke_codelet counter = {"counter", count_calls, .args_size = sizeof(int *),
                                         .access = {YOKE_WRITE}, .host = true};
    for (int allowed = 0; allowed < 2; allowed++) {
        start((yoke_options){testing_gpu ? "gpu" : "cpu", .host_tasks = allowed},
              (yoke_domain_spec){.count = 9});
        yoke_array *zero = nullptr;
        yoke_array *number = nullptr;
        ASSERT_OK(yoke_scalar_create(runtime, 1, &zero));
        ASSERT_OK(yoke_scalar_create(runtime, 1, &number));
        int calls = 0;
        const yoke_task tasks[] = {
            {&counter, {number}, &(int *){&calls}},
            {&test_codelets[LOOK_UP], {a, zero, number}, &(struct test_args){.kind = LOOK_UP}}};
        const yoke_status status = yoke_repeat(&(yoke_loop){tasks, 2, .iterations = 1000}, nullptr);
        if (!allowed) {
            assert_refused(status, "`host_tasks`");
            continue;
        }
        uint64_t item = 0;
        ASSERT_OK(yoke_array_read(a, 8, 1, &item));
        assert_int_equal(item, 1000 * 1001 / 2);
        assert_int_equal(calls, 1000);
        assert_true(!testing_gpu || describe().devices[0].work_share == 0);
    }
}

static void add_to_scalar(const yoke_call *call)
{
    *(double *)call->views[1].data += 1 + ((const double *)call->views[0].data)[1];
}

/* Each loop's host codelet reads a count that its device made, and adds it to a total. */
TEST(loops_on_groups_of_devices_run_together)
{
    static const yoke_codelet adder = {"adder", add_to_scalar, .access = {YOKE_READ, YOKE_UPDATE},
                                       .host = true};
    start((yoke_options){.cpu_teams = 2 - testing_gpu,
                         .gpus = testing_gpu ? 1 : YOKE_NONE,
                         .host_tasks = true},
          (yoke_domain_spec){.count = 9});
    assert_int_equal(yoke_most_groups(runtime), 2);
    yoke_domain *part = nullptr;
    assert_refused(yoke_domain_create(runtime, &(yoke_domain_spec){9, .groups = 3}, &part),
                   "2 at most");
    const struct test_args args = {MEASURE, .halo = 1};
    yoke_array *scalars[2][4];
    yoke_task tasks[2][2];
    yoke_loop loops[2];
    for (int g = 0; g < 2; g++) {
        yoke_array *items = nullptr;
        const yoke_domain_spec spec = {100 + 200 * g, .halo = 1, .group = g, .groups = 2};
        ASSERT_OK(yoke_domain_create(runtime, &spec, &part));
        ASSERT_OK(yoke_array_create(part, sizeof(uint64_t), &items));
        yoke_array **own = scalars[g];
        for (int s = 0; s < 4; s++)
            ASSERT_OK(yoke_scalar_create(runtime, s ? 1 : 2, &own[s]));
        tasks[g][0] = (yoke_task){&adder, {own[0], own[3]}, nullptr};
        tasks[g][1] = (yoke_task){&test_codelets[MEASURE], {items, own[0], own[1], own[2]}, &args};
        loops[g] = (yoke_loop){tasks[g], 2, .iterations = 501 + g};
    }
    int64_t done[2];
    ASSERT_OK(yoke_repeat_together(loops, 2, done));
    for (int g = 0; g < 2; g++) {
        double total = 0;
        ASSERT_OK(yoke_array_read(scalars[g][3], 0, 1, &total));
        assert_int_equal(done[g], 501 + g);
        ASSERT_NEAR(total, 501 + g + (500 + g) * (100 + 200 * g), 0);
    }
    ASSERT_NEAR(describe().devices[1].work_share, 501 * 100 / (501 * 100 + 502 * 300.0), 1e-12);
    ASSERT_NEAR(describe().devices[1].final_share, 0.5, 0);
}

TEST(only_faces_cross_between_devices)
{
    start((yoke_options){"static", testing_gpu ? "cpu0=0.5,gpu0=0.5" : "cpu0=0.5,cpu1=0.5",
                         .cpu_teams = testing_gpu ? 1 : 2},
          (yoke_domain_spec){.count = 100000, .halo = 1});
    smear(4, 0);
    const yoke_device_info before = describe().devices[1];
    smear(100, 0);
    const yoke_device_info after = describe().devices[1];
    ASSERT_NEAR((double)(after.bytes_in - before.bytes_in), 100 * sizeof(uint64_t), 16);
    ASSERT_NEAR((double)(after.bytes_out - before.bytes_out), 100 * sizeof(uint64_t), 16);
}

/* AddressSanitizer replaces malloc, and compute-sanitizer keeps a record of every launch. */
static bool is_sanitized(void)
{
    char command[96];
    snprintf(command, sizeof command, "grep -qE 'libasan|sanitizer' /proc/%d/maps", getpid());
    return system(command) == 0;
}

TEST(memory_stays_flat)
{
    if (is_sanitized())
        skip();
    start((yoke_options){"static", testing_gpu ? "cpu0=0.5,gpu0=0.5" : "cpu0=0.5,cpu1=0.5",
                         .cpu_teams = testing_gpu ? 1 : 2},
          (yoke_domain_spec){.count = 64, .halo = 1});
    smear(2000, 0);
    ASSERT_OK(yoke_wait(runtime));
    const size_t before = mallinfo2().uordblks;

    smear(30000, 0);
    ASSERT_OK(yoke_wait(runtime));
    assert_in_range(mallinfo2().uordblks, 0, before + 200000);
}

#define CASE(name) cmocka_unit_test_teardown(name, stop)

TEST_MAIN(CASE(malformed_tasks_are_refused_and_harm_nothing),
          CASE(malformed_weights_and_lists_are_refused), CASE(new_weights_move_the_cut),
          CASE(a_threaded_codelet_has_the_team_even_in_a_batch),
          CASE(an_array_that_cannot_fit_is_refused_and_harms_nothing),
          CASE(arrays_larger_than_the_staging_buffers_survive_a_move),
          CASE(a_loop_stops_on_its_scalar),
          CASE(submit_returns_at_once_and_a_read_waits_only_for_its_own_tasks),
          CASE(independent_unsplit_tasks_favour_the_faster_team),
          CASE(a_team_slowed_threefold_settles_near_a_quarter),
          CASE(adaptive_follows_a_slowdown_and_static_does_not),
          CASE(under_dynamic_a_slow_team_takes_only_a_sliver),
          CASE(single_submissions_are_balanced_too),
          CASE(each_thread_has_a_core_of_its_own_and_an_idle_gpu_lends_its_drivers),
          CASE(a_loop_on_one_device_is_batched), CASE(a_host_codelet_steers_a_loop_on_any_device),
          CASE(loops_on_groups_of_devices_run_together), CASE(only_faces_cross_between_devices),
          CASE(memory_stays_flat))
