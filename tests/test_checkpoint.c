/* Saving a run, and going on from it. */
#include "tests/support/command.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define STENCIL "stencil --size 37x11x53"
#define NBODY "nbody --bodies 301"
#define ENDLESS STENCIL " --steps 1e12 --checkpoint c.h5 --resume --quiet"

static int64_t first_step(const json_t *report)
{
    return json_integer_value(json_object_get(report, "first_step"));
}

static int clean(void **state)
{
    (void)state;
    return shell("rm -f c.h5");
}

/* On the cores every cell has the same bits under any split. */
TEST(the_stencil_goes_on_under_any_devices_and_ranks)
{
    int steps = 3;
    run_app(STENCIL " --steps %d --checkpoint c.h5 --sched cpu", steps);
    for (int s = 0; main_setup(s); s++, steps += 7)
        assert_int_equal(first_step(run_app(STENCIL " --steps %d --checkpoint c.h5 --resume %s",
                                            steps + 7, main_setup(s))),
                         steps);
    for (int ranks = 3; ranks >= 2; ranks--, steps += 5) {
        const json_t *report = run_ranks(
            ranks, STENCIL " --steps %d --checkpoint c.h5 --resume --sched static --output b.vti",
            steps + 5);
        assert_int_equal(first_step(report), steps);
        ASSERT_NEAR(result_of(report, "max_error"), 0, 1e-14);
    }
    run_app(STENCIL " --steps %d --output a.vti --sched cpu", steps);
    assert_true(testing_gpu || shell("cmp a.vti b.vti") == 0);
}

TEST(nbody_goes_on_in_every_precision)
{
    static const char *const PRECISIONS[] = {"double", "mixed", "single"};
    static double whole[301 * 7];
    static double resumed[301 * 7];
    for (int p = 0; p < COUNT_OF(PRECISIONS); p++) {
        char job[128];
        snprintf(job, sizeof job, NBODY " --precision %s", PRECISIONS[p]);
        const double energy =
            result_of(run_app("%s --steps 9 --output a.csv", job), "energy_initial");
        clean(nullptr);
        run_ranks(2, "%s --steps 4 --checkpoint c.h5 --sched static", job);
        run_ranks(3, "%s --steps 6 --checkpoint c.h5 --resume --sched static", job);
        const json_t *report =
            run_app("%s --steps 9 --checkpoint c.h5 --resume --output b.csv", job);
        const double tolerance = p ? 1e-5 : 1e-13;
        assert_int_equal(first_step(report), 6);
        ASSERT_NEAR(result_of(report, "energy_initial"), energy, tolerance);
        read_rows("a.csv", 7, 301, whole);
        read_rows("b.csv", 7, 301, resumed);
        for (int i = 0; i < COUNT_OF(whole); i++)
            ASSERT_NEAR(resumed[i], whole[i], tolerance);
    }
}

TEST(files_of_format_1_still_open)
{
    assert_int_equal(shell("cp $TESTS/stored/*-1.h5 . && chmod u+w *-1.h5"), 0);
    const json_t *report =
        run_app("stencil --size 3x2x5 --steps 9 --checkpoint stencil-1.h5 --resume");
    assert_int_equal(first_step(report), 4);
    ASSERT_NEAR(result_of(report, "max_error"), 0, 1e-14);
    const double energy = result_of(run_app("nbody --bodies 5 --steps 9"), "energy_final");
    report = run_app("nbody --bodies 5 --steps 9 --checkpoint nbody-1.h5 --resume");
    assert_int_equal(first_step(report), 4);
    ASSERT_NEAR(result_of(report, "energy_final"), energy, 1e-13);
    const double psi = result_of(run_app("vorticity --size 6 --steps 9"), "psi_min");
    report = run_app("vorticity --size 6 --steps 9 --checkpoint vorticity-1.h5 --resume");
    assert_int_equal(first_step(report), 4);
    ASSERT_NEAR(result_of(report, "psi_min"), psi, 1e-15);
    write_file("a.mtx", "%%MatrixMarket matrix array real symmetric\n3 3\n4\n1\n0\n3\n1\n5\n");
    report = run_app("cg a.mtx --checkpoint cg-1.h5 --resume");
    assert_int_equal(first_step(report), 1);
    ASSERT_NEAR(result_of(report, "solution_norm"), sqrt(10 * 10 + 11 * 11 + 8 * 8) / 51, 1e-14);
}

TEST(the_heart_apps_files_of_format_1_still_open)
{
    assert_int_equal(shell("cp $TESTS/stored/ca*-1.h5 . && chmod u+w ca*-1.h5"), 0);
    write_file("cardiac.json", "{\"size\": [1, 0.4], \"stimuli\": [{\"box\": [[0], [0.4]]}]}");
    write_file("calcium.json",
               "{\"size\": [60, 48, 48], \"junction\": {\"rim\": 0}, \"units\": [{\"ryrs\": 1}]}");
    static const char *const APPS[][2] = {{"cardiac", "mean_mv"}, {"calcium", "amplitude"}};
    for (int a = 0; a < COUNT_OF(APPS); a++) {
        const char *app = APPS[a][0];
        const double whole = result_of(run_app("%s %s.json --steps 90", app, app), APPS[a][1]);
        const json_t *report =
            run_app("%s %s.json --steps 90 --checkpoint %s-1.h5 --resume", app, app, app);
        assert_int_equal(first_step(report), 40);
        ASSERT_NEAR(result_of(report, APPS[a][1]), whole, 1e-9);
    }
}

TEST(with_no_checkpoint_yet_it_starts_afresh_and_says_so)
{
    assert_int_equal(shell("$YOKE " STENCIL " --checkpoint c.h5 --resume --quiet"), 0);
    assert_one_line("no checkpoint in c.h5 yet; starting afresh");
    assert_int_equal(first_step(run_app(STENCIL " --checkpoint c.h5 --resume")), 200);
}

static void assert_refused(const char *arguments, const char *cause)
{
    assert_int_equal(shell("cp c.h5 before && $YOKE %s --checkpoint c.h5", arguments), 2);
    assert_one_line(cause);
    assert_contains(read_file("err"), "c.h5");
    assert_int_equal(shell("cmp before c.h5"), 0);
}

TEST(a_checkpoint_of_something_else_is_refused_and_kept)
{
    run_app(STENCIL " --steps 5 --checkpoint c.h5");
    assert_refused(STENCIL, "add --resume");
    assert_refused(STENCIL " --resume --steps 4", "is at step 5");
    assert_refused("stencil --size 11x37x53 --resume", "its size is [37, 11, 53]");
    assert_refused(STENCIL " --resume --precision single", "its precision is \"double\"");
    assert_refused(NBODY " --resume", "a checkpoint of stencil");
    assert_int_equal(shell("$MPIRUN -n 3 $YOKE stencil --checkpoint c.h5 --resume"), 2);
    assert_one_line("c.h5 is of another problem");

    clean(nullptr);
    write_file("in.csv", "m,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n1,1,0,0,0,1,0\n");
    run_app("nbody in.csv --dt 0.01 --checkpoint c.h5");
    assert_refused("nbody in.csv --dt 0.02 --resume", "its dt is 0.01");
    write_file("in.csv", "m,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n1,1,0,0,0,1,0.001\n");
    assert_refused("nbody in.csv --dt 0.01 --resume", "its file_checksum");
    write_file("c.h5", "notes\n");
    assert_refused(STENCIL " --resume", "is not a checkpoint");
}

static void flip_bit(long offset)
{
    FILE *file = fopen("c.h5", "r+e");
    assert_non_null(file);
    fseek(file, offset, SEEK_SET);
    const int byte = fgetc(file);
    fseek(file, offset, SEEK_SET);
    fputc(byte ^ 4, file);
    fclose(file);
}

TEST(damage_is_refused_wherever_it_matters)
{
    const char *job = "stencil --size 5x3x7 --steps 9 --sched cpu";
    run_app("%s --checkpoint good.h5 --output a.vti", job);
    struct stat good;
    assert_int_equal(stat("good.h5", &good), 0);
    int refused = 0;
    for (long offset = 0; offset < good.st_size; offset += 47) {
        shell("cp good.h5 c.h5");
        flip_bit(offset);
        const int status = shell("$YOKE %s --checkpoint c.h5 --resume --quiet --output b.vti", job);
        if (status == 2)
            assert_one_line("c.h5 is damaged");
        else /* HDF5 leaves some bytes unused. */
            assert_true(status == 0 && shell("cmp a.vti b.vti") == 0);
        refused += status == 2;
    }
    assert_true(refused > 5 * 3 * 7 * 8 / 47);
    for (long size = 0; size < good.st_size; size += good.st_size / 3 - 1) {
        shell("head -c %ld good.h5 >c.h5", size);
        assert_refused("stencil --size 5x3x7 --resume", "is damaged");
    }
}

TEST(a_full_disk_leaves_the_last_checkpoint)
{
    run_app(STENCIL " --steps 5 --checkpoint c.h5");
    for (int blocks = 1; blocks <= 256; blocks *= 16) {
        assert_int_equal(shell("cp c.h5 before; ulimit -f %d; $YOKE " STENCIL
                               " --checkpoint c.h5 --resume --sched cpu",
                               blocks),
                         1);
        assert_one_line("cannot write c.h5: File too large");
        assert_int_equal(shell("cmp before c.h5 && ! ls -A | grep yoke-"), 0);
    }
}

static int64_t step_stopped_at(void)
{
    assert_one_line("--resume goes on from c.h5");
    return strtoll(strstr(read_file("err"), "step ") + 5, nullptr, 10);
}

TEST(signals_save_and_stop_or_go_on)
{
    run_app(STENCIL " --steps 1 --checkpoint c.h5");
    assert_int_equal(shell("timeout --foreground --preserve-status -s INT 2 $YOKE " ENDLESS), 130);
    const int64_t first = step_stopped_at();
    assert_true(first > 1);

    /* After SIGUSR1 the file is replaced, and the run is still there to be stopped. */
    assert_int_equal(shell("$YOKE " ENDLESS " & sleep 2; rm c.h5; kill -USR1 $!; " AWAIT(
                         "c.h5") "mv c.h5 asked.h5 && kill -TERM $! && wait $!"),
                     143);
    const int64_t last = step_stopped_at();
    assert_int_equal(
        first_step(run_app(STENCIL " --steps %ld --checkpoint c.h5 --resume", (long)last)), last);
    assert_int_equal(
        shell("$YOKE " STENCIL " --steps %ld --checkpoint asked.h5 --resume", (long)first), 2);
    assert_one_line("past this run's last");
}

TEST(a_signal_to_one_rank_saves_and_stops_all)
{
    const char *job =
        STENCIL " --steps 1e12 --checkpoint c.h5 --checkpoint-every 0.1 --sched static";
    assert_int_equal(
        shell("$MPIRUN -n 2 $YOKE %s : -n 1 sh -c \"echo \\$\\$ >pid; exec $YOKE %s\" & " AWAIT(
                  "c.h5") "kill -TERM $(cat pid); wait $!",
              job, job),
        143);
    const int64_t step = step_stopped_at();
    const json_t *report =
        run_app(STENCIL " --steps %ld --checkpoint c.h5 --resume", (long)step + 3);
    assert_int_equal(first_step(report), step);
    ASSERT_NEAR(result_of(report, "max_error"), 0, 1e-12);
}

/* Saving takes most of such a run's time, so most kills land in it. */
TEST(fifty_kills_end_in_the_unbroken_answer)
{
    const char *job = "stencil --size 61x59x67 --checkpoint c.h5 --resume";
    uint64_t seed = 17;
    for (int kill = 0; kill < 50; kill++)
        assert_int_equal(
            shell("rm -f old; ln c.h5 old; $YOKE %s %s --steps 1e9 --checkpoint-every 0.001 & "
                  "for i in $(seq 6000); do test -e c.h5 && ! test c.h5 -ef old && break; sleep "
                  "0.005; done; "
                  "sleep %.4f; kill -KILL $!; wait $!",
                  job, main_setup(kill % 4), 0.03 * random_fraction(&seed)),
            128 + SIGKILL);
    shell("$YOKE %s --steps 0", job);
    const long steps = strtol(strstr(read_file("err"), "step ") + 5, nullptr, 10) + 10;
    assert_true(steps >= 60);
    const json_t *report = run_app("%s --steps %ld --output b.vti --sched cpu", job, steps);
    ASSERT_NEAR(result_of(report, "max_error"), 0, 1e-13);
    run_app("stencil --size 61x59x67 --steps %ld --output a.vti --sched cpu", steps);
    assert_true(testing_gpu || shell("cmp a.vti b.vti") == 0);
    assert_int_equal(shell("! ls -A | grep yoke-"), 0);
}

#define CASE(name) cmocka_unit_test_setup(name, clean)

TEST_MAIN(CASE(the_stencil_goes_on_under_any_devices_and_ranks),
          CASE(nbody_goes_on_in_every_precision), CASE(files_of_format_1_still_open),
          CASE(the_heart_apps_files_of_format_1_still_open),
          CASE(with_no_checkpoint_yet_it_starts_afresh_and_says_so),
          CASE(a_checkpoint_of_something_else_is_refused_and_kept),
          CASE(damage_is_refused_wherever_it_matters), CASE(a_full_disk_leaves_the_last_checkpoint),
          CASE(signals_save_and_stop_or_go_on), CASE(a_signal_to_one_rank_saves_and_stops_all),
          CASE(fifty_kills_end_in_the_unbroken_answer))
