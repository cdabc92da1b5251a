/* cg and vorticity against direct solutions and Ghia's tables, in $YOKE_REFERENCE_DATA. */
#include "tests/support/command.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NODES = 129, POINTS = 17 };

static FILE *open_table(const char *folder, const char *name)
{
    char path[PATH_MAX];
    char header[256];
    snprintf(path, sizeof path, "%s/%s", reference_folder(folder), name);
    FILE *file = fopen(path, "re");
    if (!file || !fgets(header, sizeof header, file))
        FAIL("cannot read %s", path);
    return file;
}

static double column_of(const char *line, int column)
{
    while (column-- > 0)
        line = strchr(line, '\t') + 1;
    return strtod(line, nullptr);
}

TEST(matrices_have_the_norms_of_their_direct_solutions)
{
    FILE *table = open_table("cg", "expected.tsv");
    char line[256];
    int count = 0;
    for (; fgets(line, sizeof line, table); count++) {
        char job[PATH_MAX];
        snprintf(job, sizeof job, "cg '%s/%.*s'", reference_folder("cg"), (int)strcspn(line, "\t"),
                 line);
        /* Smaller ones are a single item. */
        const bool divisible = column_of(line, 1) > 256;
        for (int s = 0; main_setup(s) && (s == 0 || divisible); s++) {
            const json_t *report = run_app("%s %s", job, main_setup(s));
            ASSERT_NEAR(result_of(report, "solution_norm") / column_of(line, 3), 1, 1e-8);
            ASSERT_NEAR(result_of(report, "iterations") / column_of(line, 9), 1, 0.1);
            assert_int_equal(parameter_of(report, "nonzeros"), column_of(line, 2));
        }
        if (strstr(line, "494_bus"))
            ASSERT_NEAR(result_of(run_ranks(3, "%s", job), "solution_norm") / column_of(line, 3), 1,
                        1e-8);
    }
    fclose(table);
    assert_int_equal(count, 11);
}

TEST(matrices_that_cg_cannot_solve_are_refused)
{
    static const char *const CASES[][2] = {{"row_3by4", "not square"},
                                           {"nist_ex1", "not symmetric"},
                                           {"coordinate_skew_symmetric_row", "skew-symmetric"},
                                           {"array_symmetric", "not positive definite"},
                                           {"eye3_complex", "'complex'"},
                                           {"dim_over_32_bit", "too large"}};
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        assert_int_equal(shell("$YOKE cg '%s/reject/%s.mtx' %s", reference_folder("cg"),
                               CASES[i][0], main_setup(0)),
                         2);
        assert_one_line(CASES[i][1]);
    }
}

static void assert_profile(const char *name, int re, int velocity, double tolerance)
{
    static double lines[NODES][3];
    assert_int_equal(read_rows("lines.csv", 3, NODES, lines[0]), NODES);
    FILE *table = open_table("cavity", name);
    char line[256];
    int count = 0;
    for (; fgets(line, sizeof line, table); count++)
        if (re != 1 || !strstr(line, "Re400-misprint"))
            ASSERT_NEAR(lines[(int)column_of(line, 0)][velocity], column_of(line, 2 + re),
                        tolerance);
    fclose(table);
    assert_int_equal(count, POINTS);
}

TEST(the_cavity_matches_newtons_method_and_ghia)
{
    FILE *summary = open_table("cavity", "discrete_summary.tsv");
    char line[256];
    for (int re = 0; re < 3; re++) {
        assert_non_null(fgets(line, sizeof line, summary));
        const json_t *report =
            run_app("vorticity --re %g --size %g --output lines.csv %s", column_of(line, 1),
                    column_of(line, 0), testing_gpu ? "--sched gpu" : "--gpus 0");
        ASSERT_NEAR(result_of(report, "psi_min"), column_of(line, 2), 1e-7);
        assert_profile("discrete129_u.tsv", re, 1, 1e-6);
        assert_profile("discrete129_v.tsv", re, 2, 1e-6);
        assert_profile("ghia_u.tsv", re, 1, 0.015);
        assert_profile("ghia_v.tsv", re, 2, 0.015);
    }
    fclose(summary);
}

TEST_MAIN(cmocka_unit_test(matrices_have_the_norms_of_their_direct_solutions),
          cmocka_unit_test(matrices_that_cg_cannot_solve_are_refused),
          cmocka_unit_test(the_cavity_matches_newtons_method_and_ghia))
