/* Cell models and tissue against other programs' and published results. */
#include "tests/support/command.h"

#include <stdio.h>

#define DEVICE (testing_gpu ? "--sched gpu" : "--sched cpu")
#define ONE_DEVICE (testing_gpu ? "--sched gpu" : "--sched cpu --cpus 1")

static const char *const SOLVERS[] = {"euler", "rush-larsen", "grl2"};

/* First beats, by Myokit's CVODES from the models' CellML files. */
static const struct {
    const char *name, *trace;
    double rest, apd90, calcium;
} MODELS[] = {{"lr91", "lr91", -84.0832, 342.201, 0.00651481},
              {"tp06", "tp06_epi", -85.3746, 299.525, 0.000955943},
              {"grandi", "grandi2010_epi", -81.4271, 279.974, 0.000333673},
              {"ord", "ord2011_endo", -87.7808, 303.84, 0.000199869}};

TEST(each_model_has_its_first_beat_under_each_solver)
{
    for (int m = 0; m < COUNT_OF(MODELS); m++)
        for (int s = 0; s < COUNT_OF(SOLVERS); s++) {
            const json_t *report =
                run_app("cardiac --case cell --cycle 350 --model %s --solver %s %s", MODELS[m].name,
                        SOLVERS[s], ONE_DEVICE);
            ASSERT_NEAR(result_of(report, "apd90_ms"), MODELS[m].apd90, 1);
            ASSERT_NEAR(result_of(report, "rest_mv"), MODELS[m].rest, 0.01);
            ASSERT_NEAR(result_of(report, "peak_calcium_mm") / MODELS[m].calcium, 1, 0.01);
        }
}

TEST(each_model_follows_its_reference_trace)
{
    enum { ROWS = 10001 };
    static double own[ROWS][3];
    static double expected[ROWS][3];
    for (int m = 0; m < COUNT_OF(MODELS); m++) {
        char path[4200];
        snprintf(path, sizeof path, "%s/%s_trace.csv", reference_folder("cardiac"),
                 MODELS[m].trace);
        assert_int_equal(read_rows(path, 3, ROWS, *expected), ROWS);
        run_app("cardiac --case cell --model %s --solver grl2 --dt 0.005 --output t.csv %s",
                MODELS[m].name, ONE_DEVICE);
        assert_int_equal(read_rows("t.csv", 3, ROWS, *own), ROWS);
        for (int row = 0; row < ROWS; row++) {
            ASSERT_NEAR(own[row][0], expected[row][0], 1e-9);
            ASSERT_NEAR(own[row][1], expected[row][1], 0.15);
            ASSERT_NEAR(own[row][2] / expected[row][2], 1, 5e-4);
        }
    }
}

/* The pulse is weak, since some laws jump at -40 mV. */
TEST(each_solver_converges_at_its_order)
{
    write_file(
        "weak.json",
        "{\"duration\": 1.5, \"stimuli\": [{\"start\": 0, \"duration\": 1, \"amplitude\": 25}]}");
    for (int m = 0; m < COUNT_OF(MODELS); m++)
        for (int s = 0; s < COUNT_OF(SOLVERS); s++) {
            double ends[3];
            for (int i = 0; i < 3; i++) {
                assert_int_equal(
                    shell(
                        "$YOKE cardiac weak.json --model %s --solver %s --dt %g --report r.json %s",
                        MODELS[m].name, SOLVERS[s], 0.001 / (1 << i), ONE_DEVICE),
                    0);
                json_t *report = json_load_file("r.json", 0, nullptr);
                ends[i] = result_of(report, "end_mv");
                json_decref(report);
            }
            ASSERT_NEAR(log2((ends[0] - ends[1]) / (ends[1] - ends[2])), s == 2 ? 2 : 1, 0.15);
        }
}

/* From bench/myokit_peer.py. */
TEST(a_cable_conducts_as_in_myokit)
{
    ASSERT_NEAR(result_of(run_app("cardiac --case cable --dt 0.01 %s", DEVICE), "velocity_m_s") /
                    0.583447,
                1, 0.001);
}

/* The coarse figures are openCARP's with lumped mass, and the fine range is that of Niederer and
 * others (2011). */
TEST(niederers_slab_activates_as_published)
{
    const json_t *report = run_app("cardiac --case niederer --dx 0.5 --duration 130 %s", DEVICE);
    ASSERT_NEAR(result_at(report, "activation_ms", 0), 1.24, 0.03);
    ASSERT_NEAR(result_at(report, "activation_ms", 7), 126.27, 1.5);
    ASSERT_NEAR(result_at(report, "activation_ms", 8), 55.56, 1);
    if (testing_gpu)
        ASSERT_NEAR(result_at(run_app("cardiac --case niederer --dx 0.1 --dt 0.005 --duration 50"),
                              "activation_ms", 7),
                    (37.8 + 48.7) / 2, (48.7 - 37.8) / 2);
}

/* Two stimuli can activate a node only twice. */
TEST(the_spiral_re_enters)
{
    const char *job = testing_gpu ? "" : "--model lr91 --dx 0.5 --dt 0.1 --duration 300";
    assert_true(
        result_of(run_app("cardiac --case spiral %s %s", job, DEVICE), "most_activations") >= 4);
}

TEST(an_ellipse_of_activation_turns_with_the_fibres)
{
    static const double FIBRES[][2] = {{1, 0}, {0.6, 0.8}};
    double times[2][2];
    for (int f = 0; f < 2; f++) {
        const double *along = FIBRES[f];
        char text[512];
        snprintf(text, sizeof text,
                 "{\"model\": \"lr91\", \"size\": [10, 10], \"dx\": 0.1, \"duration\": 6, "
                 "\"diffusivity\": [0.6, 0.2], \"fibres\": [%g, %g],"
                 "\"stimuli\": [{\"ellipsoid\": [[5, 5], [1, 1]], \"amplitude\": 80}], \"probes\": "
                 "[[%g, %g], [%g, %g]]}",
                 along[0], along[1], 5 + 4 * along[0], 5 + 4 * along[1], 5 - 4 * along[1],
                 5 + 4 * along[0]);
        write_file("ellipse.json", text);
        const json_t *report = run_app("cardiac ellipse.json %s", DEVICE);
        for (int p = 0; p < 2; p++)
            times[f][p] = result_at(report, "activation_ms", p);
    }
    assert_true(times[0][1] > 1.3 * times[0][0]);
    for (int p = 0; p < 2; p++)
        ASSERT_NEAR(times[1][p] / times[0][p], 1, 0.03);
}

/* Far away, a front in a cable is a dipole of its step in voltage. */
TEST(the_ecg_of_a_cable_is_that_of_a_dipole)
{
    write_file("far.json", "{\"size\": [20], \"dx\": 0.1, \"duration\": 16, \"sample\": 8, "
                           "\"stimuli\": [{\"box\": [[0], [1.5]]}],"
                           "\"probes\": [[0], [20]], \"electrodes\": [[2010], [10, 2000]]}");
    run_app("cardiac far.json --output t.csv %s", DEVICE);
    double rows[3][5];
    assert_int_equal(read_rows("t.csv", 5, 3, *rows), 3);
    const double dipole = 0.1 * 0.1 * (rows[2][1] - rows[2][2]) / (4 * M_PI * 2000 * 2000);
    assert_true(rows[2][1] - rows[2][2] > 90);
    ASSERT_NEAR(rows[2][3] / dipole, 1, 0.01);
    ASSERT_NEAR(rows[2][4] / dipole, 0, 0.01);
}

#define CASE cmocka_unit_test

TEST_MAIN(CASE(each_model_has_its_first_beat_under_each_solver),
          CASE(each_model_follows_its_reference_trace), CASE(each_solver_converges_at_its_order),
          CASE(a_cable_conducts_as_in_myokit), CASE(niederers_slab_activates_as_published),
          CASE(the_spiral_re_enters), CASE(an_ellipse_of_activation_turns_with_the_fibres),
          CASE(the_ecg_of_a_cable_is_that_of_a_dipole))
