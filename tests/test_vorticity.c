/* yoke vorticity against a plain serial version of its scheme. */
#include "tests/support/command.h"

#include <stdio.h>
#include <string.h>

enum { MOST = 150, RE = 300 };

struct flow {
    double psi[MOST][MOST], omega[MOST][MOST];
};

static struct flow now, before;

static void transport(int n, double h, double dt)
{
    for (int i = 1; i < n - 1; i++) {
        now.omega[0][i] = -2 * now.psi[1][i] / (h * h);
        now.omega[n - 1][i] = -2 * now.psi[n - 2][i] / (h * h) - 2 / h;
        now.omega[i][0] = -2 * now.psi[i][1] / (h * h);
        now.omega[i][n - 1] = -2 * now.psi[i][n - 2] / (h * h);
    }
    before = now;
    double (*w)[MOST] = before.omega;
    for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++) {
            const double u = (now.psi[y + 1][x] - now.psi[y - 1][x]) / (2 * h);
            const double v = (now.psi[y][x - 1] - now.psi[y][x + 1]) / (2 * h);
            const double laplacian =
                (w[y][x - 1] + w[y][x + 1] + w[y - 1][x] + w[y + 1][x] - 4 * w[y][x]) / (h * h);
            now.omega[y][x] +=
                dt *
                (laplacian / RE -
                 (u * (w[y][x + 1] - w[y][x - 1]) + v * (w[y + 1][x] - w[y - 1][x])) / (2 * h));
        }
}

/* Of one colour, or of both for -1. */
static void sweep(int n, double h, int colour, double over)
{
    if (colour < 0)
        before = now;
    double (*p)[MOST] = colour < 0 ? before.psi : now.psi;
    for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
            if (colour < 0 || (x + y) % 2 == colour)
                now.psi[y][x] += over * ((p[y][x - 1] + p[y][x + 1] + p[y - 1][x] + p[y + 1][x] +
                                          h * h * now.omega[y][x]) /
                                             4 -
                                         p[y][x]);
}

struct job {
    int size, steps;
    const char *solver;
    int sweeps;
};

/* In place of multigrid, it over-relaxes until nothing changes. */
static void model(struct job job)
{
    const double h = 1.0 / (job.size - 1);
    memset(&now, 0, sizeof now);
    for (int step = 0; step < job.steps; step++) {
        transport(job.size, h, 0.9 * fmin(RE * h * h / 4, 2.0 / RE));
        for (int s = 0; job.solver[0] == 'j' && s < job.sweeps; s++)
            sweep(job.size, h, -1, 1);
        for (int s = 0; job.solver[0] == 'r' && s < 2 * job.sweeps; s++)
            sweep(job.size, h, s % 2, 1);
        for (int s = 0; job.solver[0] == 'm' && s < 12 * job.size; s++)
            sweep(job.size, h, s % 2, 2 / (1 + sin(M_PI * h)));
    }
}

static void assert_as_modelled(const json_t *report, int n)
{
    static double lines[MOST][3];
    double least = 0;
    assert_int_equal(read_rows("lines.csv", 3, MOST, lines[0]), n);
    for (int i = 1; i < n - 1; i++) {
        double u = 0;
        double v = 0;
        for (int side = 0; side < 2; side++) {
            const int middle = (n - side) / 2;
            u += (now.psi[i + 1][middle] - now.psi[i - 1][middle]) * (n - 1) / 4;
            v += (now.psi[middle][i - 1] - now.psi[middle][i + 1]) * (n - 1) / 4;
        }
        ASSERT_NEAR(lines[i][0], (double)i / (n - 1), 1e-15);
        ASSERT_NEAR(lines[i][1], u, 1e-11);
        ASSERT_NEAR(lines[i][2], v, 1e-11);
        for (int x = 1; x < n - 1; x++)
            least = fmin(least, now.psi[i][x]);
    }
    assert_true(least < 0 && lines[0][1] == 0 && lines[n - 1][1] == 1);
    ASSERT_NEAR(result_of(report, "psi_min"), least, 1e-13);
}

static const char *options_of(struct job job)
{
    static char text[256];
    snprintf(text, sizeof text,
             "vorticity --re %d --size %d --steps %d --poisson %s --sweeps %d --output lines.csv",
             RE, job.size, job.steps, job.solver, job.sweeps);
    return text;
}

TEST(each_solver_follows_the_scheme_on_any_devices_and_ranks)
{
    static const struct job JOBS[] = {{147, 9, "jacobi", 19},
                                      {134, 8, "redblack", 7},
                                      {141, 3, "multigrid", 13},
                                      {70, 5, "multigrid", 12}};
    for (int j = 0; j < COUNT_OF(JOBS); j++) {
        model(JOBS[j]);
        for (int s = 0; main_setup(s); s++)
            assert_as_modelled(run_app("%s %s", options_of(JOBS[j]), main_setup(s)), JOBS[j].size);
        assert_as_modelled(run_ranks(3, "%s --sched static", options_of(JOBS[j])), JOBS[j].size);
    }
    const struct job small = {23, 4, "multigrid", 12};
    model(small);
    for (int s = 0; every_scheduler(s); s++)
        assert_as_modelled(run_app("%s %s", options_of(small), every_scheduler(s)), small.size);
}

TEST(tiny_grids_and_each_instruction_set_do_too)
{
    static const char *const SETS[] = {"env YOKE_SIMD=plain", "env YOKE_SIMD=avx2", ""};
    static const struct job JOBS[] = {
        {3, 40, "multigrid", 1}, {4, 41, "jacobi", 1}, {6, 9, "multigrid", 15}};
    for (int j = 0; j < COUNT_OF(JOBS); j++) {
        model(JOBS[j]);
        command_wrap(SETS[j]);
        assert_as_modelled(run_app("%s %s --verify", options_of(JOBS[j]), main_setup(0)),
                           JOBS[j].size);
    }
}

/* The larger sizes have two and three grids that are split. */
TEST(a_cycle_gains_tenfold_at_any_size)
{
    static const int SIZES[] = {34, 131, 1026, 2053};
    for (int i = 0; i < COUNT_OF(SIZES); i++) {
        const double first =
            result_of(run_app("vorticity --size %d --steps 1 %s", SIZES[i], main_setup(0)),
                      "poisson_residual");
        const json_t *report =
            run_app("vorticity --size %d --steps 1 --sweeps 4 %s", SIZES[i], main_setup(i % 4));
        ASSERT_NEAR(result_of(report, "poisson_residual") / first, 0, 1e-3);
    }
    const double alone =
        result_of(run_app("vorticity --size 1030 --steps 4 --sched cpu"), "poisson_residual");
    ASSERT_NEAR(result_of(run_ranks(3, "vorticity --size 1030 --steps 4 --sched static"),
                          "poisson_residual") /
                    alone,
                1, 1e-9);
}

TEST(a_gpu_streams_a_grid_that_it_cannot_hold)
{
    if (!testing_gpu)
        skip();
    for (int multigrid = 0; multigrid < 2; multigrid++) {
        const char *job = multigrid ? "vorticity --size 2500 --steps 5"
                                    : "vorticity --size 2500 --steps 5 --poisson jacobi --sweeps 8";
        const double psi = result_of(run_app("%s --sched cpu", job), "psi_min");
        ASSERT_NEAR(result_of(run_app("%s --sched gpu --gpu-memory 120M", job), "psi_min") / psi, 1,
                    1e-12);
    }
}

TEST(all_solvers_reach_one_steady_state)
{
    /* With one inner node, 4 psi = f = -2 psi - 1/4. */
    ASSERT_NEAR(result_of(run_app("vorticity --size 3"), "psi_min"), -1.0 / 24, 1e-6);
    const struct job job = {20, 25000, "redblack", 3};
    model(job);
    double least = 0;
    for (int at = 0; at < MOST * MOST; at++)
        least = fmin(least, now.psi[at / MOST][at % MOST]);
    static const char *const SOLVERS[] = {"jacobi", "redblack", "multigrid"};
    for (int s = 0; s < COUNT_OF(SOLVERS); s++)
        ASSERT_NEAR(result_of(run_app("vorticity --re %d --size 20 --poisson %s %s", RE, SOLVERS[s],
                                      main_setup(0)),
                              "psi_min"),
                    least, 1e-7);
}

TEST(a_checkpoint_goes_on_under_another_layout)
{
    model((struct job){37, 11, "jacobi", 5});
    run_app("%s --checkpoint c.h5", options_of((struct job){37, 6, "jacobi", 5}));
    assert_int_equal(
        shell("cp c.h5 d.h5; $YOKE vorticity --re %d --size 37 --checkpoint c.h5 --resume", RE), 2);
    assert_one_line("steady");
    assert_as_modelled(run_ranks(2, "%s --checkpoint c.h5 --resume",
                                 options_of((struct job){37, 11, "jacobi", 5})),
                       37);
    assert_as_modelled(
        run_app("%s --checkpoint c.h5 --resume", options_of((struct job){37, 11, "multigrid", 1})),
        37);
}

TEST(failures_are_named)
{
    static const char *const CASES[][2] = {
        {"--size 2", "--size"},
        {"--re 0", "--re"},
        {"--poisson sor", "--poisson is jacobi, redblack or multigrid"},
        {"--sweeps 33", "V-cycles"},
        {"--output f.txt", ".vti, .png or .csv"}};
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        assert_int_equal(shell("$YOKE vorticity %s", CASES[i][0]), 2);
        assert_one_line(CASES[i][1]);
    }
    assert_int_equal(
        shell("$YOKE vorticity --re 600 --size 65 --poisson jacobi --sweeps 1 --output no.csv %s",
              main_setup(0)),
        1);
    assert_one_line("raise --size");
    assert_null(read_file("no.csv"));
}

TEST_MAIN(cmocka_unit_test(each_solver_follows_the_scheme_on_any_devices_and_ranks),
          cmocka_unit_test(tiny_grids_and_each_instruction_set_do_too),
          cmocka_unit_test(a_cycle_gains_tenfold_at_any_size),
          cmocka_unit_test(a_gpu_streams_a_grid_that_it_cannot_hold),
          cmocka_unit_test(all_solvers_reach_one_steady_state),
          cmocka_unit_test(a_checkpoint_goes_on_under_another_layout),
          cmocka_unit_test(failures_are_named))
