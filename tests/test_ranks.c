/* The command under mpirun. */
#include "tests/support/command.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define SMALL "stencil --size 9 --steps 3"
#define ENDLESS "stencil --size 64 --steps 1e12 --sched cpu"

enum { BODIES = 9001, COLUMNS = 7 }; /* more bodies than one rank is dealt at a time */

static int device_count(const json_t *report)
{
    return (int)json_array_size(json_object_get(report, "devices"));
}

static const char *device_text(const json_t *report, int device, const char *key)
{
    return json_string_value(
        json_object_get(json_array_get(json_object_get(report, "devices"), (size_t)device), key));
}

static const char *devices(void)
{
    return testing_gpu ? "" : "--gpus 0";
}

TEST(the_stencil_has_the_same_bits_on_any_number_of_ranks)
{
    const char *job = "stencil --size 37x11x53 --steps 40";
    run_app("%s --sched cpu --output 1.vti", job);
    for (int ranks = 2; ranks <= 4; ranks++) {
        const json_t *report =
            run_ranks(ranks, "%s --sched static %s --output r.vti", job, devices());
        ASSERT_NEAR(result_of(report, "max_error"), 0, 1e-14);
        double work = 0;
        for (int d = 0; d < device_count(report); d++)
            work += device_value(report, d, "work_share");
        ASSERT_NEAR(work, 1, 1e-12);
        assert_int_equal(device_value(report, device_count(report) - 1, "rank"), ranks - 1);
        assert_true(device_value(report, device_count(report) - 1, "bytes_in") > 0);
        assert_true(testing_gpu || shell("cmp 1.vti r.vti") == 0);
    }
}

TEST(nbody_matches_one_rank)
{
    static double one[BODIES * COLUMNS];
    static double many[BODIES * COLUMNS];
    run_app("nbody --bodies %d --steps 0 --output in.csv --sched cpu", BODIES);
    const double energy = result_of(
        run_app("nbody --bodies %d --steps 2 --output 1.csv --sched cpu", BODIES), "energy_final");
    read_rows("1.csv", COLUMNS, BODIES, one);
    for (int ranks = 2; ranks <= 4; ranks++) {
        const char *input = ranks == 3 ? "--bodies 9001" : "in.csv --softening 0.05 --dt 0.0078125";
        const json_t *report =
            run_ranks(ranks, "nbody %s --steps 2 --output r.csv %s", input, devices());
        ASSERT_NEAR(result_of(report, "energy_final"), energy, 1e-13);
        assert_int_equal(read_rows("r.csv", COLUMNS, BODIES, many), BODIES);
        for (int i = 0; i < BODIES * COLUMNS; i++)
            ASSERT_NEAR(many[i], one[i], 1e-12);
    }
}

TEST(every_scheduler_runs_on_ranks)
{
    const double energy =
        result_of(run_app("nbody --bodies 301 --steps 3 --sched cpu"), "energy_final");
    /* StarPU's workers never yield, so ranks that share cores take milliseconds a message. Only a
     * host with a GPU has time for all of StarPU's policies. */
    for (int s = 0; every_scheduler(s); s += testing_gpu || s < 6 ? 1 : 4) {
        const int ranks = testing_gpu || s > 3 ? 2 : 2 + s % 2;
        const json_t *report =
            run_ranks(ranks, "stencil --size 13x7x31 --steps 9 %s", every_scheduler(s));
        ASSERT_NEAR(result_of(report, "max_error"), 0, 1e-14);
        if (s < 6)
            ASSERT_NEAR(
                result_of(run_ranks(ranks, "nbody --bodies 301 --steps 3 %s", every_scheduler(s)),
                          "energy_final"),
                energy, 1e-13);
    }
}

TEST(ranks_may_outnumber_the_items)
{
    ASSERT_NEAR(result_of(run_ranks(4, "stencil --size 5x3x2 %s", devices()), "max_error"), 0,
                1e-14);
    ASSERT_NEAR(
        result_of(run_ranks(3, "stencil --size 5x3x1 --sched lws %s", devices()), "max_error"), 0,
        1e-14);
    assert_true(result_of(run_ranks(3, "nbody --bodies 2 %s", devices()), "energy_final") < 1);
}

TEST(devices_are_numbered_through_the_ranks)
{
    const json_t *report =
        run_ranks(3, "stencil --size 8x8x40 --gpus 0 --cpu-teams 1 --slow cpu2=2 "
                     "--split cpu0=0.25,cpu2=0.75");
    assert_string_equal(device_text(report, 2, "name"), "cpu2");
    ASSERT_NEAR(device_value(report, 2, "work_share"), 0.75, 1e-12);
    ASSERT_NEAR(device_value(report, 2, "slowdown"), 2, 0);
    ASSERT_NEAR(device_value(report, 1, "work_share"), 0, 0);
    ASSERT_NEAR(result_of(report, "max_error"), 0, 1e-14);
}

static void add_cores(const char *list, cpu_set_t *set)
{
    for (char *at = (char *)list; *at; at += *at == ',') {
        const long first = strtol(at, &at, 10);
        const long last = *at == '-' ? strtol(at + 1, &at, 10) : first;
        for (size_t core = (size_t)first; core <= (size_t)last; core++) {
            assert_false(CPU_ISSET(core, set));
            CPU_SET(core, set);
        }
    }
}

/* Fails if two devices have a core, or the report has more GPUs than one rank finds. */
static int count_cores(const json_t *report, int *gpus)
{
    cpu_set_t used;
    CPU_ZERO(&used);
    *gpus = 0;
    for (int d = 0; d < device_count(report); d++) {
        add_cores(device_text(report, d, "cores"), &used);
        *gpus += strcmp(device_text(report, d, "kind"), "gpu") == 0;
    }
    return CPU_COUNT(&used);
}

TEST(ranks_share_the_host_whatever_mpirun_binds_them_to)
{
    int gpus[2];
    const int cores = count_cores(run_app(SMALL " %s", devices()), &gpus[0]);
    if (cores < 2 + 2 * gpus[0])
        skip();
    assert_int_equal(count_cores(run_ranks(1, SMALL " %s", devices()), &gpus[1]), cores);
    /* A rank with cores to spare keeps one for MPI. */
    assert_in_range(count_cores(run_ranks(2, SMALL " %s", devices()), &gpus[1]),
                    cores > 6 ? cores - 2 : cores, cores);
    assert_int_equal(gpus[1], gpus[0]);
    assert_int_equal(shell("$MPIRUN -n 1 --bind-to core $YOKE " SMALL " --gpus 0"), 0);
    assert_contains(read_file("out"), "1 core\n");
}

TEST(only_rank_0_prints)
{
    assert_int_equal(
        shell("$MPIRUN -n 3 $YOKE " SMALL " %s --trace t.json | grep -c max_error", devices()), 0);
    assert_string_equal(read_file("out"), "1\n");
    assert_string_equal(read_file("err"), "");
}

TEST(the_timeline_has_every_rank)
{
    run_ranks(2, "stencil --size 8x8x40 --steps 10 --gpus 0 --cpu-teams 1 --split "
                 "cpu0=0.5,cpu1=0.5 --trace t.json");
    json_t *trace = json_load_file("t.json", 0, nullptr);
    const json_t *events = json_object_get(trace, "traceEvents");
    int steps[2] = {0, 0};
    for (size_t e = 0; e < json_array_size(events); e++) {
        const char *name = nullptr;
        int rank = 0;
        assert_int_equal(
            json_unpack(json_array_get(events, e), "{ss si}", "name", &name, "pid", &rank), 0);
        steps[rank] += strncmp(name, "heat_step", 9) == 0;
    }
    json_decref(trace);
    /* The edge and the interior of each step. */
    assert_true(steps[0] == 20 && steps[1] == 20);
}

TEST(an_error_on_any_rank_ends_all_with_one_line)
{
    static const struct {
        const char *line, *cause;
        int status;
    } CASES[] = {
        {"-n 3 $YOKE stencil --size 0", "--size takes", 2},
        {"-n 3 $YOKE stencil --size 100000", "choose a smaller size", 2},
        {"-n 3 $YOKE " SMALL " --slow cpu99=2", "no device 'cpu99'", 2},
        {"-n 3 $YOKE " ENDLESS " --report no/such.json", "cannot write no/such.json", 2},
        {"-n 1 $YOKE " ENDLESS " : -n 2 $YOKE " ENDLESS " --cpus 9999", "rank 1: 9999 cores", 2},
        {"-n 1 $YOKE " SMALL " : -n 1 $YOKE " SMALL " --sched lws", "the same --sched", 2},
        {"-n 1 $YOKE nbody a.csv --dt 1 : -n 3 $YOKE nbody no.csv --dt 1", "cannot read no.csv", 2},
        {"-n 1 $YOKE nbody a.csv --dt 1 : -n 1 $YOKE nbody b.csv --dt 1", "rank 1: b.csv differs",
         2},
        {"-n 2 $YOKE nbody b.csv --dt 1e8", "body 1 has left the range", 1},
    };
    write_file("a.csv", "m,x,y,z,vx,vy,vz\n1,0,0,0,1,0,0\n");
    write_file("b.csv", "m,x,y,z,vx,vy,vz\n1,0,0,0,1e300,0,0\n");
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        assert_int_equal(shell("$MPIRUN %s", CASES[i].line), CASES[i].status);
        assert_one_line(CASES[i].cause);
    }
}

/* The sanitizer's build leaves aborts to it, and needs more addresses than any limit gives. */
TEST(a_rank_that_fails_in_mid_run_ends_all)
{
#ifdef __SANITIZE_ADDRESS__
    skip();
#endif
    const int status = shell("$MPIRUN -n 2 $YOKE " ENDLESS " : -n 1 timeout --foreground "
                             "--preserve-status -s ABRT 3 $YOKE " ENDLESS " 2>log");
    assert_int_equal(status, 1);
    shell("grep -c '^yoke: ' log");
    assert_string_equal(read_file("out"), "1\n");

    /* Its piece fits the limit, but the addresses around that do not. */
    const char *job = "stencil --size 512 --sched cpu --cpus 1";
    assert_int_equal(
        shell("$MPIRUN -n 1 $YOKE %s : -n 1 sh -c \"ulimit -v 2300000; exec $YOKE %s\"", job, job),
        1);
    assert_one_line("rank 1: cpu1 is out of memory");
}

TEST(copies_that_mpi_cannot_connect_do_not_run)
{
    static const char *const LAUNCHES[] = {"SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=0",
                                           "OMPI_COMM_WORLD_SIZE=2", "PMI_SIZE=4 PMI_RANK=0"};
    for (int i = 0; i < COUNT_OF(LAUNCHES); i++) {
        assert_int_equal(shell("%s $YOKE " SMALL, LAUNCHES[i]), 2);
        assert_one_line("use srun --mpi=pmix");
    }
    assert_int_equal(shell("SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=1 $YOKE " SMALL), 2);
    assert_string_equal(read_file("err"), "");
}

TEST(ranks_start_together_on_a_new_machine)
{
    assert_int_equal(shell("XDG_CACHE_HOME=$PWD/new $MPIRUN -n 4 $YOKE " SMALL " --sched dmdar"),
                     0);
    assert_string_equal(read_file("err"), "");
}

TEST_MAIN(cmocka_unit_test(the_stencil_has_the_same_bits_on_any_number_of_ranks),
          cmocka_unit_test(nbody_matches_one_rank), cmocka_unit_test(every_scheduler_runs_on_ranks),
          cmocka_unit_test(ranks_may_outnumber_the_items),
          cmocka_unit_test(devices_are_numbered_through_the_ranks),
          cmocka_unit_test(ranks_share_the_host_whatever_mpirun_binds_them_to),
          cmocka_unit_test(only_rank_0_prints), cmocka_unit_test(the_timeline_has_every_rank),
          cmocka_unit_test(an_error_on_any_rank_ends_all_with_one_line),
          cmocka_unit_test(a_rank_that_fails_in_mid_run_ends_all),
          cmocka_unit_test(copies_that_mpi_cannot_connect_do_not_run),
          cmocka_unit_test(ranks_start_together_on_a_new_machine))
