/* yoke_kernel.h's codelets, and what the `verify` option says of faulty ones. */
#include "partition/likeness.h"
#include "tests/support/kernels.h"
#include "tests/support/testing.h"

enum { ITEMS = 1001 };

static yoke_runtime *runtime;
static yoke_array *a, *b;

/* Leaves a[i] = i. */
static void start(const char *scheduler, yoke_domain_spec spec)
{
    yoke_domain *domain = nullptr;
    yoke_stop(&runtime);
    ASSERT_OK(yoke_start(
        &(yoke_options){scheduler, .gpus = testing_gpu ? 1 : YOKE_NONE, .verify = true}, &runtime));
    ASSERT_OK(yoke_domain_create(runtime, &spec, &domain));
    ASSERT_OK(yoke_array_create(domain, sizeof(double), &a));
    ASSERT_OK(yoke_array_create(domain, sizeof(double), &b));
    ASSERT_OK(yoke_submit(&(yoke_task){&ramp, {a}, &(struct place){0}}));
}

static int stop(void **state)
{
    (void)state;
    yoke_stop(&runtime);
    return 0;
}

static void check_sound_kernels(const char *scheduler, int64_t count)
{
    start(scheduler, (yoke_domain_spec){.count = count, .halo = 1, .periodic = true});
    const yoke_task step = {&blur, {a, b}, nullptr};
    ASSERT_OK(yoke_repeat(&(yoke_loop){&step, 1, .swaps = {{a, b}}, .iterations = 3}, nullptr));
    yoke_task task = {&survey, {a}, nullptr};
    for (int s = 1; s <= 3; s++)
        ASSERT_OK(yoke_scalar_create(runtime, s == 1 ? 3 : 1, &task.arrays[s]));
    ASSERT_OK(yoke_submit(&task));
    double sums[3];
    ASSERT_OK(yoke_array_read(task.arrays[1], 0, 1, sums));
    ASSERT_NEAR(sums[0], (double)count * (double)(count - 1) / 2, 1e-12 * sums[0]);
    assert_true(sums[1] == 0 && sums[2] == (double)count);

    ASSERT_OK(yoke_submit(&(yoke_task){&ramp, {a}, &(struct place){count}}));
    ASSERT_OK(yoke_submit(&task));
    double extremes[2];
    ASSERT_OK(yoke_array_read(task.arrays[2], 0, 1, &extremes[0]));
    ASSERT_OK(yoke_array_read(task.arrays[3], 0, 1, &extremes[1]));
    assert_true(extremes[0] == -1 && extremes[1] == (double)-count);
    yoke_run_info info;
    ASSERT_OK(yoke_describe(runtime, &info));
    assert_int_equal(info.verified, 3);
}

TEST(sound_kernels_pass_and_their_results_are_untouched)
{
    check_sound_kernels("adaptive", 1);
    check_sound_kernels("static", 3);
    check_sound_kernels("dynamic", ITEMS);
    check_sound_kernels("dmdas", ITEMS);
    check_sound_kernels(testing_gpu ? "gpu" : "cpu", 300007);
}

TEST(scratch_has_a_place_for_each_item)
{
    start(testing_gpu ? "gpu" : "cpu", (yoke_domain_spec){.count = ITEMS});
    ASSERT_OK(yoke_submit(&(yoke_task){&squares_by_scratch, {a, b}, nullptr}));
    static double squares[ITEMS];
    ASSERT_OK(yoke_array_read(a, 0, ITEMS, squares));
    for (int i = 0; i < ITEMS; i++)
        ASSERT_NEAR(squares[i], i * i, 0);
}

TEST(a_nan_on_any_rank_wins_a_combination)
{
    ASSERT_OK(yoke_join());
    for (int rank = 0; rank < yoke_ranks(); rank++)
        for (yoke_access reduction = YOKE_SUM; reduction <= YOKE_MIN; reduction++) {
            double values[] = {rank == yoke_rank() ? NAN : 1, yoke_rank() + 1};
            yoke_combine(values, 2, reduction);
            assert_true(isnan(values[0]));
            const int all = yoke_ranks();
            const int expected[] = {all * (all + 1) / 2, all, 1};
            ASSERT_NEAR(values[1], expected[reduction - YOKE_SUM], 0);
        }
}

TEST(ranks_that_differ_in_verifying_are_refused)
{
    const yoke_options options = {"cpu", .verify = yoke_rank() == 0};
    assert_int_equal(yoke_start(&options, &runtime), yoke_ranks() > 1 ? YOKE_ERR_INPUT : YOKE_OK);
}

TEST(each_mistake_is_named_with_its_array_and_item)
{
    static const struct {
        const yoke_codelet *codelet;
        const char *message;
    } CASES[] = {
        {&forgets_halo,
         "array 1, item 250 depends on items of array 0 beyond those declared; declare YOKE_HALO"},
        {&forgets_halo_in_minimum, "array 1, item 499 depends on items of array 0 beyond"},
        {&outreaches_halo,
         "array 1, item 499 depends on items of array 0 beyond those declared; raise the"},
        {&forgets_update, "array 1, item 0 depends on what array 1 held before"},
        {&skips_an_item, "array 1, item 1000 depends on what array 1 held before"},
        {&writes_its_input, "it writes array 0, item 1000, which it declares that it only reads"},
        {&writes_its_neighbour, "it writes array 1, item -1, but was given items 0 to 499"},
        {&forgets_an_input, "array 0, item 0 depends on array 1, for which it declares no access"},
        {&forgets_an_output, "it writes array 1, for which it declares no access"},
        {&forgets_first,
         "array 1, item 250 is 250 from one call, but 0 when the items are divided"},
        {&forgets_visit, "array 1, item 0 is 500 from one call, but 250 when"},
    };
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        start(testing_gpu ? "gpu" : "cpu", (yoke_domain_spec){.count = ITEMS, .halo = 1});
        const yoke_codelet *codelet = CASES[i].codelet;
        const yoke_task task = {
            codelet, {a, codelet->access[1] ? b : nullptr}, &(struct place){ITEMS - 1}};
        assert_int_equal(yoke_submit(&task), YOKE_ERR_RUN);
        assert_contains(yoke_error(), codelet->name);
        assert_contains(yoke_error(), testing_gpu ? " on gpu0: " : " on cpu0: ");
        assert_contains(yoke_error(), CASES[i].message);
    }
}

TEST(a_loop_is_checked_again_as_its_data_changes)
{
    start("adaptive", (yoke_domain_spec){.count = ITEMS, .halo = 1});
    const yoke_task step = {&goes_wrong_later, {a, b}, nullptr};
    int64_t done = 0;
    assert_int_equal(
        yoke_repeat(&(yoke_loop){&step, 1, .swaps = {{a, b}}, .iterations = 500}, &done),
        YOKE_ERR_RUN);
    assert_contains(yoke_error(), "declare YOKE_HALO");
    assert_int_equal(done, 99);
}

TEST(a_gather_may_read_only_what_is_listed)
{
    static int64_t starts[ITEMS + 1];
    static yoke_stretch stretches[ITEMS];
    for (int listed = 1; listed >= 0; listed--) {
        yoke_domain *domain = nullptr;
        start("static", (yoke_domain_spec){.count = 1});
        for (int64_t i = 0; i < ITEMS; i++) {
            starts[i + 1] = i + 1;
            stretches[i] = (yoke_stretch){8 * (ITEMS - 1 - i), listed || i != 77 ? 8 : 0};
        }
        ASSERT_OK(yoke_domain_create(runtime, &(yoke_domain_spec){.count = ITEMS}, &domain));
        ASSERT_OK(yoke_gathered_create(domain, sizeof(double), starts, stretches, &a));
        ASSERT_OK(yoke_array_create(domain, sizeof(double), &b));
        ASSERT_OK(yoke_submit(&(yoke_task){&ramp, {a}, &(struct place){0}}));
        assert_int_equal(yoke_submit(&(yoke_task){&mirrors, {a, b}, nullptr}),
                         listed ? YOKE_OK : YOKE_ERR_RUN);
    }
    assert_contains(yoke_error(),
                    "array 1, item 77 depends on items of array 0 beyond those declared; list");
}

TEST(a_gpu_that_differs_from_the_cores_is_named)
{
    start("adaptive", (yoke_domain_spec){.count = ITEMS});
    const struct place place = {700};
    const yoke_status status = yoke_submit(&(yoke_task){&differs_on_gpu, {a, b}, &place});
    assert_int_equal(status, testing_gpu ? YOKE_ERR_RUN : YOKE_OK);
    if (testing_gpu)
        assert_contains(yoke_error(), "on gpu0: array 1, item 700 is 700.0007, but 700 on cpu0");

    static yoke_codelet lenient;
    lenient = differs_on_gpu;
    lenient.tolerance = 1e-5;
    ASSERT_OK(yoke_submit(&(yoke_task){&lenient, {a, b}, &place}));
}

static bool differs(const void *x, const void *y, size_t count, size_t size, size_t *item)
{
    struct difference difference = {};
    const bool found = differ(x, y, count * size, size, 0, &difference);
    *item = difference.byte / size;
    return found;
}

TEST(rounding_is_told_from_error_in_doubles_floats_and_integers)
{
    enum { COUNT = 64 };
    uint64_t seed = 5;
    for (int round = 0; round < 500; round++) {
        double wide[2][COUNT];
        float narrow[2][COUNT];
        int64_t whole[2][COUNT];
        const double scale = pow(10, (double)random_between(&seed, -20, 20));
        for (int i = 0; i < COUNT; i++) {
            wide[0][i] = scale * (1 + random_fraction(&seed));
            wide[1][i] = wide[0][i] * (1 + 1e-13 * random_fraction(&seed));
            narrow[0][i] = (float)wide[0][i];
            narrow[1][i] = (float)(wide[0][i] * (1 + 1e-6 * random_fraction(&seed)));
            whole[0][i] = whole[1][i] = random_between(&seed, 0, 1000000);
        }
        wide[0][0] = 0; /* as if by cancellation */
        wide[1][0] = 1e-15 * scale;
        size_t item = 0;
        assert_false(differs(wide[0], wide[1], COUNT, sizeof(double), &item));
        assert_false(differs(narrow[0], narrow[1], COUNT / 2, 2 * sizeof(float), &item));

        const size_t wrong = (size_t)random_between(&seed, 1, COUNT - 1);
        wide[1][wrong] *= 1.001;
        narrow[1][wrong] = round % 2 ? NAN : narrow[1][wrong] * 1.01F;
        whole[1][wrong]++;
        assert_true(differs(wide[0], wide[1], COUNT, sizeof(double), &item) && item == wrong);
        assert_true(differs(narrow[0], narrow[1], COUNT, sizeof(float), &item) && item == wrong);
        assert_true(differs(whole[0], whole[1], COUNT, sizeof(int64_t), &item) && item == wrong);
    }
}

TEST_MAIN(cmocka_unit_test_teardown(sound_kernels_pass_and_their_results_are_untouched, stop),
          cmocka_unit_test_teardown(scratch_has_a_place_for_each_item, stop),
          cmocka_unit_test(a_nan_on_any_rank_wins_a_combination),
          cmocka_unit_test_teardown(ranks_that_differ_in_verifying_are_refused, stop),
          cmocka_unit_test_teardown(each_mistake_is_named_with_its_array_and_item, stop),
          cmocka_unit_test_teardown(a_loop_is_checked_again_as_its_data_changes, stop),
          cmocka_unit_test_teardown(a_gather_may_read_only_what_is_listed, stop),
          cmocka_unit_test_teardown(a_gpu_that_differs_from_the_cores_is_named, stop),
          cmocka_unit_test(rounding_is_told_from_error_in_doubles_floats_and_integers))
