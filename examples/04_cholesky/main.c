/* A graph of unsplit tasks: tiled Cholesky. Each task runs whole on one device, and the order
 * follows from the accesses. `factor` is for the cores only, and `multiply` for the GPU only where
 * there is one. To time it against StarPU's own scheduler:
 *
 *   build/yoke compare build/examples/04_cholesky --schedulers adaptive,dmdas --width 1024
 *
 * The matrix r^|i - j| has the factor r^(i - j), times sqrt(1 - r^2) but in the first column. */
#include "tiles.h"

#include <math.h>
#include <stdlib.h>
#include <yoke_app.h>

#ifdef WITH_CUBLAS
#define ON_GPU(function) .cuda = (function), .unrecorded = true
#else
#define ON_GPU(function) .cuda = NULL
#endif

static const yoke_codelet FACTOR = {"factor", factor_cpu, .args_size = sizeof(int),
                                    .access = {YOKE_UPDATE}};
static const yoke_codelet SOLVE = {"solve", solve_cpu, ON_GPU(solve_cuda), .args_size = sizeof(int),
                                   .access = {YOKE_READ, YOKE_UPDATE}};
static const yoke_codelet SQUARE = {"square", square_cpu, ON_GPU(square_cuda),
                                    .args_size = sizeof(int), .access = {YOKE_READ, YOKE_UPDATE}};
static yoke_codelet multiply = {"multiply", multiply_cpu, ON_GPU(multiply_cuda),
                                .args_size = sizeof(int),
                                .access = {YOKE_READ, YOKE_READ, YOKE_UPDATE}};

enum { MOST_BLOCKS = 128 };

static int64_t blocks = 12;
static int64_t width = 256;
static yoke_array *tiles[MOST_BLOCKS][MOST_BLOCKS];

static double entry(int64_t row, int64_t column, bool of_factor)
{
    const double length = (double)(blocks * width);
    const double scale = of_factor && column > 0 ? sqrt(-expm1(-2 / length)) : 1;
    return scale * exp(-(double)llabs(row - column) / length);
}

static yoke_status create(yoke_runtime *runtime, double *values)
{
    yoke_domain *one = NULL;
    YOKE_TRY(yoke_domain_create(runtime, &(yoke_domain_spec){.count = 1, .whole = true}, &one));
    for (int i = 0; i < blocks; i++)
        for (int j = 0; j <= i; j++) {
            for (int64_t at = 0; at < width * width; at++)
                values[at] = entry(i * width + at % width, j * width + at / width, false);
            YOKE_TRY(
                yoke_array_create(one, (size_t)(width * width) * sizeof(double), &tiles[i][j]));
            YOKE_TRY(yoke_array_write(tiles[i][j], 0, 1, values));
        }
    return YOKE_OK;
}

static yoke_status factorize(void)
{
    const int args = (int)width;
    for (int k = 0; k < blocks; k++) {
        YOKE_TRY(yoke_submit(&(yoke_task){&FACTOR, {tiles[k][k]}, &args}));
        for (int i = k + 1; i < blocks; i++) {
            YOKE_TRY(yoke_submit(&(yoke_task){&SOLVE, {tiles[k][k], tiles[i][k]}, &args}));
            for (int j = k + 1; j < i; j++)
                YOKE_TRY(yoke_submit(
                    &(yoke_task){&multiply, {tiles[i][k], tiles[j][k], tiles[i][j]}, &args}));
            YOKE_TRY(yoke_submit(&(yoke_task){&SQUARE, {tiles[i][k], tiles[i][i]}, &args}));
        }
    }
    return YOKE_OK;
}

static yoke_status measure_error(double *values)
{
    double squares = 0;
    for (int i = 0; i < blocks; i++)
        for (int j = 0; j <= i; j++) {
            YOKE_TRY(yoke_array_read(tiles[i][j], 0, 1, values));
            for (int64_t at = 0; at < width * width; at++) {
                const int64_t row = i * width + at % width;
                const int64_t column = j * width + at / width;
                squares += row >= column ? pow(values[at] - entry(row, column, true), 2) : 0;
            }
        }
    return yoke_result("error", sqrt(squares) / (double)(blocks * width), 1e-10);
}

static yoke_status solve(yoke_runtime *runtime, double *values)
{
    yoke_run_info info;
    int gpus = 0;
    YOKE_TRY(yoke_describe(runtime, &info));
    for (int d = 0; d < info.device_count; d++)
        gpus += info.devices[d].gpu;
    if (multiply.cuda && gpus > 0 && yoke_ranks() == 1)
        multiply.cpu = NULL;

    YOKE_TRY(create(runtime, values));
    YOKE_TRY(factorize());
    YOKE_TRY(yoke_wait(runtime));
    yoke_rate(pow((double)(blocks * width), 3) / 3, "flop/s");
    return measure_error(values);
}

static yoke_status run(yoke_runtime *runtime)
{
    double *values = malloc((size_t)(width * width) * sizeof *values);
    YOKE_REQUIRE(values, YOKE_ERR_MEMORY, "out of memory; lower --width");
    const yoke_status status = solve(runtime, values);
    free(values);
    return status;
}

int main(int argc, char **argv)
{
    const yoke_app app = {
        "cholesky", "Factors a matrix, tile by tile.", run,
        .parameters = {{"blocks", "Tiles on a side", &blocks, .least = 1, .most = MOST_BLOCKS},
                       {"width", "Rows of a tile", &width, .least = 1, .most = 8192}},
        .options = {.team_per_core = true}};
    return yoke_main(&app, argc, argv);
}
