/* yoke stencil against the exact decay. */
#include "tests/support/command.h"

#include <stdio.h>
#include <stdlib.h>

static void assert_exact(const char *size, int steps, const char *options, double tolerance)
{
    const json_t *report = run_app("stencil --size %s --steps %d %s", size, steps, options);
    if (!(result_of(report, "max_error") <= tolerance))
        FAIL("%s with %s: the error is %g", size, options, result_of(report, "max_error"));
}

TEST(every_scheduler_gives_the_exact_answer)
{
    for (int s = 0; every_scheduler(s); s++)
        assert_exact(s % 2 ? "13x7x31" : "33x17x791", 25, every_scheduler(s), 1e-14);
}

TEST(odd_shapes_and_fewer_planes_than_devices)
{
    static const char *const SIZES[] = {"1x1x1", "67x3x2", "1x131x3", "257x101x5"};
    for (int s = 0; main_setup(s); s++)
        for (int i = 0; i < COUNT_OF(SIZES); i++)
            assert_exact(SIZES[i], 7 + i, main_setup(s), 1e-14);
}

static bool a_gpu_has_slow_doubles(void)
{
    if (!testing_gpu)
        return false;
    yoke_runtime *runtime = nullptr;
    yoke_run_info info;
    assert_int_equal(yoke_start(&(yoke_options){.scheduler = "gpu"}, &runtime), YOKE_OK);
    assert_int_equal(yoke_describe(runtime, &info), YOKE_OK);
    bool slow = false;
    for (int d = 0; d < info.device_count; d++)
        slow |= info.devices[d].slow_doubles;
    yoke_stop(&runtime);
    return slow;
}

/* Several tiles of each kind of device, walls just inside a tile's margin, and steps left over. */
TEST(strides_at_odd_shapes_give_the_exact_answer)
{
    static const char *const SIZES[] = {"32x16x16", "57x25x17", "113x49x19", "531x59x70"};
    for (int s = 0; main_setup(s); s++)
        for (int i = 0; i < COUNT_OF(SIZES); i++)
            assert_exact(SIZES[i], 8 + i, main_setup(s), 1e-14);
    const json_t *report = run_app("stencil --size 41x17x50 --steps 6 %s --tiles 3", main_setup(3));
    ASSERT_NEAR(result_of(report, "max_error"), 0, 1e-14);
    const json_t *strides =
        json_object_get(json_object_get(report, "codelets"), "heat_stride_double");
    assert_int_equal(strides == nullptr, a_gpu_has_slow_doubles());
    report =
        run_app("stencil --size 41x17x50 --steps 6 --precision single %s --tiles 3", main_setup(3));
    ASSERT_NEAR(result_of(report, "max_error"), 0, 1e-6);
    assert_non_null(json_object_get(json_object_get(report, "codelets"), "heat_stride_single"));
    assert_exact("67x17x21", 9, testing_gpu ? "--verify" : "--verify --gpus 0", 1e-14);
    uint64_t seed = 1;
    for (int i = 0; i < 8; i++) {
        char size[32];
        snprintf(size, sizeof size, "%dx%dx%d", (int)random_between(&seed, 32, 600),
                 (int)random_between(&seed, 16, 200), (int)random_between(&seed, 16, 60));
        assert_exact(size, 9, main_setup(i % 2), 1e-14);
    }
}

TEST(single_precision_is_single)
{
    for (int s = 0; s < 2; s++) {
        const json_t *report =
            run_app("stencil --size 131x27x23 --steps 41 --precision single %s", main_setup(s));
        ASSERT_NEAR(log10(result_of(report, "max_error")), -6.5, 1);
    }
}

TEST(grids_beyond_the_caches_and_the_launch_limits)
{
    assert_exact("1021x997x17", 5, main_setup(0), 1e-14);
    assert_exact("1021x997x23", 6, main_setup(1), 1e-14);
    assert_exact("4099x1013x2", 3, main_setup(0), 1e-14);
    assert_exact("2x1x600011", 3, main_setup(0), 1e-14);
}

TEST(each_instruction_set_gives_the_exact_answer)
{
    static const char *const LEVELS[] = {"plain", "avx2", "avx512"};
    for (int i = 0; i < COUNT_OF(LEVELS); i++) {
        setenv("YOKE_SIMD", LEVELS[i], 1);
        assert_exact("521x17x19", 11, main_setup(1), 1e-14);
        assert_exact("1041x17x19", 11, "--sched cpu --precision single", 1e-6);
    }
    unsetenv("YOKE_SIMD");
}

/* Two cells at 1 +- cos(pi/4) exchange an eighth of their difference in each step. */
TEST(the_exact_answer_is_the_one_worked_by_hand)
{
    const json_t *report = run_app("stencil --size 1x1x2 --steps 3 %s", main_setup(0));
    ASSERT_NEAR(result_of(report, "exact_peak"), 1 + sqrt(0.5) * pow(0.75, 3), 1e-15);
    ASSERT_NEAR(result_of(report, "max_error"), 0, 1e-15);
}

TEST(the_answer_survives_moving_cuts)
{
    const json_t *report =
        run_app("stencil --size 101x97x1201 --steps 160 %s",
                testing_gpu ? "--slow gpu0=300@10" : "--gpus 0 --cpu-teams 2 --slow cpu0=4@10");
    ASSERT_NEAR(result_of(report, "max_error"), 0, 1e-14);
    assert_true(json_integer_value(json_object_get(report, "moves")) > 0);
}

TEST_MAIN(cmocka_unit_test(every_scheduler_gives_the_exact_answer),
          cmocka_unit_test(odd_shapes_and_fewer_planes_than_devices),
          cmocka_unit_test(strides_at_odd_shapes_give_the_exact_answer),
          cmocka_unit_test(single_precision_is_single),
          cmocka_unit_test(grids_beyond_the_caches_and_the_launch_limits),
          cmocka_unit_test(each_instruction_set_gives_the_exact_answer),
          cmocka_unit_test(the_exact_answer_is_the_one_worked_by_hand),
          cmocka_unit_test(the_answer_survives_moving_cuts))
