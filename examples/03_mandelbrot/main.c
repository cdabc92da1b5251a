/* Irregular work: the area of the Mandelbrot set, about 1.507. Rows near the axis cost far more
 * than the rest, and one task has no earlier steps to learn from, so devices take tiles as they go.
 *
 *   build/yoke compare build/examples/03_mandelbrot --schedulers dynamic,adaptive
 *
 * The orbits are chaotic, so --verify may find a pixel that a GPU's rounding has changed. */
#include "codelets.h"

#include <yoke_app.h>

static int64_t rows = 500;
static int64_t depth = 2000;

static yoke_status run(yoke_runtime *runtime)
{
    const struct picture picture = {2 * rows, depth};
    const int64_t count = rows * picture.width;
    yoke_domain *pixels = NULL;
    yoke_array *steps = NULL;
    yoke_array *inside = NULL;
    YOKE_TRY(yoke_domain_create(runtime, &(yoke_domain_spec){.count = count}, &pixels));
    YOKE_TRY(yoke_array_create(pixels, sizeof(int32_t), &steps));
    YOKE_TRY(yoke_scalar_create(runtime, 1, &inside));
    YOKE_TRY(yoke_submit(&(yoke_task){&escape, {steps}, &picture}));
    YOKE_TRY(yoke_submit(&(yoke_task){&count_inside, {steps, inside}, &picture}));

    double found = 0;
    YOKE_TRY(yoke_array_read(inside, 0, 1, &found));
    yoke_rate((double)count, "pixels/s");
    return yoke_result("area", 2.5 * 2.5 * found / (double)count, 1e-3);
}

int main(int argc, char **argv)
{
    const yoke_app app = {
        "mandelbrot", "Counts the pixels of the Mandelbrot set.", run,
        .parameters = {{"rows", "Rows of pixels", &rows, .least = 1, .most = 1e6},
                       {"depth", "Iterations at most", &depth, .least = 1, .most = 1e9}},
        .options = {.scheduler = "dynamic"}};
    return yoke_main(&app, argc, argv);
}
