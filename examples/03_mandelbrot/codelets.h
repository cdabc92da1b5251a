#include <yoke_kernel.h>

/* The upper half of the set lies in [-2, 0.5] x [0, 1.25]. */
struct picture {
    int64_t width, depth;
};

YOKE_KERNEL(escape, struct picture, YOKE_WRITE)
{
    const int64_t row = (call->first + i) / args->width;
    const int64_t column = (call->first + i) % args->width;
    const double a = 2.5 * ((double)column + 0.5) / (double)args->width - 2;
    const double b = 2.5 * ((double)row + 0.5) / (double)args->width;
    double x = 0;
    double y = 0;
    int32_t steps = 0;
    for (; steps < args->depth && x * x + y * y <= 4; steps++) {
        const double real = x * x - y * y + a;
        y = 2 * x * y + b;
        x = real;
    }
    YOKE_VIEW(int32_t, 0)[i] = steps;
}

YOKE_KERNEL(count_inside, struct picture, YOKE_READ, YOKE_SUM)
{
    *YOKE_VIEW(double, 1) += YOKE_VIEW(const int32_t, 0)[i] == args->depth;
}
