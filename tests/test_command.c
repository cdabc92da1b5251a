/* The command's refusals, output and exit statuses. */
#include "tests/support/command.h"

#include <string.h>

#define SMALL "stencil --size 9 --steps 3"
#define ENDLESS "stencil --size 32 --steps 1e12 --sched cpu"

TEST(bad_usage_gets_one_line_and_status_2)
{
    static const char *const CASES[][2] = {
        {"", "no command"},
        {"stencl", "unknown command 'stencl'"},
        {"stencil --sched fastest", "unknown scheduler 'fastest'"},
        {"stencil --gpus 60", "60 GPUs requested but"},
        {"stencil --cpus 60000", "60000 cores requested"},
        {"stencil --gpus 0 --cpus 0", "no device"},
        {"stencil --sched cpu --gpus 1", "uses no GPU"},
        {"stencil --size 100000", "choose a smaller size"},
        {"stencil --size 20000 --sched lws", "choose a smaller size"},
        {"stencil --size 262144x262144x2000000000", "cannot fit"},
        {"stencil --size 8x8", "--size takes"},
        {"stencil --size 0", "--size takes"},
        {"stencil --steps -1", "--steps takes a whole number"},
        {"stencil --steps", "'--steps' is not an option, or its value is missing"},
        {"stencil --colour red", "'--colour' is not an option"},
        {"stencil file.csv", "unexpected argument 'file.csv'"},
        {"stencil --precision mixed", "double or single"},
        {"stencil --tiles 4", "--tiles is for"},
        {"stencil --sched adaptive --split cpu0=1", "--split is for"},
        {"stencil --split cpu0=0.5", "add up to 0.5"},
        {"stencil --split cpu0=0.5,gpu9=0.5", "no device 'gpu9'"},
        {"stencil --slow cpu0", "is not DEVICE=FACTOR"},
        {"stencil --slow cpu0=0.5", "one factor, from 1"},
        {"stencil --gpu-memory lots", "--gpu-memory takes"},
        {"stencil --report no/such/folder.json", "cannot write no/such/folder.json"},
        {"stencil --output field.csv", "ends in .vti or .png"},
        {"stencil --output a.png --output b.png", "one .png file"},
        {"stencil --trace a.json --report ./a.json", "--report would replace a.json"},
        {"stencil --resume", "--resume needs --checkpoint"},
        {"stencil --checkpoint-every 5", "--checkpoint-every needs --checkpoint"},
        {"stencil --checkpoint /dev/null", "needs a regular file"},
        {"nbody missing.csv", "cannot read missing.csv"},
        {"nbody --bodies 1e12", "--bodies takes"},
        {"nbody --dt 0", "--dt cannot be 0"},
        {"nbody --softening -1", "at least 0"},
    };
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        assert_int_equal(shell("$YOKE %s", CASES[i][0]), 2);
        assert_one_line(CASES[i][1]);
    }
}

TEST(nothing_runs_on_other_devices_than_those_asked_for)
{
    assert_int_equal(shell("CUDA_VISIBLE_DEVICES= $YOKE " SMALL " --sched gpu"), 2);
    assert_one_line("1 GPU requested but 0 found");

    assert_int_equal(shell("STARPU_SCHED=lws STARPU_NCPU=7 STARPU_NCUDA=0 OMP_NUM_THREADS=1 "
                           "OMP_PROC_BIND=true $YOKE devices | cut -c1-20 >set && "
                           "$YOKE devices | cut -c1-20 | cmp - set"),
                     0);
    assert_int_equal(shell("taskset -c $(taskset -pc $$ | grep -o '[0-9]*$') $YOKE " SMALL), 0);
    assert_contains(read_file("out"), "1 core\n");
}

TEST(an_old_driver_gets_one_line_with_the_remedy)
{
    const char *old = "LD_LIBRARY_PATH=$TESTS/old-driver:$LD_LIBRARY_PATH $YOKE " SMALL " --quiet";
    if (!WITH_CUDA)
        skip();
    assert_int_equal(shell("%s", old), 0);
    assert_one_line("supports CUDA 11.4 but");
    assert_int_equal(shell("%s --gpus 1", old), 2);
    assert_one_line("update the driver");
}

TEST(the_report_and_the_table_show_the_split)
{
    const char *devices = testing_gpu ? "--split cpu0=0.25,gpu0=0.75"
                                      : "--gpus 0 --cpu-teams 2 --split cpu0=0.25,cpu1=0.75";
    const json_t *report = run_app("stencil --size 16x16x40 --steps 10 --slow cpu0=2 %s", devices);
    int format = 0;
    const char *names[5];
    double seconds[3];
    double rate = 0;
    assert_int_equal(json_unpack((json_t *)report, "{si ss ss s{sF sF sF} s{sF ss} s[{ss}{ss}]}",
                                 "format", &format, "app", &names[0], "scheduler", &names[1],
                                 "seconds", "setup", &seconds[0], "compute", &seconds[1], "total",
                                 &seconds[2], "rate", "value", &rate, "unit", &names[2], "devices",
                                 "name", &names[3], "kind", &names[4]),
                     0);
    assert_int_equal(format, 1);
    const char *expected[] = {"stencil", "static", "updates/s", "cpu0",
                              testing_gpu ? "gpu" : "cpu"};
    for (int i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(names[i], expected[i]);
    assert_true(seconds[0] > 0 && seconds[0] + seconds[1] <= seconds[2]);
    ASSERT_NEAR(rate * seconds[1], 16 * 16 * 40 * 10, 1e-6);
    ASSERT_NEAR(device_value(report, 0, "work_share"), 0.25, 1e-12);
    ASSERT_NEAR(device_value(report, 0, "slowdown"), 2, 0);
    assert_true(device_value(report, 1, "bytes_in") >= 10 * 16 * 16 * 8);
    assert_true(device_value(report, 1, "busy_seconds") > 0);

    assert_int_equal(shell("$YOKE stencil --size 16x16x40 --slow cpu0=2 %s", devices), 0);
    assert_string_equal(read_file("err"), "");
    assert_contains(read_file("out"), "cpu0      25.0%    25.0%");
    assert_contains(read_file("out"), "slowed 2x");
}

TEST(two_runs_start_together_on_a_new_machine)
{
    assert_int_equal(shell("export XDG_CACHE_HOME=$PWD/new; $YOKE " SMALL " --sched dmdar & "
                           "$YOKE " SMALL " && wait $!"),
                     0);
    assert_string_equal(read_file("err"), "");
}

TEST(a_home_that_cannot_be_written_costs_nothing)
{
    assert_int_equal(shell("mkdir temp; unset XDG_CACHE_HOME; HOME=/dev/null TMPDIR=$PWD/temp "
                           "$YOKE " SMALL " && rmdir temp"),
                     0);
    assert_string_equal(read_file("err"), "");
}

TEST(signals_end_a_run_with_their_status)
{
    assert_int_equal(shell("timeout --preserve-status -s INT 1 $YOKE " ENDLESS), 130);
    assert_int_equal(shell("timeout --preserve-status -s TERM 1 $YOKE " ENDLESS), 143);
}

TEST(a_terminal_sees_progress_and_a_pipe_does_not)
{
    shell("script -qec \"timeout --foreground 3 $YOKE " ENDLESS "\" /dev/null </dev/null");
    assert_contains(read_file("out"), " of 1000000000000 (0%), ");
    shell("timeout 1 $YOKE " ENDLESS);
    assert_string_equal(read_file("err"), "");
}

TEST(a_run_that_goes_wrong_gets_one_line_and_status_1)
{
    write_file("in.csv", "m,x,y,z,vx,vy,vz\n1,0,0,0,1e300,0,0\n");
    assert_int_equal(shell("$YOKE nbody in.csv --dt 1e8 --output end.csv"), 1);
    assert_one_line("body 1 has left the range of numbers");
    assert_null(read_file("end.csv"));
#ifndef __SANITIZE_ADDRESS__ /* That build leaves aborts to the sanitizer. */
    assert_int_equal(shell("timeout --preserve-status -s ABRT 1 $YOKE " ENDLESS), 1);
    assert_one_line("the run failed");
    if (testing_gpu) {
        assert_int_equal(shell("timeout 60 $TESTS/faulty"), 1);
        assert_one_line("illegal memory access");
    }
#endif
}

/* Starting CUDA opens the driver's device files. */
TEST(the_cpu_scheduler_never_starts_cuda)
{
    const char *look = "& sleep 2; ls -l /proc/$!/fd >files; kill $!; grep -q /dev/nvidia files";
    if (!testing_gpu)
        skip();
    assert_int_equal(shell("$YOKE " ENDLESS " %s", look), 1);
    assert_int_equal(shell("$YOKE " ENDLESS " --sched adaptive %s", look), 0);
}

TEST_MAIN(cmocka_unit_test(bad_usage_gets_one_line_and_status_2),
          cmocka_unit_test(nothing_runs_on_other_devices_than_those_asked_for),
          cmocka_unit_test(an_old_driver_gets_one_line_with_the_remedy),
          cmocka_unit_test(the_report_and_the_table_show_the_split),
          cmocka_unit_test(two_runs_start_together_on_a_new_machine),
          cmocka_unit_test(a_home_that_cannot_be_written_costs_nothing),
          cmocka_unit_test(signals_end_a_run_with_their_status),
          cmocka_unit_test(a_terminal_sees_progress_and_a_pipe_does_not),
          cmocka_unit_test(a_run_that_goes_wrong_gets_one_line_and_status_1),
          cmocka_unit_test(the_cpu_scheduler_never_starts_cuda))
