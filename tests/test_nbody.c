/* yoke nbody against Kepler's orbit, and against a plain leapfrog in extended precision. */
#include "tests/support/command.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST = 9001, COLUMNS = 7, MASS = 0, POSITION = 1, VELOCITY = 4 };

static const char *const PRECISIONS[] = {"double", "mixed", "single"};
static const double TOLERANCES[] = {1e-12, 2e-6, 1e-5};

static struct {
    int count, steps;
    double softening, gravity, dt;
    double start[MOST][COLUMNS];
    long double end[MOST][COLUMNS];
    double energies[2];
} model;
static double output[MOST][COLUMNS];

/* Kick every body for `time`, and return the potential energy. */
static long double kick(double time)
{
    long double potential = 0;
    for (int i = 0; i < model.count; i++)
        for (int j = 0; j < i; j++) {
            long double *one = model.end[i];
            long double *other = model.end[j];
            long double r2 = (long double)model.softening * model.softening;
            for (int k = POSITION; k < VELOCITY; k++)
                r2 += (other[k] - one[k]) * (other[k] - one[k]);
            if (r2 == 0)
                continue;
            const long double strength = model.gravity / (r2 * sqrtl(r2));
            potential -= one[MASS] * other[MASS] * strength * r2;
            for (int k = 0; k < 3; k++) {
                const long double pull =
                    time * strength * (other[POSITION + k] - one[POSITION + k]);
                one[VELOCITY + k] += other[MASS] * pull;
                other[VELOCITY + k] -= one[MASS] * pull;
            }
        }
    return potential;
}

static double energy(void)
{
    long double sum = kick(0);
    for (int i = 0; i < model.count; i++)
        for (int k = VELOCITY; k < COLUMNS; k++)
            sum += model.end[i][MASS] * model.end[i][k] * model.end[i][k] / 2;
    return (double)sum;
}

/* Write the model's bodies to in.csv, and work out where they end. */
static void solve(void)
{
    FILE *file = fopen("in.csv", "we");
    assert_non_null(file);
    fputs("m,x,y,z,vx,vy,vz\n", file);
    for (int i = 0; i < model.count; i++)
        for (int k = 0; k < COLUMNS; k++) {
            fprintf(file, "%.17g%c", model.start[i][k], k + 1 < COLUMNS ? ',' : '\n');
            model.end[i][k] = model.start[i][k];
        }
    fclose(file);
    model.energies[0] = energy();
    for (int step = 0; step < model.steps; step++) {
        kick(model.dt / 2);
        for (int i = 0; i < model.count; i++)
            for (int k = 0; k < 3; k++)
                model.end[i][POSITION + k] += model.dt * model.end[i][VELOCITY + k];
        kick(model.dt / 2);
    }
    model.energies[1] = energy();
}

/* A cloud of unequal masses in a box of side `length`, with a crossing time of about `time`. */
static void make_cloud(int count, int steps, double mass, double length, double time)
{
    uint64_t seed = (uint64_t)count;
    model.count = count;
    model.steps = steps;
    model.softening = 0.05 * length;
    model.gravity = pow(length, 3) / (mass * time * time);
    model.dt = time / 100;
    for (int i = 0; i < count; i++) {
        model.start[i][MASS] = (0.1 + random_fraction(&seed)) * 2 * mass / count;
        for (int k = 0; k < 3; k++) {
            model.start[i][POSITION + k] = (random_fraction(&seed) - 0.5) * length;
            model.start[i][VELOCITY + k] = (random_fraction(&seed) - 0.5) * length / time;
        }
    }
}

static const json_t *run_model(const char *options, int precision)
{
    const json_t *report = run_app(
        "nbody in.csv --softening %.17g --gravity %.17g --dt %.17g --steps %d --output end.csv "
        "--precision %s %s",
        model.softening, model.gravity, model.dt, model.steps, PRECISIONS[precision], options);
    assert_int_equal(read_rows("end.csv", COLUMNS, MOST, output[0]), model.count);
    return report;
}

static void assert_like_model(const char *options, int precision)
{
    const json_t *report = run_model(options, precision);
    const double tolerance = TOLERANCES[precision];
    for (int k = 0; k < COLUMNS; k++) {
        double scale = 0;
        double error = 0;
        for (int i = 0; i < model.count; i++) {
            scale = fmax(scale, fabs((double)model.end[i][k]));
            error = fmax(error, fabs((double)(output[i][k] - model.end[i][k])));
        }
        if (!(error <= (k == MASS ? 0 : tolerance * scale)))
            FAIL("%d bodies, %s, %s: column %d is off by %g of %g", model.count,
                 PRECISIONS[precision], options, k, error, scale);
    }
    ASSERT_NEAR(result_of(report, "energy_initial") / model.energies[0], 1, tolerance);
    ASSERT_NEAR(result_of(report, "energy_final") / model.energies[1], 1, tolerance);
}

TEST(every_scheduler_follows_the_model)
{
    make_cloud(101, 10, 1, 1, 1);
    solve();
    for (int s = 0; every_scheduler(s); s++)
        assert_like_model(every_scheduler(s), 0);
}

TEST(each_precision_and_instruction_set_follows_the_model)
{
    static const char *const LEVELS[] = {"plain", "avx2", "avx512"};
    make_cloud(1031, 4, 1, 1, 1);
    solve();
    for (int i = 0; i < COUNT_OF(LEVELS); i++) {
        setenv("YOKE_SIMD", LEVELS[i], 1);
        for (int precision = 0; precision < 3; precision++)
            assert_like_model(main_setup(1), precision);
    }
    unsetenv("YOKE_SIMD");
}

TEST(many_bodies_follow_the_model)
{
    make_cloud(testing_gpu ? MOST : 4513, 2, 1, 1, 1);
    solve();
    for (int precision = 0; precision < 3; precision++)
        assert_like_model(main_setup(0), precision);
}

/* A GPU computes each pair of its piece once, in groups of 2^19 bodies. Tiles meet twice. */
TEST(several_groups_of_bodies_agree_with_tiles)
{
    if (!testing_gpu)
        skip();
    const char *job = "nbody --bodies 1050001 --steps 2 --dt 0.1";
    const double energy = result_of(run_app("%s --sched gpu", job), "energy_final");
    const json_t *tiled = run_app("%s --sched dynamic --cpus 0", job);
    ASSERT_NEAR(result_of(tiled, "energy_final"), energy, 1e-12);
}

TEST(fewer_bodies_than_devices)
{
    for (int count = 1; count <= 3; count += 2) {
        make_cloud(count, count, 1, 1, 1);
        solve();
        for (int s = 0; main_setup(s); s++)
            assert_like_model(main_setup(s), 0);
    }
}

TEST(massless_and_coincident_bodies_work_with_and_without_softening)
{
    for (int softened = 0; softened < 2; softened++) {
        make_cloud(11, softened ? 5 : 0, 1, 1, 1);
        model.softening *= softened;
        model.start[3][MASS] = model.start[4][MASS] = 0;
        for (int k = POSITION; k < COLUMNS; k++)
            model.start[1][k] = model.start[4][k] = model.start[10][k] = model.start[0][k];
        solve();
        for (int precision = 0; precision < 3; precision++)
            assert_like_model(main_setup(1), precision);
    }
    /* Coincident bodies that are far apart in the file. */
    make_cloud(1543, 1, 1, 1, 1);
    for (int k = POSITION; k < COLUMNS; k++)
        model.start[1500][k] = model.start[2][k];
    for (int softened = 1; softened >= 0; softened--) {
        model.softening *= softened;
        model.steps = softened;
        solve();
        assert_like_model(main_setup(0), 0);
    }
    /* Two that start and stay together, and a massless third that falls towards them. */
    write_file("in.csv", "m,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n1,0,0,0,0,0,0\n0,2,0,0,0,0,0\n");
    run_app("nbody in.csv --dt 0.5 --steps 1 --output end.csv %s", main_setup(0));
    read_rows("end.csv", COLUMNS, MOST, output[0]);
    ASSERT_NEAR(output[0][POSITION], 0, 0);
    ASSERT_NEAR(output[2][POSITION], 2 - 0.5 * 0.5 * 0.25, 1e-15);
}

TEST(a_galaxy_in_metres_and_kilograms_fits_a_float)
{
    make_cloud(53, 5, 2e42, 3e20, 1e15);
    solve();
    for (int precision = 0; precision < 3; precision++)
        assert_like_model(main_setup(0), precision);
}

TEST(mixed_precision_keeps_its_digits_far_from_the_origin)
{
    make_cloud(53, 5, 1, 1, 1);
    for (int i = 0; i < model.count; i++)
        model.start[i][POSITION] += 1e5;
    solve();
    assert_like_model(main_setup(1), 1);
}

/* Masses 3 and 1 at a distance of 1 circle with an angular speed of 2, and an energy of -3/2. */
TEST(a_circular_orbit_closes_at_second_order)
{
    write_file("in.csv", "m,x,y,z,vx,vy,vz\n3,-0.25,0,0,0,-0.5,0\n1,0.75,0,0,0,1.5,0\n");
    double misses[2];
    for (int i = 0; i < 2; i++) {
        const int steps = 1000 << i;
        const json_t *report = run_app("nbody in.csv --dt %.17g --steps %d --output end.csv %s",
                                       M_PI / steps, steps, main_setup(0));
        ASSERT_NEAR(result_of(report, "energy_initial"), -1.5, 1e-14);
        ASSERT_NEAR(result_of(report, "energy_final"), -1.5, 1e-9);
        read_rows("end.csv", COLUMNS, MOST, output[0]);
        misses[i] = hypot(output[1][POSITION] - 0.75, output[1][POSITION + 1]);
    }
    ASSERT_NEAR(misses[0], 0, 1e-4);
    ASSERT_NEAR(misses[0] / misses[1], 4, 0.01);
}

/* In Henon units the energy is -1/4, and half the mass lies within 1.305 scale radii. */
TEST(the_plummer_sphere_is_one)
{
    const char *line = "nbody --bodies 9001 --softening 0 --steps 0 --output end.csv";
    const double first = result_of(run_app("%s %s", line, main_setup(0)), "energy_initial");
    ASSERT_NEAR(first, -0.25, 0.015);
    assert_int_equal(read_rows("end.csv", COLUMNS, MOST, output[0]), MOST);
    double inside = 0;
    for (int i = 0; i < MOST; i++)
        if (hypot(hypot(output[i][1], output[i][2]), output[i][3]) < 1.305 * 3 * M_PI / 16)
            inside += output[i][MASS];
    ASSERT_NEAR(inside, 0.5, 0.02);

    ASSERT_NEAR(result_of(run_app("%s %s", line, main_setup(1)), "energy_initial"), first, 1e-13);
    assert_true(result_of(run_app("%s --seed 2", line), "energy_initial") != first);
}

TEST_MAIN(cmocka_unit_test(every_scheduler_follows_the_model),
          cmocka_unit_test(each_precision_and_instruction_set_follows_the_model),
          cmocka_unit_test(many_bodies_follow_the_model),
          cmocka_unit_test(several_groups_of_bodies_agree_with_tiles),
          cmocka_unit_test(fewer_bodies_than_devices),
          cmocka_unit_test(massless_and_coincident_bodies_work_with_and_without_softening),
          cmocka_unit_test(a_galaxy_in_metres_and_kilograms_fits_a_float),
          cmocka_unit_test(mixed_precision_keeps_its_digits_far_from_the_origin),
          cmocka_unit_test(a_circular_orbit_closes_at_second_order),
          cmocka_unit_test(the_plummer_sphere_is_one))
