/* yoke nbody against a Plummer sphere of 1024 bodies, advanced by NumPy and by REBOUND's IAS15.
 * The files are in $YOKE_REFERENCE_DATA/nbody. */
#include "tests/support/command.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { BODIES = 1024 };

static const double ENERGY_INITIAL = -0.2473424411868562;
static const double ENERGY_FINAL = -0.2473431350213116;

static double output[BODIES][7];
static double expected[BODIES][6];

static const char *data(const char *suffix)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/nbody/plummer1024%s.csv", getenv("YOKE_REFERENCE_DATA") ?: "",
             suffix);
    return path;
}

static const json_t *advance(const char *options, const char *precision, double dt, int steps)
{
    const json_t *report =
        run_app("nbody '%s' --softening 0.05 --gravity 1 --dt %.17g --steps %d --output end.csv "
                "--precision %s %s",
                data(""), dt, steps, precision, options);
    assert_int_equal(read_rows("end.csv", 7, BODIES, output[0]), BODIES);
    return report;
}

static double distance_from(const char *suffix, int columns)
{
    assert_int_equal(read_rows(data(suffix), 6, BODIES, expected[0]), BODIES);
    double largest = 0;
    for (int i = 0; i < BODIES; i++)
        for (int k = 0; k < columns; k++)
            largest = fmax(largest, fabs(output[i][k + 1] - expected[i][k]));
    return largest;
}

static void assert_matches(const char *options, const char *precision, double tolerance)
{
    const json_t *report = advance(options, precision, 1.0 / 128, 128);
    ASSERT_NEAR(distance_from(".end-kdk", 6), 0, tolerance);
    ASSERT_NEAR(result_of(report, "energy_initial"), ENERGY_INITIAL, tolerance / 100);
    ASSERT_NEAR(result_of(report, "energy_final"), ENERGY_FINAL, tolerance / 100);
}

TEST(the_leapfrog_matches_numpy)
{
    static const char *const SCHEDULERS[] = {"adaptive", "static", "dmdas", "lws", "eager"};
    for (int s = 0; main_setup(s); s++)
        assert_matches(main_setup(s), "double", 1e-12);
    for (int s = 0; s < COUNT_OF(SCHEDULERS); s++) {
        char options[64];
        snprintf(options, sizeof options, "--sched %s --gpus %d", SCHEDULERS[s], testing_gpu);
        assert_matches(options, "double", 1e-12);
    }
}

TEST(lower_precisions_match_to_their_rounding)
{
    for (int s = 0; s < 2; s++) {
        assert_matches(main_setup(s), "mixed", 1e-5);
        assert_matches(main_setup(s), "single", 2e-4);
    }
}

TEST(shorter_steps_approach_the_true_trajectory)
{
    advance(main_setup(0), "double", 1.0 / 512, 512);
    ASSERT_NEAR(distance_from(".end-ias15", 3), 0, 1.1e-4 / 16);
}

/* One step of length 1 moves a body by its velocity and half its acceleration. */
TEST(accelerations_match_the_extended_precision_sums)
{
    static double start[BODIES][7];
    static double pulls[BODIES][4];
    advance(main_setup(1), "double", 1, 1);
    read_rows(data(""), 7, BODIES, start[0]);
    assert_int_equal(read_rows(data(".accel"), 4, BODIES, pulls[0]), BODIES);
    for (int i = 0; i < BODIES; i++)
        for (int k = 0; k < 3; k++)
            ASSERT_NEAR(2 * (output[i][k + 1] - start[i][k + 1] - start[i][k + 4]), pulls[i][k],
                        1e-14);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_leapfrog_matches_numpy),
        cmocka_unit_test(lower_precisions_match_to_their_rounding),
        cmocka_unit_test(shorter_steps_approach_the_true_trajectory),
        cmocka_unit_test(accelerations_match_the_extended_precision_sums)};
    if (access(data(""), R_OK) != 0) {
        printf("%s is missing\n", data(""));
        return SKIPPED;
    }
    testing_begin(argc, argv);
    return cmocka_run_group_tests(tests, nullptr, nullptr) != 0;
}
