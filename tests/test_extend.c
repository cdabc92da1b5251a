/* What a program can bring: a scheduler, a StarPU codelet, and a frame of its own. The examples
 * too. */
#include "tests/support/codelets.h"
#include "tests/support/command.h"
#include "yoke_starpu.h"

#include <starpu.h>
#include <unistd.h>

static yoke_runtime *runtime;
static yoke_array *a, *b;

static void start(const char *scheduler, int64_t count, size_t item_size)
{
    yoke_domain *domain = nullptr;
    yoke_stop(&runtime);
    const yoke_options options = {scheduler, .gpus = testing_gpu ? 1 : YOKE_NONE,
                                  .cpu_teams = testing_gpu ? 1 : 2, .host_tasks = true};
    ASSERT_OK(yoke_start(&options, &runtime));
    ASSERT_OK(yoke_domain_create(runtime, &(yoke_domain_spec){.count = count}, &domain));
    ASSERT_OK(yoke_array_create(domain, item_size, &a));
    ASSERT_OK(yoke_array_create(domain, item_size, &b));
}

static int stop(void **state)
{
    (void)state;
    yoke_stop(&runtime);
    return 0;
}

/* ---- Schedulers ---- */

static struct {
    double first, later; /* weights of the first device, beside 1 */
    int timed_calls;
} plan;

static bool follow_plan(const yoke_situation *situation, double weights[], void *context)
{
    assert_ptr_equal(context, &plan);
    assert_int_equal(situation->device_count, 2);
    assert_int_equal(situation->devices[1].gpu, testing_gpu);
    plan.timed_calls += situation->devices[0].seconds > 0 && situation->devices[1].seconds > 0;
    weights[0] = situation->steps_left == 0 ? plan.first : plan.later;
    weights[1] = 1;
    return true;
}

static yoke_status mix(int64_t iterations)
{
    const yoke_task task = {&test_codelets[MIX], {a, b}, &(struct test_args){MIX, 0, 1, 1e-6}};
    return yoke_repeat(&(yoke_loop){&task, 1, .iterations = iterations}, nullptr);
}

TEST(a_registered_scheduler_sets_the_first_cut_and_moves_it)
{
    static const yoke_scheduler PLANNED = {"planned", nullptr, follow_plan, &plan};
    ASSERT_OK(yoke_scheduler_register(&PLANNED));
    assert_int_equal(yoke_scheduler_register(&PLANNED), YOKE_ERR_INPUT);
    assert_int_equal(yoke_scheduler_register(&(yoke_scheduler){"lws", .split = follow_plan}),
                     YOKE_ERR_INPUT);
    assert_int_equal(yoke_scheduler_register(&(yoke_scheduler){.name = "idle"}), YOKE_ERR_INPUT);

    plan.first = 3;
    plan.later = 0.25;
    start("planned", 1000, sizeof(uint64_t));
    yoke_run_info info;
    ASSERT_OK(mix(1));
    ASSERT_OK(yoke_describe(runtime, &info));
    ASSERT_NEAR(info.devices[0].work_share, 0.75, 2e-3);
    ASSERT_OK(mix(29));
    ASSERT_OK(yoke_describe(runtime, &info));
    ASSERT_NEAR(info.devices[0].final_share, 0.2, 2e-3);
    assert_true(info.moves == 1 && plan.timed_calls > 0);
    uint64_t values[1000];
    ASSERT_OK(yoke_array_read(a, 0, 1000, values));
    for (int i = 0; i < 1000; i++)
        assert_int_equal(values[i], (uint64_t)((pow(3, 30) - 1) / 2));

    plan.later = NAN;
    start("planned", 1000, sizeof(uint64_t));
    assert_int_equal(mix(100), YOKE_ERR_RUN);
    assert_contains(yoke_error(), "'planned' gave weights that are");
}

static struct {
    bool stated;
    int iteration;
    double least, most; /* of the first device's measured time */
} phases;

/* Twenty cheap iterations, and then twenty that cost six times as much. */
static void choose_cost(const yoke_call *call)
{
    double *cost = call->views[0].data;
    *cost = phases.iteration++ < 20 ? 1 : 6;
    *call->effort += phases.stated ? *cost : 0;
}

static void pay_cost(const yoke_call *call)
{
    usleep((useconds_t)(2000 * *(const double *)call->views[1].data * (double)call->count));
}

static bool watch_speed(const yoke_situation *situation, double weights[], void *context)
{
    (void)context;
    const double seconds = situation->devices[0].seconds;
    phases.least = seconds > 0 ? fmin(phases.least, seconds) : phases.least;
    phases.most = fmax(phases.most, seconds);
    weights[0] = weights[1] = 1;
    return true;
}

TEST(a_costly_iteration_is_not_taken_for_a_slow_device_if_its_effort_is_stated)
{
    static const yoke_scheduler WATCHER = {"watcher", .split = watch_speed};
    static const yoke_codelet CHOOSE = {"choose", choose_cost, .access = {YOKE_WRITE},
                                        .host = true};
    static const yoke_codelet PAY = {"pay", pay_cost, .access = {YOKE_UPDATE, YOKE_READ}};
    ASSERT_OK(yoke_scheduler_register(&WATCHER));
    for (int stated = 0; stated < 2; stated++) {
        phases = (typeof(phases)){stated, .least = INFINITY};
        start("watcher", 2, 1);
        yoke_array *cost = nullptr;
        ASSERT_OK(yoke_scalar_create(runtime, 1, &cost));
        const yoke_task tasks[] = {{&CHOOSE, {cost}, nullptr}, {&PAY, {a, cost}, nullptr}};
        ASSERT_OK(yoke_repeat(&(yoke_loop){tasks, 2, .iterations = 40}, nullptr));
        ASSERT_OK(yoke_wait(runtime));
        assert_int_equal(phases.most / phases.least < 2.5, stated);
    }
}

TEST(loops_of_unlike_length_are_learned_as_one_if_they_state_their_effort)
{
    static const yoke_scheduler WATCHER = {"loop-watcher", .split = watch_speed};
    ASSERT_OK(yoke_scheduler_register(&WATCHER));
    for (int stated = 0; stated < 2; stated++) {
        phases = (typeof(phases)){.least = INFINITY};
        start("loop-watcher", 2, sizeof(uint64_t));
        const yoke_task task = {&test_codelets[MIX], {a, b}, &(struct test_args){MIX, 0, 1, 2e-3}};
        const yoke_task tasks[] = {task, task, task, task, task, task};
        yoke_loop loop = {tasks, .iterations = 8};
        for (loop.task_count = 1; loop.task_count <= 6; loop.task_count += 5) {
            loop.effort = stated * loop.task_count;
            ASSERT_OK(yoke_repeat(&loop, nullptr));
        }
        ASSERT_OK(yoke_wait(runtime));
        assert_int_equal(phases.most / phases.least < 2.5, stated);
        assert_int_equal(yoke_repeat(&(yoke_loop){tasks, 1, .effort = -1}, nullptr),
                         YOKE_ERR_INPUT);
    }
}

/* ---- StarPU codelets ---- */

static void number_elements(void *buffers[], void *cl_arg)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU keeps addresses as integers */
    int *elements = (int *)STARPU_VECTOR_GET_PTR(buffers[0]);
    for (unsigned i = 0; i < STARPU_VECTOR_GET_NX(buffers[0]); i++)
        elements[i] = (int)(STARPU_VECTOR_GET_SLICE_BASE(buffers[0]) + i) * *(int *)cl_arg;
}

TEST(a_starpu_kernel_sees_items_as_a_vector_of_its_elements)
{
    enum { ITEMS = 211, WIDTH = 3 };
    static struct starpu_codelet foreign = {
        .cpu_funcs = {number_elements}, .nbuffers = 1, .modes = {STARPU_W}};
    static yoke_starpu_codelet adapted;
    ASSERT_OK(yoke_starpu_adapt(&foreign, sizeof(int),
                                &(yoke_starpu_buffer){.element_size = sizeof(int)}, &adapted));
    static const char *const SCHEDULERS[] = {"static", "dynamic", "dmdar"};
    for (int s = 0; s < COUNT_OF(SCHEDULERS); s++) {
        start(SCHEDULERS[s], ITEMS, WIDTH * sizeof(int));
        ASSERT_OK(yoke_submit(&(yoke_task){&adapted.codelet, {a}, &(int){7}}));
        int elements[ITEMS * WIDTH];
        ASSERT_OK(yoke_array_read(a, 0, ITEMS, elements));
        for (int i = 0; i < ITEMS * WIDTH; i++)
            assert_int_equal(elements[i], 7 * i);
    }

    start("static", ITEMS, 6);
    assert_int_equal(yoke_submit(&(yoke_task){&adapted.codelet, {a}, &(int){7}}), YOKE_ERR_INPUT);
    assert_contains(yoke_error(), "not a whole number of elements");
    foreign.modes[0] = STARPU_REDUX;
    assert_int_equal(yoke_starpu_adapt(&foreign, 0, nullptr, &adapted), YOKE_ERR_INPUT);
    assert_contains(yoke_error(), "give its `access`");
}

/* ---- The examples ---- */

#define EXAMPLES "$TESTS/../examples/"

static const json_t *run_example(const char *launcher, const char *example, const char *options)
{
    static json_t *report;
    if (shell("%s " EXAMPLES "%s %s --report r.json", launcher, example, options) != 0)
        FAIL("%s %s: %s", example, options, read_file("err"));
    json_decref(report);
    return report = json_load_file("r.json", 0, nullptr);
}

static void check_examples(const char *launcher, const char *options)
{
    ASSERT_NEAR(
        result_of(run_example(launcher, "01_first_codelet --size 10201", options), "last_root"),
        101, 1e-13);
    ASSERT_NEAR(
        result_of(run_example(launcher, "02_halos_and_reduction --half 4", options), "centre"),
        0.25, 1e-8);
    /* The area that large pixel counts give is 1.50659. */
    ASSERT_NEAR(result_of(run_example(launcher, "03_mandelbrot --rows 101", options), "area"),
                1.50659, 0.01);
    ASSERT_NEAR(result_of(run_example(launcher, "05_starpu_codelet", options), "sum"),
                301 * 150.0 * (505 + 504 * 1024), 0);
}

TEST(the_examples_give_their_known_answers)
{
    for (int i = 0; main_setup(i); i++)
        check_examples("timeout 100", main_setup(i));
    check_examples("$MPIRUN -n 2", testing_gpu ? "--sched static" : "--sched static --gpus 0");
}

TEST(cholesky_gives_the_exact_factor)
{
    if (shell("test -x " EXAMPLES "04_cholesky") != 0)
        skip();
    static const char *const OPTIONS[] = {"--verify", "--sched dmdas", "--cpu-teams 1"};
    for (int i = 0; i < COUNT_OF(OPTIONS); i++) {
        const json_t *report = run_example(testing_gpu ? "" : "CUDA_VISIBLE_DEVICES=",
                                           "04_cholesky --blocks 5 --width 37", OPTIONS[i]);
        assert_true(result_of(report, "error") < 1e-12);
        const json_t *codelets = json_object_get(report, "codelets");
        assert_null(json_object_get(json_object_get(codelets, "factor"), "gpu0"));
        assert_int_equal(
            json_number_value(json_object_get(json_object_get(codelets, "multiply"), "gpu0")),
            testing_gpu ? 10 : 0);
    }
}

TEST(a_preloaded_scheduler_serves_the_command)
{
    command_wrap("env ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=" EXAMPLES
                 "lib06_scheduler.so");
    const json_t *report = run_app(
        "nbody --bodies 2048 --steps 60 --sched halfway --gpus 0 --cpu-teams 2 --slow cpu1=9");
    command_wrap("");
    assert_string_equal(json_string_value(json_object_get(report, "scheduler")), "halfway");
    assert_true(device_value(report, 0, "final_share") > 0.7);
}

TEST(yoke_runs_on_some_of_a_programs_ranks)
{
    assert_int_equal(shell("$MPIRUN -n 4 " EXAMPLES "07_inside_mpi >lines && sort lines"), 0);
    assert_string_equal(
        read_file("out"),
        "rank 0 of 3 has 1 to 1001\nrank 1 of 3 has 1002 to 2002\nrank 2 of 3 has 2003 to 0\n");
    assert_int_equal(shell("$MPIRUN -n 2 " EXAMPLES "07_inside_mpi"), 0);
    assert_string_equal(read_file("out"), "rank 0 of 1 has 1 to 0\n");
}

TEST(a_program_has_the_shared_options_and_speaks_in_its_own_name)
{
    assert_int_equal(shell(EXAMPLES "02_halos_and_reduction --help"), 0);
    assert_contains(read_file("out"), "Cells on each side of the centre (30)");
    assert_contains(read_file("out"), "--verify");
    assert_int_equal(shell(EXAMPLES "02_halos_and_reduction --settled 0"), 2);
    assert_string_equal(read_file("err"), "plate: --settled must be at least 1e-15, not 0\n");
    assert_int_equal(shell(EXAMPLES "02_halos_and_reduction --size 3"), 2);
    assert_contains(read_file("err"), "see 'plate --help'");
}

TEST(new_refuses_a_bad_name_and_replaces_nothing)
{
    write_file("rod/main.c", "mine");
    static const char *const CASES[][2] = {{"rod", "it exists"},
                                           {"'a b'", "letters, digits"},
                                           {"test", "CMake keeps"},
                                           {"", "give the project a name"},
                                           {"no/such", "cannot make no/such"}};
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        assert_int_equal(shell("$YOKE new %s", CASES[i][0]), 2);
        assert_one_line(CASES[i][1]);
    }
    assert_string_equal(read_file("rod/main.c"), "mine");
}

TEST_MAIN(cmocka_unit_test_teardown(a_registered_scheduler_sets_the_first_cut_and_moves_it, stop),
          cmocka_unit_test_teardown(a_starpu_kernel_sees_items_as_a_vector_of_its_elements, stop),
          cmocka_unit_test_teardown(
              a_costly_iteration_is_not_taken_for_a_slow_device_if_its_effort_is_stated, stop),
          cmocka_unit_test_teardown(
              loops_of_unlike_length_are_learned_as_one_if_they_state_their_effort, stop),
          cmocka_unit_test(the_examples_give_their_known_answers),
          cmocka_unit_test(cholesky_gives_the_exact_factor),
          cmocka_unit_test(a_preloaded_scheduler_serves_the_command),
          cmocka_unit_test(yoke_runs_on_some_of_a_programs_ranks),
          cmocka_unit_test(a_program_has_the_shared_options_and_speaks_in_its_own_name),
          cmocka_unit_test(new_refuses_a_bad_name_and_replaces_nothing))
