/* yoke cg against NASA's figures, and against systems whose solution was chosen first. */
#include "tests/support/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GENERAL "%%MatrixMarket matrix coordinate real general\n"
#define SYMMETRIC "%%MatrixMarket matrix coordinate real symmetric\n"

enum { MOST_ROWS = 70001 };
enum pattern { CHAIN, SCATTERED, CROWDED, DENSE, UNEVEN };

static void assert_verified(const json_t *report, double zeta, double nonzeros)
{
    ASSERT_NEAR(result_of(report, "zeta"), zeta, 1e-11);
    assert_int_equal(parameter_of(report, "nonzeros"), nonzeros);
    assert_true(json_is_true(json_object_get(json_object_get(report, "result"), "verified")));
}

TEST(the_benchmark_verifies)
{
    for (int s = 0; every_scheduler(s); s++)
        ASSERT_NEAR(result_of(run_app("cg --class S --steps 2 %s", every_scheduler(s)), "zeta"),
                    8.5733279203222, 1e-11);
    for (int s = 0; main_setup(s); s++)
        assert_verified(run_app("cg --class S %s", main_setup(s)), 8.5971775078648, 78148);
    assert_verified(run_app("cg --class w %s", main_setup(2)), 10.362595087124, 508402);
    assert_verified(run_app("cg %s", main_setup(0)), 17.130235054029, 1853104);
    assert_verified(run_ranks(3, "cg --npb 1400,7,15,10"), 8.5971775078648, 78148);
    const json_t *report = run_app("cg --npb 7000,8,1,12 --verify %s", main_setup(1));
    ASSERT_NEAR(result_of(report, "zeta"), 11.9997003727381, 1e-11);
    assert_true(json_is_false(json_object_get(json_object_get(report, "result"), "verified")));
}

static double solution(int row)
{
    return 2 + sin(row);
}

static int links_of(enum pattern pattern, int row, int rows)
{
    const int links[] = {[CHAIN] = 1,
                         [SCATTERED] = 2,
                         [CROWDED] = 45,
                         [DENSE] = 500,
                         [UNEVEN] = row > rows - 4 ? 20000 : 1 + 300 * (row % 97 == 0)};
    return row == 0 ? 0 : links[pattern];
}

/* a.mtx, which is diagonally dominant and has repeated entries; and b.mtx. */
static void write_system(enum pattern pattern, int rows, double scale)
{
    static double diagonal[MOST_ROWS];
    static double b[MOST_ROWS];
    uint64_t seed = (uint64_t)rows;
    int count = rows;
    for (int row = 0; row < rows; row++) {
        count += links_of(pattern, row, rows);
        diagonal[row] = 0.3;
        b[row] = 0;
    }
    FILE *file = fopen("a.mtx", "we");
    fprintf(file, "%s%d %d %d\n", SYMMETRIC, rows, rows, count);
    for (int row = 1; row < rows; row++)
        for (int link = 0; link < links_of(pattern, row, rows); link++) {
            const int column = pattern == CHAIN ? row - 1 : (int)random_between(&seed, 0, row - 1);
            const double value = (double)random_between(&seed, -8, 8) / 8;
            fprintf(file, "%d %d %.17g\n", row + 1, column + 1, value * scale);
            for (int side = 0; side < 2; side++) {
                diagonal[side ? row : column] += fabs(value);
                b[side ? row : column] += value * solution(side ? column : row);
            }
        }
    FILE *rhs = fopen("b.mtx", "we");
    fprintf(rhs, "%%%%MatrixMarket matrix array real general\n%d 1\n", rows);
    for (int row = 0; row < rows; row++) {
        fprintf(file, "%d %d %.17g\n", row + 1, row + 1, diagonal[row] * scale);
        fprintf(rhs, "%.17g\n", (b[row] + diagonal[row] * solution(row)) * scale);
    }
    fclose(file);
    fclose(rhs);
}

static void assert_solved(const json_t *report, int rows)
{
    FILE *file = fopen("x.mtx", "re");
    assert_non_null(file);
    char line[64];
    double squares = 0;
    assert_string_equal(fgets(line, sizeof line, file),
                        "%%MatrixMarket matrix array real general\n");
    assert_non_null(fgets(line, sizeof line, file));
    assert_int_equal(strtol(line, nullptr, 10), rows);
    for (int row = 0; row < rows; row++) {
        assert_non_null(fgets(line, sizeof line, file));
        ASSERT_NEAR(strtod(line, nullptr), solution(row), 1e-7);
        squares += solution(row) * solution(row);
    }
    assert_null(fgets(line, sizeof line, file));
    fclose(file);
    remove("x.mtx");
    ASSERT_NEAR(result_of(report, "solution_norm") / sqrt(squares), 1, 1e-10);
    ASSERT_NEAR(result_of(report, "residual"), 0, 2e-13);
}

#define SOLVE "cg a.mtx --rhs b.mtx --output x.mtx --tolerance 1e-13"

/* Between them they have narrow and wide columns, panels, full tiles and overflow. */
TEST(each_pattern_is_solved_on_any_devices_and_ranks)
{
    static const int ROWS[] = {
        [CHAIN] = 3001, [SCATTERED] = MOST_ROWS, [CROWDED] = 2049, [DENSE] = 1291, [UNEVEN] = 9973};
    for (enum pattern pattern = CHAIN; pattern <= UNEVEN; pattern++) {
        const int rows = ROWS[pattern];
        write_system(pattern, rows, 1);
        for (int s = 0; main_setup(s); s++)
            assert_solved(run_app(SOLVE " %s %s", main_setup(s),
                                  strstr(main_setup(s), "dynamic") ? "--tiles 9" : ""),
                          rows);
        assert_solved(run_ranks(3, SOLVE " --sched %s", pattern % 2 ? "static" : "adaptive"), rows);
    }
    assert_solved(run_app(SOLVE " --verify %s", main_setup(0)), ROWS[UNEVEN]);
    for (int plain = 0; plain < 2; plain++) {
        command_wrap(plain ? "env YOKE_SIMD=plain" : "env YOKE_SIMD=avx2");
        assert_solved(run_app(SOLVE " --sched cpu"), ROWS[UNEVEN]);
    }
    command_wrap("");
    if (testing_gpu)
        assert_solved(run_app(SOLVE " --sched gpu --gpu-memory 1M"), ROWS[UNEVEN]);
}

TEST(tiny_and_badly_scaled_systems_are_solved)
{
    static const double SCALES[] = {1, 1e-300, 1e300, 1};
    static const int ROWS[] = {1, 2, 256, 257};
    for (int i = 0; i < COUNT_OF(ROWS); i++) {
        write_system(SCATTERED, ROWS[i], SCALES[i]);
        assert_solved(run_app(SOLVE " %s", main_setup(i % 2)), ROWS[i]);
    }
    assert_solved(run_ranks(3, SOLVE), 257);
    write_file("b.mtx", GENERAL "257 1 0\n");
    const json_t *report = run_app(SOLVE);
    assert_true(result_of(report, "iterations") == 0 && result_of(report, "solution_norm") == 0);
}

static const char *four_to_one(void)
{
    return testing_gpu ? "--split cpu0=0.8,gpu0=0.2"
                       : "--gpus 0 --cpu-teams 2 --split cpu0=0.8,cpu1=0.2";
}

TEST(only_the_entries_that_are_read_cross_between_devices)
{
    write_system(CHAIN, MOST_ROWS, 1);
    double bytes[2];
    double iterations[2];
    for (int i = 0; i < 2; i++) {
        const json_t *report = run_app("cg a.mtx --tolerance 1e-%d %s", i ? 90 : 3, four_to_one());
        bytes[i] = device_value(report, 1, "bytes_in");
        iterations[i] = result_of(report, "iterations");
    }
    assert_true(iterations[1] > iterations[0] + 100);
    assert_in_range((bytes[1] - bytes[0]) / (iterations[1] - iterations[0]), 4, 200);
}

/* The last of the ten items has three full rows, and so is well over a fifth by itself. */
TEST(rows_are_split_by_their_entries)
{
    write_system(UNEVEN, 2560, 1);
    ASSERT_NEAR(device_value(run_app("cg a.mtx %s", four_to_one()), 1, "work_share"), 0.3, 0.06);
}

TEST(a_file_may_be_saved_in_many_ways)
{
    static const char *const FILES[] = {
        GENERAL "2 2 4\n1 1 4\n1 2 1\n2 1 1.0000000000000002\n2 2 3\n",
        SYMMETRIC "2 2 3\n1 1 4\n1 2 1\n2 2 3",
        "\xef\xbb\xbf" SYMMETRIC "\r\n% note\r\n 2\t2 3 \r\n1 1 4\r\n\r\n2 1 1 % why\r\n2 2 3\r\n",
        "Stiffness\r%%matrixmarket MATRIX Array Real Symmetric\r2 2\r4\r1\r3\r",
        SYMMETRIC "2,2,4\n1,1,0.4D1\n2.0;1.0;+1\n2,2,1\n2,2,2e0\n",
        "%%MatrixMarket matrix array integer general\n2 2\n4\n1\n1\n3\n"};
    for (int i = 0; i < COUNT_OF(FILES); i++) {
        write_file("a.mtx", FILES[i]);
        assert_int_equal(shell("gzip -kf a.mtx"), 0);
        ASSERT_NEAR(
            result_of(run_app("cg a.mtx%s --sched cpu", i % 2 ? ".gz" : ""), "solution_norm"),
            sqrt(13) / 11, 1e-14);
    }
}

TEST(what_cannot_be_solved_is_refused_with_the_cause)
{
    static const char *const CASES[][2] = {
        {"", "a.mtx:1: this is not a Matrix Market file"},
        {"%%MatrixMarket matrix coordinate complex general\n", "a.mtx:1: the field is 'complex'"},
        {"%%MatrixMarket matrix array real skew-symmetric\n",
         "a.mtx:1: the symmetry is 'skew-symmetric'"},
        {GENERAL "% only\n", "a.mtx:2: the file ends before its sizes"},
        {GENERAL "2 3 3\n", "a.mtx:2: the matrix is not square"},
        {GENERAL "2147483648 2147483648 1\n", "a.mtx:2: the matrix is too large"},
        {GENERAL "1000000000 1000000000 3\n", "a.mtx:2: the matrix is singular"},
        {GENERAL "1000000000 1000000000 1000000000\n1 1 1\n",
         "a.mtx:3: the file ends after 1 of its"},
        {GENERAL "1 1 1\n1 1 1\n\n1 1 1\n", "a.mtx:5: there are more entries than the 1"},
        {GENERAL "2 2 2\n1 1 1\n0 1 1\n", "a.mtx:4: entry (0, 1) is outside"},
        {GENERAL "2 2 2\n1 1\n2 2 1\n", "a.mtx:3: the line ends before its value"},
        {GENERAL "1 1 1\n1 1 nan\n", "a.mtx:3: 'nan' is not a valid value"},
        {GENERAL "1 1 1\n1.5 1 1\n", "a.mtx:3: '1.5' is not a valid row"},
        {GENERAL "1 1 1\n1 1 2,5\n", "a.mtx:3: '5' follows the entry"},
        {GENERAL "2 2 4\n1 1 4\n1 2 1\n2 1 1.00001\n2 2 4\n",
         "not symmetric: entry (1, 2) is 1, but (2, 1) is 1.00001"},
        {SYMMETRIC "2 2 4\n1 1 4\n1 2 1\n2 1 1\n2 2 4\n", "has both (1, 2) and (2, 1)"},
        {SYMMETRIC "2 2 2\n1 1 4\n2 1 1\n", "not positive definite: entry (2, 2) is 0"},
        {SYMMETRIC "2 2 3\n1 1 1\n2 1 -3\n2 2 2\n", "not positive definite: p.Ap"}};
    write_file("x.mtx", "kept");
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        write_file("a.mtx", CASES[i][0]);
        assert_int_equal(shell("$YOKE cg a.mtx --output x.mtx %s",
                               i + 1 < COUNT_OF(CASES) ? "--sched cpu" : main_setup(0)),
                         2);
        assert_one_line(CASES[i][1]);
    }
    write_system(CHAIN, 5000, 1);
    write_file("short.mtx", GENERAL "2 1 0\n");
    static const char *const COMMANDS[][2] = {
        {"a.mtx --rhs short.mtx", "short.mtx:2: the right-hand side is 2 x 1"},
        {"late.mtx", "late.mtx:9000: 'x' is not a valid row"},
        {"a.mtx --output a.mtx", "--output would replace a.mtx"},
        {"a.mtx --class S", "either a matrix"},
        {"--class E", "--class is S, W, A, B, C or D"},
        {"--npb 5,6,1,1", "NONZER"},
        {"--npb 1e9,200,1,1", "choose a smaller size"}};
    shell("sed '9000s/^[0-9]*/x/; 9900s/^/y/' a.mtx >late.mtx");
    for (int i = 0; i < COUNT_OF(COMMANDS); i++) {
        assert_int_equal(shell("$YOKE cg %s --sched cpu", COMMANDS[i][0]), 2);
        assert_one_line(COMMANDS[i][1]);
    }
    assert_int_equal(shell("$YOKE cg a.mtx --max-iterations 3 --output x.mtx"), 1);
    assert_one_line("no convergence in 3 iterations");
    /* Its rows sum to 0 but for rounding, which decides how that shows. */
    write_file(
        "a.mtx",
        "%%MatrixMarket matrix array real symmetric\n3 3\n0.3\n-0.1\n-0.2\n0.8\n-0.7\n0.9\n");
    assert_in_range(shell("$YOKE cg a.mtx --output x.mtx --sched cpu"), 1, 2);
    assert_string_equal(read_file("x.mtx"), "kept");
}

TEST(a_checkpoint_goes_on_with_the_same_system_only)
{
    write_system(CHAIN, 1001, 1);
    const double iterations = result_of(run_app(SOLVE), "iterations");
    assert_int_equal(
        shell("$YOKE " SOLVE " --max-iterations 11 --checkpoint c.h5 %s", main_setup(1)), 1);
    assert_int_equal(shell("$YOKE cg a.mtx --checkpoint c.h5 --resume"), 2);
    assert_one_line("rhs_checksum");
    const json_t *report = run_ranks(2, SOLVE " --checkpoint c.h5 --resume");
    assert_int_equal(json_integer_value(json_object_get(report, "first_step")), 11);
    ASSERT_NEAR(result_of(report, "iterations"), iterations, 1);
    assert_solved(report, 1001);
    assert_solved(run_app(SOLVE " --checkpoint c.h5 --resume"), 1001);
}

TEST_MAIN(cmocka_unit_test(the_benchmark_verifies),
          cmocka_unit_test(each_pattern_is_solved_on_any_devices_and_ranks),
          cmocka_unit_test(tiny_and_badly_scaled_systems_are_solved),
          cmocka_unit_test(only_the_entries_that_are_read_cross_between_devices),
          cmocka_unit_test(rows_are_split_by_their_entries),
          cmocka_unit_test(a_file_may_be_saved_in_many_ways),
          cmocka_unit_test(what_cannot_be_solved_is_refused_with_the_cause),
          cmocka_unit_test(a_checkpoint_goes_on_with_the_same_system_only))
