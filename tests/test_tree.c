/* yoke nbody --method tree, against sums over all pairs. */
#include "tests/support/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 9001, COLUMNS = 7, MASS = 0, POSITION = 1, VELOCITY = 4, CHECKED = 1000 };

/* From rest, so that the final velocities are the accelerations times a step that moves nothing. */
#define ONE_KICK "nbody in.csv --method tree --steps 1 --dt 0x1p-60 --output out.csv"

static int count;
static double softening;
static double bodies[MOST][COLUMNS], output[MOST][COLUMNS];

static void write_bodies(void)
{
    FILE *file = fopen("in.csv", "we");
    assert_non_null(file);
    fputs("m,x,y,z,vx,vy,vz\n", file);
    for (int i = 0; i < count; i++) {
        for (int c = 0; c < VELOCITY; c++) /* Every precision then has the same bodies. */
            fprintf(file, "%.17g,",
                    bodies[i][c] = *(volatile float *)&(float){(float)bodies[i][c]});
        fputs("0,0,0\n", file);
    }
    fclose(file);
}

static int ascending(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double error_of(int i)
{
    long double pull[3] = {};
    for (int j = 0; j < count; j++) {
        const double *d = (double[]){bodies[j][1] - bodies[i][1], bodies[j][2] - bodies[i][2],
                                     bodies[j][3] - bodies[i][3]};
        const double r2 = softening * softening + d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
        for (int k = 0; r2 > 0 && k < 3; k++)
            pull[k] += bodies[j][MASS] * d[k] / (r2 * sqrt(r2));
    }
    double error = 0;
    double size = 0;
    for (int k = 0; k < 3; k++) {
        error = hypot(error, ldexp(output[i][VELOCITY + k], 60) - (double)pull[k]);
        size = hypot(size, (double)pull[k]);
    }
    assert_true(output[i][MASS] == bodies[i][MASS]);
    return size > 0 ? error / size : error;
}

/* Of the forces in the output, over bodies that are evenly spread in the file. */
static double error_at(int percentile)
{
    double errors[CHECKED];
    const int checked = count < CHECKED ? count : CHECKED;
    assert_int_equal(read_rows("out.csv", COLUMNS, MOST, output[0]), count);
    for (int c = 0; c < checked; c++)
        errors[c] = error_of(c * count / checked);
    qsort(errors, (size_t)checked, sizeof *errors, ascending);
    return errors[(percentile * checked - 1) / 100];
}

/* Clumps of very different sizes, in which some bodies are massless; or one flat sheet of them. */
static void scatter(uint64_t seed, int wanted, bool flat)
{
    double clumps[12][4];
    for (int c = 0; c < COUNT_OF(clumps); c++)
        for (int k = 0; k < 4; k++)
            clumps[c][k] = random_fraction(&seed);
    count = wanted;
    softening = 0;
    for (int i = 0; i < count; i++) {
        const double *clump = clumps[random_between(&seed, 0, flat ? 0 : COUNT_OF(clumps) - 1)];
        bodies[i][MASS] = i % 7 == 3 ? 0 : 0.5 + random_fraction(&seed);
        for (int k = 0; k < 3; k++) {
            const double offset = random_fraction(&seed) + random_fraction(&seed) - 1;
            bodies[i][POSITION + k] = flat && k == 2 ? 0 : clump[k] + pow(100, -clump[3]) * offset;
        }
    }
}

TEST(the_error_falls_with_theta_and_is_reported)
{
    scatter(1, MOST, false);
    write_bodies();
    double last = 1e-2;
    for (int tenths = 10; tenths > 2; tenths -= 3) {
        const double reported = result_of(
            run_app(ONE_KICK " --theta %de-1 %s", tenths, main_setup(0)), "force_error_p99");
        const double error = error_at(99);
        assert_true(error < last / 2 && error > 1e-9);
        ASSERT_NEAR(log2(reported / error), 0, 1);
        last = error;
    }
    const json_t *report = run_app(ONE_KICK " --theta 0 %s", main_setup(0));
    ASSERT_NEAR(error_at(100), 0, 1e-12);
    ASSERT_NEAR(result_of(report, "force_error_p99"), 0, 1e-12);
    ASSERT_NEAR(result_of(report, "interactions"), count, 0.15 * count);
}

static const char *const PRECISIONS[] = {"double", "mixed", "single"};

static void assert_accurate(int percentile, double bound)
{
    write_bodies();
    for (int p = 0; p < COUNT_OF(PRECISIONS); p++) {
        const json_t *report = run_app(ONE_KICK " --softening %g --precision %s %s", softening,
                                       PRECISIONS[p], main_setup(p));
        ASSERT_NEAR(error_at(percentile), 0, bound);
        ASSERT_NEAR(result_of(report, "interactions"), 0, count / 2.0);
    }
}

TEST(the_default_is_accurate_on_clumps_and_a_sheet)
{
    for (int flat = 0; flat < 2; flat++) {
        scatter(2, MOST, flat);
        softening = 0;
        assert_accurate(99, 1e-3);
    }
}

TEST(far_outliers_and_coincident_bodies_cost_nothing)
{
    scatter(3, MOST, false);
    for (int i = 0; i < count; i += 3)
        memcpy(bodies[i] + POSITION, bodies[0] + POSITION, 3 * sizeof(double));
    for (int i = 1; i < 10; i++)
        bodies[1 + 3 * i][POSITION + i % 3] = pow(-10, i);
    assert_accurate(99, 1e-3);
    for (int soft = 0; soft < 2; soft++) {
        softening = 0.01 * soft;
        const char *job = "nbody in.csv --steps 0 --softening";
        const double direct = result_of(run_app("%s %g", job, softening), "energy_initial");
        ASSERT_NEAR(result_of(run_app("%s %g --method tree %s", job, softening, main_setup(0)),
                              "energy_initial") /
                        direct,
                    1, 1e-4);
    }
}

/* Each chain's cells shed one body at a time, which makes more leaves than the tree has room for.
 */
TEST(bodies_whose_spacing_halves_are_summed_rightly)
{
    enum { CHAIN = 32 };
    count = CHAIN * 216;
    softening = 0;
    for (int i = 0; i < count; i++) {
        const int link = i % CHAIN;
        bodies[i][MASS] = 1;
        for (int k = 0, chain = i / CHAIN; k < 3; k++, chain /= 6)
            bodies[i][POSITION + k] = chain % 6 + (link >= 16 ? 0 : 0.3 * ldexp(k + 1, -link - 1));
    }
    write_bodies();
    run_app(ONE_KICK " --theta 0.3 %s", main_setup(0));
    ASSERT_NEAR(error_at(99), 0, 1e-3);
}

TEST(any_small_number_of_bodies_is_exact_at_theta_0)
{
    static const int EDGES[] = {1, 2, 17, 64, 65};
    uint64_t seed = 4;
    for (int trial = 0; trial < 9; trial++) {
        scatter(random_bits(&seed),
                trial < COUNT_OF(EDGES) ? EDGES[trial] : (int)random_between(&seed, 66, 700),
                trial % 2);
        write_bodies();
        run_app(ONE_KICK " --theta 0 %s", main_setup(trial % 4));
        ASSERT_NEAR(error_at(100), 0, 1e-12);
    }
}

#define GALAXIES "nbody --case galaxies --bodies 4501 --method tree --steps 4"

static void run_galaxies(void)
{
    run_app(GALAXIES " --sched cpu --output a.csv");
    count = read_rows("a.csv", COLUMNS, MOST, bodies[0]);
    assert_int_equal(count, 4501);
}

static void assert_same_bodies(void)
{
    assert_int_equal(read_rows("b.csv", COLUMNS, MOST, output[0]), count);
    for (int i = 0; i < count; i++)
        for (int c = 0; c < COLUMNS; c++)
            ASSERT_NEAR(output[i][c], bodies[i][c], 1e-11);
}

TEST(every_scheduler_gives_the_same_galaxies)
{
    const char *job = "nbody --case galaxies --bodies 1001 --method tree --steps 3";
    const double direct = result_of(run_app("%s --method direct", job), "energy_final");
    const double energy = result_of(run_app("%s --sched cpu", job), "energy_final");
    ASSERT_NEAR(energy / direct, 1, 1e-4);
    for (int s = 0; every_scheduler(s); s++)
        ASSERT_NEAR(result_of(run_app("%s %s", job, every_scheduler(s)), "energy_final"), energy,
                    1e-13);
}

TEST(ranks_and_a_resumed_run_give_the_same_bodies)
{
    run_galaxies();
    run_ranks(3, GALAXIES " --output b.csv %s", main_setup(2));
    assert_same_bodies();
    run_ranks(2, GALAXIES " --steps 2 --checkpoint c.h5");
    assert_int_equal(shell("$YOKE " GALAXIES " --method direct --checkpoint c.h5 --resume"), 2);
    assert_one_line("is of another problem");
    run_app(GALAXIES " --checkpoint c.h5 --resume --output b.csv --verify %s", main_setup(1));
    assert_same_bodies();
}

TEST(a_gpu_with_half_the_memory_gives_the_same_bodies)
{
    if (!testing_gpu)
        skip();
    run_galaxies();
    for (int s = 0; s < 2; s++) {
        run_app(GALAXIES " --gpu-memory 1M --output b.csv %s", main_setup(s));
        assert_same_bodies();
    }
}

TEST(the_tree_is_suggested_but_never_chosen)
{
    assert_int_equal(shell("$YOKE nbody --bodies 2e5 --sched none"), 2);
    assert_contains(read_file("err"), "--method tree");
    static const char *const REFUSED[][2] = {{"--theta 0.5", "is for --method tree"},
                                             {"--method tree --theta 1.1", "at most 1"},
                                             {"--case galaxies --bodies 3", "4 bodies"},
                                             {"--output a.pvd --steps 1e6", "--snapshot-every"}};
    for (int r = 0; r < COUNT_OF(REFUSED); r++) {
        assert_int_equal(shell("$YOKE nbody %s", REFUSED[r][0]), 2);
        assert_one_line(REFUSED[r][1]);
    }
    scatter(5, 500, false);
    write_bodies();
    assert_int_equal(
        shell("$YOKE nbody in.csv --method tree --gravity 1e80 --dt 1 --precision single %s",
              main_setup(0)),
        1);
    assert_one_line("has left the range of numbers");
}

TEST_MAIN(cmocka_unit_test(the_error_falls_with_theta_and_is_reported),
          cmocka_unit_test(the_default_is_accurate_on_clumps_and_a_sheet),
          cmocka_unit_test(far_outliers_and_coincident_bodies_cost_nothing),
          cmocka_unit_test(bodies_whose_spacing_halves_are_summed_rightly),
          cmocka_unit_test(any_small_number_of_bodies_is_exact_at_theta_0),
          cmocka_unit_test(every_scheduler_gives_the_same_galaxies),
          cmocka_unit_test(ranks_and_a_resumed_run_give_the_same_bodies),
          cmocka_unit_test(a_gpu_with_half_the_memory_gives_the_same_bodies),
          cmocka_unit_test(the_tree_is_suggested_but_never_chosen))
