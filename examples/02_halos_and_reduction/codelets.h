#include <yoke_kernel.h>

struct plate {
    int64_t width;
};

/* An item is a cell, so a halo of one row holds the cells above and below. Past the domain's ends
 * it reads as 0, and so the top edge, at 1, is added by hand. */
YOKE_KERNEL(relax, struct plate, YOKE_HALO, YOKE_WRITE)
{
    const double *u = YOKE_VIEW(const double, 0);
    const int64_t cell = call->first + i;
    const int64_t column = cell % args->width;
    const double left = column > 0 ? u[i - 1] : 0;
    const double right = column < args->width - 1 ? u[i + 1] : 0;
    const double above = cell < args->width ? 1 : u[i - args->width];
    YOKE_VIEW(double, 1)[i] = (left + right + above + u[i + args->width]) / 4;
}

YOKE_KERNEL(largest_change, yoke_no_args, YOKE_READ, YOKE_READ, YOKE_MAX)
{
    double *largest = YOKE_VIEW(double, 2);
    const double change = fabs(YOKE_VIEW(const double, 0)[i] - YOKE_VIEW(const double, 1)[i]);
    *largest = change > *largest ? change : *largest;
}
