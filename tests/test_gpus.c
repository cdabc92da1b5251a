/* Several GPUs, as logical_gpus.c makes them from one card, and GPUs that are short of memory. */
#include "tests/support/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STENCIL "stencil --size 101x97x401 --steps 30"
#define NBODY "nbody --bodies 5003 --steps 4"

static void use_logical_gpus(const char *memories)
{
    char launcher[256];
    snprintf(launcher, sizeof launcher, "env LD_PRELOAD=$TESTS/liblogical_gpus.so LOGICAL_GPUS=%s",
             memories);
    command_wrap(launcher);
}

static int use_real_gpus(void **state)
{
    (void)state;
    command_wrap("");
    return 0;
}

static const json_t *exact(const json_t *report)
{
    ASSERT_NEAR(result_of(report, "max_error"), 0, 1e-14);
    return report;
}

TEST(both_apps_match_one_device_on_two_and_four_gpus)
{
    static const char *const SETUPS[][2] = {
        {"4096,4096", "--split cpu0=0.2,gpu0=0.3,gpu1=0.5"},
        {"4096,4096", "--sched gpu"},
        {"4096,4096", "--sched dmdar"},
        {"4096,4096,4096,4096", "--split cpu0=0.1,gpu0=0.2,gpu1=0.3,gpu2=0.1,gpu3=0.3"},
        {"4096,4096,4096,4096", "--slow gpu2=20@3"},
        {"4096,4096,4096,4096", "--sched dynamic"}};
    const double energy = result_of(run_app(NBODY " --sched cpu"), "energy_final");
    for (int s = 0; s < COUNT_OF(SETUPS); s++) {
        use_logical_gpus(SETUPS[s][0]);
        const json_t *report = exact(run_app(STENCIL " %s", SETUPS[s][1]));
        assert_true(device_value(report, 1, "work_share") > 0);
        ASSERT_NEAR(result_of(run_app(NBODY " %s", SETUPS[s][1]), "energy_final"), energy, 1e-13);
    }
}

TEST(faces_go_from_gpu_to_gpu)
{
    use_logical_gpus("4096,4096");
    const json_t *report = exact(run_app(STENCIL " --split gpu0=0.5,gpu1=0.5"));
    assert_true(device_value(report, 2, "bytes_in") > 28 * 101 * 97 * 8);
    assert_true(device_value(report, 0, "bytes_in") < 101 * 97 * 8);
}

TEST(a_slower_gpu_gets_less)
{
    use_logical_gpus("4096,4096");
    const json_t *report =
        exact(run_app("stencil --size 400 --steps 200 --sched gpu --slow gpu0=8"));
    assert_true(device_value(report, 0, "final_share") < 0.3);
}

/* The runtime keeps 384 MiB back, which leaves the second GPU 64 MiB for arrays of 1 GiB. */
TEST(the_cap_is_what_is_free)
{
    use_logical_gpus("4096,448");
    const json_t *report =
        exact(run_app("stencil --size 512x512x256 --steps 5 --sched static --cpus 0"));
    assert_true(device_value(report, 1, "work_share") > 0);
    assert_true(device_value(report, 1, "final_share") <= 1.0 / 16);
}

TEST(gpus_that_are_all_full_survive_moves)
{
    use_logical_gpus("448,448,448");
    const json_t *report = exact(run_app("stencil --size 256 --steps 60 --slow gpu0=200@5"));
    assert_true(json_integer_value(json_object_get(report, "moves")) > 0);
    exact(run_app("stencil --size 256 --steps 20 --sched gpu --slow gpu0=9@5"));
}

TEST(ranks_tell_gpus_apart_whatever_they_number_them)
{
    /* The first rank sees cards 1 and 2, and the second 0 and 1. */
    const char *yoke = "-n 1 env LD_PRELOAD=$TESTS/liblogical_gpus.so LOGICAL_GPUS=4096,4096";
    assert_int_equal(shell("$MPIRUN %s LOGICAL_GPUS_FIRST=1 $YOKE devices : %s $YOKE devices | "
                           "grep -o 'card.*' | sort",
                           yoke, yoke),
                     0);
    assert_string_equal(read_file("out"), "card 0, rank 1\ncard 1, rank 0\ncard 2, rank 0\n");
    use_logical_gpus("4096,4096,4096,4096");
    exact(run_ranks(2, STENCIL " --split cpu0=0.1,gpu0=0.2,gpu1=0.2,gpu2=0.2,gpu3=0.3"));
}

/* The arrays take 256 MiB. */
TEST(the_cores_take_what_a_gpu_cannot_hold_in_a_short_run)
{
    const json_t *report = exact(run_app("stencil --size 256 --steps 8 --gpu-memory 128M"));
    ASSERT_NEAR(device_value(report, 1, "final_share"), 0.4, 0.1);
    ASSERT_NEAR(device_value(report, 1, "bytes_spilled"), 0, 0);
    exact(run_app("stencil --size 256 --steps 3 --gpu-memory 64M --sched dmdar"));
}

TEST(a_gpu_streams_what_it_cannot_hold_in_a_long_run)
{
    static const char *const SETUPS[] = {"--steps 3001 --slow cpu0=3", "--steps 101 --sched gpu",
                                         "--steps 5 --split cpu0=0.1,gpu0=0.9"};
    for (int s = 0; s < COUNT_OF(SETUPS); s++) {
        const json_t *report =
            run_app("stencil --size 255x257x259 --gpu-memory 128M %s", SETUPS[s]);
        ASSERT_NEAR(result_of(report, "max_error"), 0, 1e-13);
        assert_true(device_value(report, s != 1, "bytes_spilled") > 100 << 20);
    }
}

TEST(a_streaming_gpu_takes_strides_unless_its_doubles_are_slow)
{
    for (int slow = 0; slow < 2; slow++) {
        use_logical_gpus(slow ? "4096 LOGICAL_GPUS_DOUBLE_COST=64" : "4096");
        const json_t *report =
            exact(run_app("stencil --size 127x129x1033 --steps 103 --gpu-memory 128M --sched gpu"));
        assert_true(device_value(report, 0, "bytes_spilled") > 100 << 20);
        const json_t *codelets = json_object_get(report, "codelets");
        assert_int_equal(json_object_get(codelets, "heat_stride_double") == nullptr, slow);
    }
}

TEST(a_gpu_streams_bodies)
{
    const char *job = "nbody --bodies 150001 --steps 1";
    const double energy = result_of(run_app("%s --sched gpu", job), "energy_final");
    const json_t *report = run_app("%s --gpu-memory 4M", job);
    ASSERT_NEAR(result_of(report, "energy_final"), energy, 1e-12);
    assert_true(device_value(report, 1, "work_share") > 0.8);
    assert_true(device_value(report, 1, "bytes_spilled") > 0);
}

#define CASE(name) cmocka_unit_test_teardown(name, use_real_gpus)

TEST_MAIN(CASE(both_apps_match_one_device_on_two_and_four_gpus), CASE(faces_go_from_gpu_to_gpu),
          CASE(a_slower_gpu_gets_less), CASE(the_cap_is_what_is_free),
          CASE(gpus_that_are_all_full_survive_moves),
          CASE(ranks_tell_gpus_apart_whatever_they_number_them),
          CASE(the_cores_take_what_a_gpu_cannot_hold_in_a_short_run),
          CASE(a_gpu_streams_what_it_cannot_hold_in_a_long_run),
          CASE(a_streaming_gpu_takes_strides_unless_its_doubles_are_slow),
          CASE(a_gpu_streams_bodies))
