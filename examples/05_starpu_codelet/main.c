/* Bringing a StarPU codelet: scale.c and scale_cuda.cu are as a StarPU program would have them. An
 * item is one column of the matrix, and one entry of the vector.
 *
 *   build/examples/05_starpu_codelet --verify */
#include "scale.h"

#include <yoke_app.h>
#include <yoke_starpu.h>

enum { ROWS = 301, COLUMNS = 1009, STEPS = 10 };

static float matrix[COLUMNS][ROWS];
static float weights[COLUMNS];

static yoke_status scale(yoke_array *columns, yoke_array *entries)
{
    static yoke_starpu_codelet adapted;
    const yoke_starpu_buffer buffers[] = {{sizeof(float), .matrix = true}, {0}};
    void *args = NULL;
    size_t args_size = 0;
    starpu_codelet_pack_args(&args, &args_size, STARPU_VALUE, &(float){0.5F}, sizeof(float), 0);
    yoke_status status = yoke_starpu_adapt(&scale_columns, args_size, buffers, &adapted);
    const yoke_task task = {&adapted.codelet, {columns, entries}, args};
    if (status == YOKE_OK)
        status = yoke_repeat(&(yoke_loop){&task, 1, .iterations = STEPS}, NULL);
    free(args);
    return status;
}

static yoke_status run(yoke_runtime *runtime)
{
    for (int y = 0; y < COLUMNS; y++) {
        weights[y] = y % 2 ? 4 : 2;
        for (int x = 0; x < ROWS; x++)
            matrix[y][x] = (float)x;
    }
    yoke_domain *domain = NULL;
    yoke_array *columns = NULL;
    yoke_array *entries = NULL;
    YOKE_TRY(yoke_domain_create(runtime, &(yoke_domain_spec){.count = COLUMNS}, &domain));
    YOKE_TRY(yoke_array_create(domain, sizeof *matrix, &columns));
    YOKE_TRY(yoke_array_create(domain, sizeof *weights, &entries));
    YOKE_TRY(yoke_array_write(columns, 0, COLUMNS, matrix));
    YOKE_TRY(yoke_array_write(entries, 0, COLUMNS, weights));
    YOKE_TRY(scale(columns, entries));
    YOKE_TRY(yoke_array_read(columns, 0, COLUMNS, matrix));

    double sum = 0;
    for (int y = 0; y < COLUMNS; y++)
        for (int x = 0; x < ROWS; x++)
            sum += matrix[y][x];
    return yoke_result("sum", sum, 0);
}

int main(int argc, char **argv)
{
    const yoke_app app = {"scale", "Doubles every other column ten times.", .run = run};
    return yoke_main(&app, argc, argv);
}
