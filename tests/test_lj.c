/* yoke lj against a plain velocity Verlet over all pairs, and its files. */
#include "tests/support/atoms.h"

#include <stdio.h>
#include <string.h>

static struct model {
    struct frame frame;
    double cutoff, dt, mass, epsilon, sigma;
    int steps;
    double potential, kinetic, pressure;
} model;
static struct frame found;

static void add_pair(double *one, double *other, double *virial)
{
    double d[3];
    double r2 = 0;
    for (int k = 0; k < 3; k++) {
        d[k] = one[k] - other[k];
        d[k] -= model.frame.box[k] * rint(d[k] / model.frame.box[k]);
        r2 += d[k] * d[k];
        if (r2 >= model.cutoff * model.cutoff)
            return;
    }
    const double s6 = pow(model.sigma * model.sigma / r2, 3);
    const double work = 24 * model.epsilon * (2 * s6 * s6 - s6);
    model.potential += 4 * model.epsilon * (s6 * s6 - s6);
    *virial += work;
    for (int k = 0; k < 3; k++) {
        one[FORCE + k] += work * d[k] / r2;
        other[FORCE + k] -= work * d[k] / r2;
    }
}

/* Returns the virial. */
static double find_forces(void)
{
    double virial = model.potential = 0;
    for (int i = 0; i < model.frame.count; i++) {
        memset(model.frame.atoms[i] + FORCE, 0, 3 * sizeof(double));
        for (int j = 0; j < i; j++)
            add_pair(model.frame.atoms[i], model.frame.atoms[j], &virial);
    }
    return virial;
}

static void kick_and_drift(double drift)
{
    model.kinetic = 0;
    for (int i = 0; i < model.frame.count; i++)
        for (int k = 0; k < 3; k++) {
            double *atom = model.frame.atoms[i] + k;
            atom[VELOCITY] += model.dt / 2 * atom[FORCE] / model.mass;
            atom[POSITION] += drift * atom[VELOCITY];
            model.kinetic += model.mass / 2 * atom[VELOCITY] * atom[VELOCITY];
        }
}

/* Write the model's atoms to in.data, and work out where they end. */
static void solve(void)
{
    char sections[128];
    snprintf(sections, sizeof sections, "Masses\n1 %.17g\nPair Coeffs\n1 %.17g %.17g\n", model.mass,
             model.epsilon, model.sigma);
    frame_write(&model.frame, "in.data", sections);
    double virial = find_forces();
    for (int step = 0; step < model.steps; step++) {
        kick_and_drift(model.dt);
        virial = find_forces();
        kick_and_drift(0);
    }
    const double *box = model.frame.box;
    model.pressure = (2 * model.kinetic + virial) / (3 * box[0] * box[1] * box[2]);
}

static const json_t *assert_like_model(int ranks, const char *options)
{
    char job[512];
    snprintf(
        job, sizeof job,
        "lj in.data --cutoff %.17g --dt %.17g --steps %d --frame-every %d --output t.lammpstrj %s",
        model.cutoff, model.dt, model.steps, model.steps, options);
    const json_t *report = ranks > 1 ? run_ranks(ranks, "%s", job) : run_app("%s", job);
    ASSERT_NEAR(result_of(report, "potential_energy"), model.potential, 1e-9 * model.frame.count);
    ASSERT_NEAR(result_of(report, "kinetic_energy"), model.kinetic, 1e-9 * model.frame.count);
    ASSERT_NEAR(result_of(report, "pressure"), model.pressure, 1e-9);
    frame_read(&found, "t.lammpstrj", 1);
    assert_frames_near(&found, &model.frame, POSITION, VALUES, 1e-7);
    return report;
}

static void assert_like_model_by_pairs(int ranks, const char *options)
{
    char more[128];
    snprintf(more, sizeof more, "--method all-pairs %s", options);
    assert_like_model(ranks, more);
}

/* A shaken cubic lattice that fills the box, with velocities of up to `speed`. */
static void make_lattice(uint64_t *seed, const int sites[3], double spacing, double speed)
{
    model = (struct model){
        .cutoff = 2.5, .dt = 0.004, .mass = 1, .epsilon = 1, .sigma = 1, .steps = 23};
    struct frame *frame = &model.frame;
    frame->count = sites[0] * sites[1] * sites[2];
    for (int k = 0; k < 3; k++) {
        frame->low[k] = 9 * random_fraction(seed) - 6;
        frame->box[k] = sites[k] * spacing;
    }
    for (int i = 0; i < frame->count; i++)
        for (int k = 0, site = i; k < 3; site /= sites[k++]) {
            frame->atoms[i][POSITION + k] =
                (site % sites[k] + 0.15 * random_fraction(seed)) * spacing;
            frame->atoms[i][VELOCITY + k] = speed * (2 * random_fraction(seed) - 1);
        }
}

TEST(odd_boxes_follow_the_model_by_both_methods)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 8; trial++) {
        int sites[3];
        for (int k = 0; k < 3; k++)
            sites[k] = (int)random_between(&seed, 3, k == trial % 3 ? 19 : 7);
        const double sigma = 0.5 + random_fraction(&seed);
        make_lattice(&seed, sites, sigma * (1.1 + random_fraction(&seed)), 3);
        const double *box = model.frame.box;
        const double half = fmin(box[0], fmin(box[1], box[2])) / 2;
        model.cutoff = fmin(half, sigma * (1 + 3 * random_fraction(&seed)));
        model.sigma = sigma;
        model.mass = 0.5 + random_fraction(&seed);
        model.epsilon = 0.5 + random_fraction(&seed);
        solve();
        assert_like_model(1, main_setup(trial % 4));
        assert_like_model_by_pairs(1, main_setup(trial / 2));
    }
}

/* A GPU computes each pair of so many once. */
TEST(the_methods_agree_on_many_atoms)
{
    const char *job = "lj --atoms 7001 --steps 9";
    const double energy = result_of(run_app("%s --sched cpu", job), "potential_energy");
    const json_t *report = run_app("%s --method all-pairs %s", job, main_setup(0));
    ASSERT_NEAR(result_of(report, "potential_energy"), energy, 1e-7);
}

TEST(three_ranks_and_every_instruction_set_follow_the_model)
{
    uint64_t seed = 2;
    make_lattice(&seed, (int[]){5, 19, 7}, 1.15, 3);
    solve();
    assert_like_model(3, main_setup(2));
    assert_like_model_by_pairs(3, main_setup(2));
    assert_like_model(1, "--verify");
    assert_like_model_by_pairs(1, "--verify");
    for (int level = 0; !testing_gpu && level < 2; level++) {
        command_wrap(level ? "env YOKE_SIMD=avx2" : "env YOKE_SIMD=plain");
        assert_like_model(1, "--sched cpu");
        assert_like_model_by_pairs(1, "--sched cpu");
    }
    command_wrap("");
}

/* Its one cell has 27 images, which are more than a GPU's shared memory holds. */
TEST(a_cutoff_of_half_the_box_is_allowed)
{
    uint64_t seed = 3;
    make_lattice(&seed, (int[]){9, 9, 9}, 1.125, 1);
    model.cutoff = 9 * 1.125 / 2;
    model.steps = 5;
    solve();
    assert_like_model(1, main_setup(0));
    assert_like_model_by_pairs(1, main_setup(0));
}

/* Nothing moves at first, so the lists are expected to last. Then two atoms fly apart. */
TEST(a_sudden_fast_atom_misses_no_pair)
{
    uint64_t seed = 4;
    make_lattice(&seed, (int[]){5, 5, 5}, 3.1, 0);
    memcpy(model.frame.atoms[1], model.frame.atoms[0], 3 * sizeof(double));
    model.frame.atoms[1][POSITION] += 0.65;
    model.dt = 0.002;
    model.steps = 60;
    solve();
    for (int s = 0; s < 2; s++)
        assert_true(result_of(assert_like_model(1, main_setup(s)), "list_builds") > 10);
}

/* Two slabs, in a box that is mostly empty, come together in one layer. */
TEST(crowding_makes_more_room)
{
    uint64_t seed = 5;
    make_lattice(&seed, (int[]){11, 11, 2}, 1.12, 0.5);
    struct frame *frame = &model.frame;
    frame->low[2] = 0;
    frame->box[2] = 29.5;
    for (int i = 0; i < frame->count; i++) {
        const int side = i < frame->count / 2 ? -1 : 1;
        frame->atoms[i][POSITION + 2] = 1.45 + 2 * side;
        frame->atoms[i][VELOCITY + 2] -= 3 * side;
    }
    model.steps = 130;
    solve();
    assert_like_model(1, main_setup(0));
    assert_like_model(2, main_setup(2));
}

TEST(a_lone_atom_crosses_a_vast_box_or_many_small_ones)
{
    for (int vast = 0; vast < 2; vast++) {
        uint64_t seed = 6;
        make_lattice(&seed, (int[]){1, 1, 1}, vast ? 1e6 : 5, 100);
        solve();
        assert_like_model(1, main_setup(0));
    }
}

/* LAMMPS gives these figures. */
TEST(a_lattice_at_rest_has_its_known_energy_and_pressure)
{
    const json_t *report =
        run_app("lj --atoms %d --temperature 0 --steps 3 %s", 4 * 29 * 30 * 30, main_setup(0));
    ASSERT_NEAR(result_of(report, "potential_energy") / (4 * 29 * 30 * 30), -6.7733680532536,
                1e-11);
    ASSERT_NEAR(result_of(report, "pressure"), -6.2353172700856, 1e-11);
    report = run_app("lj --atoms 1001 --steps 0");
    assert_int_equal(parameter_of(report, "atoms"), 1001);
    ASSERT_NEAR(result_of(report, "temperature"), 1.44, 1e-13);
}

/* Free atoms that start at rest warm as T (1 - exp(-2 t / damping)). */
TEST(the_thermostat_warms_a_gas_at_its_rate_on_any_devices)
{
    uint64_t seed = 7;
    make_lattice(&seed, (int[]){10, 10, 10}, 30, 0);
    frame_write(&model.frame, "in.data", "Masses\n1 3\n");
    const char *job = "lj in.data --thermostat langevin --temperature 2 --damping 0.5 --dt 0.01 "
                      "--steps 300 --thermo-every 25";
    const double kinetic =
        result_of(run_app("%s --output t.csv %s", job, main_setup(0)), "kinetic_energy");
    double rows[13][6];
    double mean = 0;
    assert_int_equal(read_rows("t.csv", 6, 13, rows[0]), 13);
    for (int row = 1; row < 13; row++) {
        const double ratio = rows[row][1] / (2 * (1 - exp(-row)));
        ASSERT_NEAR(ratio, 1, 0.09);
        mean += ratio / 12;
    }
    ASSERT_NEAR(mean, 1, 0.035);
    ASSERT_NEAR(result_of(run_app("%s %s", job, main_setup(1)), "kinetic_energy"), kinetic, 1e-9);
    ASSERT_NEAR(result_of(run_app("%s --method all-pairs", job), "kinetic_energy"), kinetic, 1e-9);
    assert_true(fabs(result_of(run_app("%s --seed 2", job), "kinetic_energy") - kinetic) > 1e-3);
}

TEST(a_runaway_atom_is_named_on_any_device)
{
    uint64_t seed = 8;
    make_lattice(&seed, (int[]){3, 3, 7}, 4, 0);
    memcpy(model.frame.atoms[41], model.frame.atoms[40], 3 * sizeof(double));
    frame_write(&model.frame, "same.data", "");
    /* The first step leaves them 0.3 apart. */
    model.frame.atoms[41][POSITION] += 1.3;
    model.frame.atoms[41][VELOCITY] = -200;
    frame_write(&model.frame, "in.data", "");
    for (int trial = 0; trial < 4; trial++) {
        const char *method = trial % 2 ? "all-pairs" : "cells";
        assert_int_equal(shell("%s $YOKE lj in.data --quiet --output o.data --method %s %s",
                               trial < 2 ? "" : "$MPIRUN -q -n 2", method, main_setup(0)),
                         1);
        assert_one_line("atom 42 ran away in step 2");
        assert_null(read_file("o.data"));
        if (trial >= 2)
            continue;
        assert_int_equal(shell("$YOKE lj same.data --method %s %s", method, main_setup(0)), 1);
        assert_one_line("two atoms are at one place");
    }
}

TEST(a_slowdown_and_progress_count_steps_whatever_a_list_serves)
{
    const json_t *report = run_app("lj --atoms 4000 --steps 80 --gpus 0 --cpu-teams 2 "
                                   "--split cpu0=0.5,cpu1=0.5 --slow cpu1=40@20");
    assert_true(device_value(report, 1, "busy_seconds") >
                4 * device_value(report, 0, "busy_seconds"));
    const json_t *marks = json_object_get(report, "progress");
    const json_t *last = json_array_get(marks, json_array_size(marks) - 1);
    assert_in_range(json_number_value(json_array_get(last, 0)), 30, 80);
}

#define MELT                                                                                       \
    "lj --atoms 499 --thermostat langevin --temperature 1 --thermo-every 8 --frame-every 10"

TEST(a_resumed_run_has_the_same_records)
{
    double tables[2][5][6];
    run_app(MELT " --steps 30 --output a.lammpstrj --output a.csv");
    const char *job = MELT " --output b.lammpstrj --output b.csv --checkpoint c.h5";
    run_ranks(2, "%s --steps 13", job);
    assert_int_equal(shell("echo 'ITEM: half a frame' >>b.lammpstrj"), 0);
    run_app("%s --steps 30 --resume --method all-pairs", job);
    frame_read(&model.frame, "a.lammpstrj", 3);
    frame_read(&found, "b.lammpstrj", 3);
    assert_int_equal(found.step, 30);
    assert_frames_near(&found, &model.frame, POSITION, VALUES, 1e-9);
    assert_int_equal(read_rows("a.csv", 6, 5, tables[0][0]), 5);
    assert_int_equal(read_rows("b.csv", 6, 5, tables[1][0]), 5);
    for (int i = 0; i < 5 * 6; i++)
        ASSERT_NEAR(tables[1][i / 6][i % 6], tables[0][i / 6][i % 6], 1e-7);
    assert_int_equal(shell("sed -i 2s/0/1/ b.lammpstrj; $YOKE %s --steps 40 --resume", job), 2);
    assert_one_line("b.lammpstrj is missing, or has changed");

    assert_int_equal(shell("cp $TESTS/stored/lj-1.h5 . && chmod u+w lj-1.h5"), 0);
    job = "lj --atoms 32 --cutoff 1.5 --steps 9";
    const double pressure = result_of(run_app("%s", job), "pressure");
    ASSERT_NEAR(result_of(run_app("%s --checkpoint lj-1.h5 --resume", job), "pressure"), pressure,
                1e-12);
}

TEST(a_full_disk_leaves_whole_frames)
{
    assert_int_equal(
        shell("ulimit -f 400; $YOKE " MELT " --quiet --sched cpu --output t.lammpstrj"), 1);
    assert_one_line("cannot write t.lammpstrj");
    assert_int_equal(shell("n=$(wc -l <t.lammpstrj); test $n -gt 0 -a $((n %% 508)) = 0"), 0);
}

#define HEAD "2 atoms\n2 atom types\n0 6 xlo xhi\n0 6 ylo yhi\n-3 3 zlo zhi\n"
#define ATOMS "Atoms\n\n1 1 1 1 1\n2 2 2.5 1 1\n"

TEST(files_as_people_save_them_are_read)
{
    static const char *const FILES[] = {
        HEAD ATOMS "Velocities\n1 0 0 0\n2 0 3 0",
        "\xef\xbb\xbf"
        "5 atoms of argon\r\nand more title\r\n\r\n2 ATOMS # two\r\n0 bonds\r\n0\t6\txlo  xhi\r\n"
        "0 6 ylo yhi\r\n-3 3 zlo zhi\r\n0 0 0 xy xz yz\r\n\r\nmasses\r\n1 1.0\r\nATOMS # atomic\r\n"
        "900 1 8.5 1 1 -1 0 2\r\n\r\n  7 1 1e0 +1 1 0 0 0 # first\r\nvelocities\r\n900 0 3 0\r\n7 "
        "0 0 0\r\n\r\n",
        "units = lj\n" HEAD "PairIJ Coeffs # lj/cut/opt\n1 1 1 1 2\n1 2 1 1 2\n2 2 1 1 2\n" ATOMS
        "Velocities\n1 0 0 0\n2 0 3 0\n"};
    for (int f = 0; f < COUNT_OF(FILES); f++) {
        write_file("in.data", FILES[f]);
        for (int again = 0; again < 2; again++) {
            const json_t *report = run_app("lj in.data --steps 0 --output in.data");
            ASSERT_NEAR(result_of(report, "potential_energy"), 4 * (pow(1.5, -12) - pow(1.5, -6)),
                        1e-14);
            ASSERT_NEAR(result_of(report, "kinetic_energy"), 4.5, 1e-14);
        }
        assert_contains(read_file("in.data"),
                        f == 1 ? "\n900 1 2.5 1 1 0 0 2\n" : "\n2 2 2.5 1 1 0 0 0\n");
    }
}

TEST(bad_files_and_options_are_refused)
{
    static const char *const FILES[][2] = {
        {"", "in.data:1: the header has no line such as"},
        {"2 atoms\n0 6 xlo xhi\n" ATOMS,
         "in.data:3: the header has no line that ends in 'ylo yhi'"},
        {"t\n1e10 atoms\n", "in.data:2: the number of atoms"},
        {"title, units = real\n" HEAD ATOMS, "in.data:1: its units are 'real'"},
        {HEAD "3 bonds\n" ATOMS, "in.data:6: 'bonds' is not part"},
        {HEAD "0 0.5 0 xy xz yz\n" ATOMS, "tilted"},
        {HEAD, "no Atoms section"},
        {HEAD "Masses\n1 1\n2 2\n" ATOMS, "in.data:8: the types differ in mass"},
        {HEAD "Atoms # full\n", "the style is 'full'"},
        {HEAD "Atoms\n1 1 0 1 1 1\n", "in.data:7: an atom of style atomic"},
        {HEAD "Atoms\n1 1 1,5 1 1\n", "in.data:7: '1,5' is not a number"},
        {HEAD "Atoms\n1 1 nan 1 1\n", "'nan' is not a number"},
        {HEAD "Atoms\n1 3 1 1 1\n", "a type is a whole number from 1 to 2"},
        {HEAD "Atoms\n1 1 1e300 1 1\n", "boxes away"},
        {HEAD "Atoms\n1 1 1 1 1\n", "Atoms ends after 1 of its 2 rows"},
        {HEAD "Atoms\n1 1 1 1 1\n1 1 2 2 2\n", "in.data:8: atom 1 is on line 7 too"},
        {HEAD ATOMS "3 1 4 4 0\n", "in.data:10: Atoms has more than the 2 rows"},
        {HEAD ATOMS "Velocities\n3 0 0 0\n", "there is no atom 3"},
        {HEAD ATOMS "Bonds\n", "'Bonds' is not part"}};
    for (int f = 0; f < COUNT_OF(FILES); f++) {
        write_file("in.data", FILES[f][0]);
        assert_int_equal(shell("$YOKE lj in.data"), 2);
        assert_one_line(FILES[f][1]);
    }
    static const char *const OPTIONS[][2] = {
        {"in.data --cutoff 3.0001", "over half of the box"},
        {"in.data --atoms 9", "in place of a file"},
        {"in.data --temperature 1", "needs --thermostat"},
        {"in.data --output in.data --checkpoint r.h5", "would replace"},
        {"--thermostat langevin", "needs a --temperature"},
        {"--output a.xyz", ".data, .lammpstrj or .csv"},
        {"--atoms 20000 --cutoff 14", "--method all-pairs"}};
    write_file("in.data", HEAD ATOMS);
    for (int o = 0; o < COUNT_OF(OPTIONS); o++) {
        assert_int_equal(shell("$YOKE lj %s", OPTIONS[o][0]), 2);
        assert_one_line(OPTIONS[o][1]);
    }
}

TEST_MAIN(cmocka_unit_test(a_slowdown_and_progress_count_steps_whatever_a_list_serves),
          cmocka_unit_test(odd_boxes_follow_the_model_by_both_methods),
          cmocka_unit_test(the_methods_agree_on_many_atoms),
          cmocka_unit_test(three_ranks_and_every_instruction_set_follow_the_model),
          cmocka_unit_test(a_cutoff_of_half_the_box_is_allowed),
          cmocka_unit_test(a_sudden_fast_atom_misses_no_pair),
          cmocka_unit_test(crowding_makes_more_room),
          cmocka_unit_test(a_lone_atom_crosses_a_vast_box_or_many_small_ones),
          cmocka_unit_test(a_lattice_at_rest_has_its_known_energy_and_pressure),
          cmocka_unit_test(the_thermostat_warms_a_gas_at_its_rate_on_any_devices),
          cmocka_unit_test(a_runaway_atom_is_named_on_any_device),
          cmocka_unit_test(a_resumed_run_has_the_same_records),
          cmocka_unit_test(a_full_disk_leaves_whole_frames),
          cmocka_unit_test(files_as_people_save_them_are_read),
          cmocka_unit_test(bad_files_and_options_are_refused))
