/* What a machine may do to a run. Each ends in the right answer or in one clear line, and in time.
 */
#include "apps/phylo/example.h"
#include "tests/support/command.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#define SMALL "stencil --size 9 --steps 3"
#define ENDLESS "stencil --size 32 --steps 1e12 --sched static --gpus 0"

/* Twice the identity, so that the solution's norm is 150. */
#define WRITE_MATRIX                                                                               \
    "(echo '%%%%MatrixMarket matrix coordinate real general'; echo 90000 90000 90000; "            \
    "seq 90000 | sed 's/.*/& & 2/') >a.mtx"

static int begin(void **)
{
    command_wrap("");
    return shell("rm -rf ./*");
}

TEST(a_killed_rank_ends_all_and_the_checkpoint_serves)
{
    const char *job = ENDLESS " --checkpoint c.h5 --checkpoint-every 0.05";
    assert_int_equal(shell("$MPIRUN -n 1 $YOKE %s : -n 1 sh -c \"echo \\$\\$ >pid; exec $YOKE %s\" "
                           "& " AWAIT("c.h5") "kill -KILL $(cat pid); wait $!",
                           job, job),
                     128 + SIGKILL);
    assert_contains(read_file("err"), "rank 1");
    assert_int_equal(shell("$YOKE stencil --size 32 --steps 0 --checkpoint c.h5 --resume"), 2);
    assert_one_line("c.h5 is at step");
}

TEST(every_writer_reports_a_full_disk)
{
    static const char *const CASES[][2] = {
        {SMALL " --output", "f.vti"},
        {SMALL " --output", "f.png"},
        {SMALL " --report", "f.json"},
        {SMALL " --trace", "f.json"},
        {"nbody --bodies 5 --output", "f.pvd"},
        {"lj --atoms 32 --cutoff 1.5 --steps 1 --output", "f.data"},
        {"vorticity --size 5 --steps 1 --output", "f.csv"},
        {"cardiac --steps 1 --output", "f.csv"},
        {"cg a.mtx --output", "f.mtx"},
        {"report $TESTS/stored/report-1.json --output", "f.html"}};
    write_file("a.mtx", "%%MatrixMarket matrix array real general\n1 1\n2\n");
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        assert_int_equal(shell("ln -sf /dev/full %s; $YOKE %s %s --quiet", CASES[i][1], CASES[i][0],
                               CASES[i][1]),
                         1);
        assert_one_line(CASES[i][1]);
        assert_one_line("No space left on device");
    }
    assert_int_equal(shell("$YOKE " SMALL " >/dev/full"), 1);
    assert_one_line("cannot write to standard output");

    write_file("d.fa", EXAMPLE_ALIGNMENT);
    write_file("s.nex", "#NEXUS begin mrbayes; execute d.fa; log start file=/dev/full; mcmc;");
    assert_int_equal(shell("$YOKE mc3 s.nex --ngen 10 --quiet"), 1);
    assert_one_line("cannot write all of /dev/full");
    assert_int_equal(shell("ln -s /dev/full m.run2.t; $YOKE mc3 d.fa --output m --quiet"), 1);
    assert_one_line("cannot write m.run2.t: No space left on device");
}

TEST(a_full_disk_under_a_new_cache_spoils_no_later_run)
{
    /* The limit would hold for the file of errors too. */
    const int status = shell("{ (ulimit -f 0; XDG_CACHE_HOME=$PWD/new timeout 60 $YOKE " SMALL
                             " --quiet); echo $? >status; } 2>&1 | cat >&2; exit $(cat status)");
    assert_in_range(status, 0, 1);
    if (status == 1)
        assert_one_line("");
    command_wrap("env XDG_CACHE_HOME=$PWD/new");
    ASSERT_NEAR(result_of(run_app(SMALL), "max_error"), 0, 1e-14);
}

TEST(answers_hold_on_one_core_and_under_other_runtimes_settings)
{
    static const char *const WRAPPERS[] = {
        "taskset -c $(taskset -pc $$ | grep -o '[0-9]*$')",
        "env OMP_PROC_BIND=true OMP_PLACES=cores OMP_NUM_THREADS=7 STARPU_SCHED=nonesuch",
        "env OMP_PROC_BIND=primary OMP_THREAD_LIMIT=1 STARPU_SCHED=lws STARPU_NCPU=0"};
    const char *sampler = "mc3 --seed 1 --ngen 200 --output m --overwrite";
    const double lnl = result_of(run_app("%s", sampler), "mean_lnl");
    assert_int_equal(shell(WRITE_MATRIX), 0);
    for (int w = 0; w < COUNT_OF(WRAPPERS); w++) {
        command_wrap(WRAPPERS[w]);
        const json_t *report = run_app("stencil --size 40 --steps 9");
        ASSERT_NEAR(result_of(report, "max_error"), 0, 1e-14);
        assert_string_equal(json_string_value(json_object_get(report, "scheduler")), "adaptive");
        ASSERT_NEAR(result_of(run_app("cg a.mtx --sched dmdar"), "solution_norm"), 150, 1e-9);
        ASSERT_NEAR(result_of(run_app("%s --cpu-teams 2 --divide chains", sampler), "mean_lnl"),
                    lnl, 1e-6);
    }
}

/* Returns the status. The last shell line has left report.json, or said what it lacked. */
static int right_or_short_of_memory(int status, const char *key, double expected)
{
    print_message("status %d %s\n", status, read_file("err"));
    assert_in_range(status, 0, 2);
    if (status != 0) {
        assert_one_line(strstr(read_file("err"), "GiB") ? "GiB" : "memory");
        return status;
    }
    json_t *report = json_load_file("report.json", 0, nullptr);
    ASSERT_NEAR(result_of(report, key), expected, 1e-12 * (1 + expected));
    json_decref(report);
    return status;
}

/* The arrays take 2 GiB. */
static int run_in(int mebibytes, const char *options)
{
    print_message("%d MiB free, with '%s': ", mebibytes, options);
    return right_or_short_of_memory(
        shell("rm -f report.json; $TESTS/hog %d timeout -k 5 90 $YOKE stencil --size 512 --steps 3 "
              "--quiet --report report.json %s",
              mebibytes, options),
        "max_error", 0);
}

TEST(gpu_memory_is_taken_before_the_run)
{
    if (!testing_gpu)
        skip();
    assert_int_equal(run_in(0, "--sched cpu"), 0);
    assert_int_equal(run_in(2048, ""), 0);
    /* Too little for a CUDA context, for Yoke's own needs, and for the job. */
    static const int LEFT[] = {0, 700, 1400};
    for (int i = 0; i < COUNT_OF(LEFT); i++) {
        run_in(LEFT[i], "");
        run_in(LEFT[i], "--sched gpu");
        run_in(LEFT[i], "--sched dmdar");
    }
}

/* cg opens its file once it has seen what is free, and makes its arrays once it has read it. */
TEST(gpu_memory_is_taken_after_the_start)
{
    static const char *const OPTIONS[] = {"", "--sched gpu", "--sched dmdar"};
    if (!testing_gpu)
        skip();
    assert_int_equal(shell(WRITE_MATRIX "; mkfifo pipe"), 0);
    for (int i = 0; i < COUNT_OF(OPTIONS); i++) {
        print_message("with '%s': ", OPTIONS[i]);
        const int status = shell(
            "rm -f report.json held status; "
            "(timeout -k 5 25 $YOKE cg pipe --quiet --report report.json %s; echo $? >status; "
            ": <>pipe) & exec 3>pipe; "
            "$TESTS/hog 0 sh -c 'touch held; " AWAIT("status") "' 3>&- & " //
            AWAIT("held") "cat a.mtx >&3; exec 3>&-; wait; exit $(cat status)",
            OPTIONS[i]);
        right_or_short_of_memory(status, "solution_norm", 150);
        assert_non_null(read_file("held"));
    }
}

#define CASE(name) cmocka_unit_test_setup(name, begin)

TEST_MAIN(CASE(a_killed_rank_ends_all_and_the_checkpoint_serves),
          CASE(every_writer_reports_a_full_disk),
          CASE(a_full_disk_under_a_new_cache_spoils_no_later_run),
          CASE(answers_hold_on_one_core_and_under_other_runtimes_settings),
          CASE(gpu_memory_is_taken_before_the_run), CASE(gpu_memory_is_taken_after_the_start))
