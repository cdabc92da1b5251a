/* yoke cardiac: its meshes, its files, and the same answer on any devices. */
#include "apps/cardiac/mesh.h"
#include "tests/support/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A thick shell with turning fibres, a scar and a blocked region. */
#define SHELL                                                                                      \
    "{\"size\": [6.5, 3.5, 2.5], \"dx\": 0.25, \"duration\": 6, \"sample\": 0.5, "                 \
    "\"diffusivity\": [0.3, 0.1],\n"                                                               \
    "\"fibres\": {\"angles\": [60, -45]},\n"                                                       \
    "\"regions\": [{\"tissue\": false}, {\"ellipsoid\": [[3, 2, 1], [3.6, 2, 1.6]], \"tissue\": "  \
    "true},\n"                                                                                     \
    "  {\"ellipsoid\": [[3, 2, 1], [1, 0.6, 0.5]], \"tissue\": false},\n"                          \
    "  {\"box\": [[4], [9]], \"coupling\": 0.5, \"conductances\": {\"Na\": 0.7}}],\n"              \
    "\"stimuli\": [{\"box\": [[0], [1.2]], \"amplitude\": 80}],\n"                                 \
    "\"probes\": [[1, 2, 1], [3, 1, 1]], \"electrodes\": [[9, 2, 1]]}\n"

enum { ROWS = 13, COLUMNS = 4 };

static void assert_same_traces(const char *path)
{
    double rows[2][ROWS][COLUMNS];
    assert_int_equal(read_rows("a.csv", COLUMNS, ROWS, *rows[0]), ROWS);
    assert_int_equal(read_rows(path, COLUMNS, ROWS, *rows[1]), ROWS);
    assert_true(rows[0][ROWS - 1][2] > -20);
    for (int i = 0; i < ROWS * COLUMNS; i++)
        ASSERT_NEAR(rows[1][i / COLUMNS][i % COLUMNS], rows[0][i / COLUMNS][i % COLUMNS], 1e-8);
}

TEST(any_devices_ranks_and_restart_give_the_same_traces)
{
    write_file("shell.json", SHELL);
    static const char *const JOBS[] = {"", "--model lr91 --solver grl2", "--model ord",
                                       "--model grandi"};
    for (int j = 0; j < COUNT_OF(JOBS); j++) {
        run_app("cardiac shell.json %s --output a.csv --sched cpu --cpus 1", JOBS[j]);
        for (int s = 0; main_setup(s) && (j == 0 || s < 2); s++) {
            run_app("cardiac shell.json %s --output b.csv %s", JOBS[j], main_setup(s));
            assert_same_traces("b.csv");
        }
    }
    run_app("cardiac shell.json --output a.csv --sched cpu");
    run_ranks(3, "cardiac shell.json --output b.csv --duration 3.1 --checkpoint c.h5");
    run_app("cardiac shell.json --output b.csv --checkpoint c.h5 --resume --verify %s",
            main_setup(1));
    assert_same_traces("b.csv");
    assert_int_equal(shell("sed -i s/0.7/0.6/ shell.json; $YOKE cardiac shell.json --output b.csv "
                           "--checkpoint c.h5 --resume"),
                     2);
    assert_one_line("is of another problem");
}

TEST(every_scheduler_gives_the_same_voltages)
{
    write_file("shell.json", SHELL);
    const double mean = result_of(run_app("cardiac shell.json --steps 60 --sched cpu"), "mean_mv");
    for (int s = 0; every_scheduler(s); s++)
        ASSERT_NEAR(
            result_of(run_app("cardiac shell.json --steps 60 %s", every_scheduler(s)), "mean_mv"),
            mean, 1e-9);
}

TEST(a_cell_is_paced_and_resumed)
{
    const double first = result_of(
        run_app("cardiac --case cell --beats 1 --cycle 350 --checkpoint cell.h5"), "apd90_ms");
    const double third =
        result_of(run_app("cardiac --case cell --beats 3 --cycle 350 --cpus 1"), "apd90_ms");
    assert_true(third < first - 5);
    ASSERT_NEAR(
        result_of(
            run_ranks(2, "cardiac --case cell --beats 3 --cycle 350 --checkpoint cell.h5 --resume"),
            "apd90_ms"),
        third, 1e-6);
}

/* Uncoupled tissue is so many lone cells. */
TEST(a_regions_conductances_act_as_in_a_lone_cell)
{
#define PULSE                                                                                      \
    "\"duration\": 380, \"sample\": 20, \"stimuli\": [{\"start\": 0, \"duration\": 1, "            \
    "\"amplitude\": 52}]"
    write_file("lone.json", "{\"conductances\": {\"Kr\": 0.1, \"Ks\": 0.8}, " PULSE "}");
    write_file("row.json",
               "{\"size\": [2], \"dx\": 1, \"diffusivity\": 1e-9, \"probes\": [[0], [1]], "
               "\"conductances\": {\"ks\": 0.8},"
               "\"regions\": [{\"box\": [[1], [1]], \"conductances\": {\"Kr\": 0.1}}], " PULSE "}");
    double lone[20][3];
    double row[20][3];
    run_app("cardiac lone.json --output t.csv %s", main_setup(0));
    assert_int_equal(read_rows("t.csv", 3, 20, *lone), 20);
    run_app("cardiac row.json --output t.csv %s", main_setup(0));
    assert_int_equal(read_rows("t.csv", 3, 20, *row), 20);
    for (int r = 0; r < 20; r++)
        ASSERT_NEAR(row[r][2], lone[r][1], 1e-3);
    assert_true(row[17][2] > row[17][1] + 20);
}

TEST(a_failure_names_its_place_and_time)
{
    write_file("wild.json", "{\"size\": [4, 3], \"dx\": 0.5, \"duration\": 400, \"stimuli\": "
                            "[{\"box\": [[2.5, 1], [2.5, 1]], \"start\": 3, \"amplitude\": 1e5}]}");
    assert_int_equal(shell("$YOKE cardiac wild.json --output wild.vti %s", main_setup(1)), 1);
    assert_one_line("at 3.02 ms, the cell at (2.5, 1, 0) mm");
    assert_null(read_file("wild.vti"));
}

TEST(bad_settings_are_refused_with_their_line)
{
    static const char *const CASES[][3] = {
        {"{\"size\": [1],\n\"model\": \"a:b\"}", "",
         "in.json:2: \"model\" must be lr91, tp06, grandi or ord"},
        {"{\"stimuli\": [{},\n\n {\"strat\": 1}]}", "",
         "in.json:3: \"strat\" is not a setting here; those are label"},
        {"{\"dx\": 1,\n\"DX\": 2}", "", "in.json:2: \"dx\" is given twice"},
        {"{\"size\": [1]\n\"dx\": 1}", "", "in.json:2: this is not JSON"},
        {"[1]", "", "must be an object"},
        {"{\"size\": [1, 2, 3, 4]}", "", "\"size\" needs up to 3 numbers"},
        {"{\"size\": 5}", "", "\"size\" needs up to 3 numbers"},
        {"{\"size\": [1e4, 1e4, 1e4]}", "", "over the limit of 2^31"},
        {"{\"size\": [2],\n\"probes\": [[1], [3]]}", "",
         "in.json:2: (3, 0, 0) is not in the tissue"},
        {"{\"size\": [2], \"stimuli\": [\n{\"box\": [[5], [6]]}]}", "",
         "in.json:2: stimulus 1 reaches no tissue"},
        {"{\"stimuli\": [{\"count\": 2}]}", "", "needs a \"period\""},
        {"{\"regions\": [{\"label\": 2}]}", "", "needs a \"mask\""},
        {"{\"regions\": [{\"tissue\": false}]}", "", "leave no tissue"},
        {"{\"conductances\": {\"Ks\": 0}}", "--model lr91", "lr91 has no current Ks"},
        {"{\"mask\": \"in.json\"}", "", "in.json is not a .npy file"},
        {"{\"mask\": \"m.csv\"}", "--output m.csv", "--output would replace m.csv"},
        {"{}", "--case cell", "either a file or a --case"},
        {"{}", "--beats 2", "are for --case cell"},
        {"{}", "--solver euler --dt 0.01", "the limit is 0.0015 ms for tp06 under euler"},
        {"{\"size\": [1, 1, 1], \"dx\": 0.1}", "--dt 0.05",
         "the limit is 0.0383 ms for tp06 under rush-larsen on this grid"}};
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        write_file("in.json", CASES[i][0]);
        assert_int_equal(shell("$YOKE cardiac in.json --gpus 0 %s", CASES[i][1]), 2);
        assert_one_line(CASES[i][2]);
    }
}

/* ---- Meshes ---- */

enum { MOST = 7 * 7 * 7 };

static void make_random_heart(struct heart *heart, struct pool *pool, uint64_t *seed)
{
    *heart =
        (struct heart){.diffusivity = {1, 0.05 + random_fraction(seed)}, .couplings = {0, 1, 0.3}};
    double size[AXES];
    for (int axis = 0; axis < AXES; axis++)
        size[axis] = (double)random_between(seed, 1, 7);
    ASSERT_OK(voxels_create(&heart->regions, pool, size, 0.5, 0));
    heart->labels = random_bits(seed) % 2 ? heart->regions.at : nullptr;
    heart->fibres.field = pool_new(pool, (size_t)AXES * MOST, sizeof(float));
    for (int voxel = 0; voxel < voxels_count(&heart->regions); voxel++) {
        heart->regions.at[voxel] =
            voxel && random_fraction(seed) < 0.25 ? EMPTY : (uint8_t)random_between(seed, 1, 2);
        for (int axis = 0; axis < AXES; axis++)
            heart->fibres.field[AXES * voxel + axis] = (float)(random_fraction(seed) - 0.5);
    }
}

/* The matrix of volumes times rates. Returns the bound on its damping. */
static double assemble(const struct mesh *mesh, struct pool *pool, double matrix[MOST][MOST],
                       double volumes[MOST])
{
    double bound = 0;
    memset(matrix, 0, MOST * sizeof *matrix);
    for (int item = 0; item < mesh_items(mesh); item++) {
        struct cardiac_wiring *wiring = pool_new(pool, 1, mesh_wiring_bytes(mesh));
        bound = fmax(bound, mesh_wire(mesh, item, wiring));
        for (int n = 0, node = item * CARDIAC_BLOCK; n < CARDIAC_BLOCK && node < mesh->count;
             n++, node++) {
            volumes[node] = wiring->volumes[n];
            for (int l = 0; l < mesh->links; l++) {
                const struct cardiac_link link = wiring->links[l][n];
                assert_true(abs(link.offset) <= mesh->reach);
                matrix[node][node + link.offset] += volumes[node] * link.rate;
                matrix[node][node] -= volumes[node] * link.rate;
            }
        }
    }
    return bound;
}

/* By elimination, which spoils it. */
static bool is_positive_definite(int count, double matrix[MOST][MOST])
{
    for (int k = 0; k < count; k++) {
        if (!(matrix[k][k] > 0))
            return false;
        for (int i = k + 1; i < count; i++)
            for (int j = k + 1; matrix[i][k] != 0 && j < count; j++)
                matrix[i][j] -= matrix[i][k] * matrix[k][j] / matrix[k][k];
    }
    return true;
}

TEST(any_mask_and_fibres_conserve_charge_and_damp_within_the_bound)
{
    static double matrix[MOST][MOST];
    static double shifted[MOST][MOST];
    static struct heart heart;
    uint64_t seed = 7;
    for (int trial = 0; trial < 60; trial++) {
        struct pool pool = {};
        struct mesh mesh;
        double volumes[MOST] = {};
        make_random_heart(&heart, &pool, &seed);
        ASSERT_OK(mesh_create(&mesh, &pool, &heart));
        const int count = (int)mesh.count;
        const double bound = assemble(&mesh, &pool, matrix, volumes);
        for (int upper = 0; upper < 2; upper++) {
            for (int i = 0; i < count; i++)
                for (int j = 0; j < count; j++) {
                    ASSERT_NEAR(matrix[i][j], matrix[j][i], 1e-6);
                    shifted[i][j] = (upper ? matrix[i][j] : -matrix[i][j]) +
                                    (i == j) * volumes[i] * (upper * bound + 1e-5);
                }
            assert_true(is_positive_definite(count, shifted));
        }
        pool_free(&pool);
    }
}

#define CASE cmocka_unit_test

TEST_MAIN(CASE(any_devices_ranks_and_restart_give_the_same_traces),
          CASE(every_scheduler_gives_the_same_voltages), CASE(a_cell_is_paced_and_resumed),
          CASE(a_regions_conductances_act_as_in_a_lone_cell),
          CASE(a_failure_names_its_place_and_time), CASE(bad_settings_are_refused_with_their_line),
          CASE(any_mask_and_fibres_conserve_charge_and_damp_within_the_bound))
