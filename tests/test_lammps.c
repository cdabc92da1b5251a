/* yoke lj against NIST's configurations, stored runs of LAMMPS, and LAMMPS itself. */
#include "tests/support/atoms.h"

#include <stdio.h>
#include <string.h>

static struct frame expected, found;

static FILE *open_reference(const char *folder, const char *name)
{
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", reference_folder(folder), name);
    FILE *file = fopen(path, "re");
    assert_non_null(file);
    return file;
}

static void convert(const char *name)
{
    FILE *file = open_reference("lj/nist", name);
    double *box = expected.box;
    assert_int_equal(fscanf(file, "%lf %lf %lf %d", &box[0], &box[1], &box[2], &expected.count), 4);
    assert_in_range(expected.count, 1, MOST_ATOMS);
    for (int k = 0; k < 3; k++)
        expected.low[k] = -box[k] / 2;
    for (int i = 0; i < expected.count; i++) {
        double *atom = memset(expected.atoms[i], 0, sizeof *expected.atoms);
        assert_int_equal(fscanf(file, "%*d %lf %lf %lf", &atom[0], &atom[1], &atom[2]), 3);
    }
    fclose(file);
    frame_write(&expected, "in.data", "");
}

TEST(nists_configurations_have_their_energies_and_virials)
{
    FILE *table = open_reference("lj/nist", "expected.tsv");
    char name[64];
    double cutoff = 0;
    double published[2];
    double recomputed[2];
    int rows = 0;
    assert_int_equal(fscanf(table, "%*[^\n]"), 0);
    for (; fscanf(table, "%63s %*d %*f %lf %lf %lf %*f %lf %lf %*d", name, &cutoff, &published[0],
                  &published[1], &recomputed[0], &recomputed[1]) == 6;
         rows++) {
        convert(name);
        for (int pairs = 0; pairs < 2; pairs++) {
            char job[256];
            snprintf(job, sizeof job, "lj in.data --steps 0 --cutoff %g --method %s %s", cutoff,
                     pairs ? "all-pairs" : "cells", main_setup(rows % 4));
            const json_t *report =
                rows == 2 && !pairs ? run_ranks(3, "%s", job) : run_app("%s", job);
            const double values[] = {result_of(report, "potential_energy"),
                                     3 * result_of(report, "pressure") * pow(expected.box[0], 3)};
            for (int v = 0; v < 2; v++) {
                ASSERT_NEAR(values[v] / published[v], 1, 5e-5);
                ASSERT_NEAR(values[v] / recomputed[v], 1, 1e-11);
            }
        }
    }
    fclose(table);
    assert_int_equal(rows, 8);
}

/* Its columns after the id are the atoms' last values. */
static void assert_frame_is(int number, const char *name, const char *ending, int first)
{
    static double rows[MOST_ATOMS * (VALUES + 1)];
    char path[1024];
    snprintf(path, sizeof path, "%s/%s.%s.csv", reference_folder("lj"), name, ending);
    const int columns = 1 + VALUES - first;
    expected.count = read_rows(path, columns, MOST_ATOMS, rows);
    for (ptrdiff_t i = 0; i < expected.count; i++)
        memcpy(expected.atoms[i] + first, rows + i * columns + 1,
               (size_t)(columns - 1) * sizeof *rows);
    frame_read(&found, "t.lammpstrj", number);
    assert_frames_near(&found, &expected, first, VALUES, 1e-9);
}

static void assert_like_lammps(const char *name, int ranks, const char *method, const char *options)
{
    enum { ROWS = 11, COLUMNS = 6 };
    char job[1024];
    snprintf(job, sizeof job,
             "lj %s/%s.data --cutoff 2.5 --dt 0.005 --steps 100 --thermo-every 10 --output t.csv "
             "--output t.lammpstrj --method %s %s",
             reference_folder("lj"), name, method, options);
    ranks > 1 ? run_ranks(ranks, "%s", job) : run_app("%s", job);
    assert_frame_is(0, name, "step0", FORCE);
    assert_frame_is(1, name, "step100", POSITION);
    double tables[2][ROWS * COLUMNS];
    assert_int_equal(shell("tr '\\t' , <%s/%s.thermo.tsv", reference_folder("lj"), name), 0);
    assert_int_equal(read_rows("out", COLUMNS, ROWS, tables[0]), ROWS);
    assert_int_equal(read_rows("t.csv", COLUMNS, ROWS, tables[1]), ROWS);
    for (int i = 0; i < ROWS * COLUMNS; i++)
        ASSERT_NEAR(tables[1][i], tables[0][i], 1e-10 * (1 + fabs(tables[0][i])));
}

static const char *const CASES[] = {"slab499", "liquid864"};

TEST(every_scheduler_repeats_the_runs)
{
    for (int s = 0; every_scheduler(s); s++)
        assert_like_lammps(CASES[s % 2], 1, "cells", every_scheduler(s));
}

TEST(so_do_three_ranks_and_all_pairs)
{
    for (int c = 0; c < 2; c++) {
        assert_like_lammps(CASES[c], 3, "cells", main_setup(2 * c));
        assert_like_lammps(CASES[c], 1, "all-pairs", main_setup(c));
    }
}

/* LAMMPS goes on from our data file, reads our trajectory, and writes a file for us. */
TEST(lammps_and_yoke_read_each_others_files)
{
    if (testing_gpu || shell("command -v lmp") != 0)
        skip();
    run_app("lj --atoms 701 --steps 60 --frame-every 60 --output a.data --output a.lammpstrj");
    write_file("in.lammps",
               "units lj\natom_style atomic\nread_data a.data\npair_style lj/cut 2.5\n"
               "pair_coeff 1 1 1 1\nneigh_modify delay 0\nfix 1 all nve\nthermo_modify norm no\n"
               "run 20\nprint \"$(pe:%.17g) $(ke:%.17g)\" file energies\nwrite_data b.data\n"
               "read_dump a.lammpstrj 60 x y z\nrun 0\nprint $(pe:%.17g) append energies\n");
    assert_int_equal(shell("lmp -in in.lammps -log none"), 0);
    double energies[3];
    assert_int_equal(
        sscanf(read_file("energies"), "%lf %lf %lf", &energies[0], &energies[1], &energies[2]), 3);
    for (int theirs = 0; theirs < 2; theirs++) {
        const json_t *report =
            run_app(theirs ? "lj b.data --steps 0" : "lj --atoms 701 --steps 80");
        ASSERT_NEAR(result_of(report, "potential_energy"), energies[0], 1e-8);
        ASSERT_NEAR(result_of(report, "kinetic_energy"), energies[1], 1e-8);
    }
    ASSERT_NEAR(result_of(run_app("lj a.data --steps 0"), "potential_energy"), energies[2], 1e-6);
}

TEST_MAIN(cmocka_unit_test(nists_configurations_have_their_energies_and_virials),
          cmocka_unit_test(every_scheduler_repeats_the_runs),
          cmocka_unit_test(so_do_three_ranks_and_all_pairs),
          cmocka_unit_test(lammps_and_yoke_read_each_others_files))
