#include <yoke_kernel.h>

/* A step of Newton's method towards the square root of each item's number, counted from 1. */
YOKE_KERNEL(newton, yoke_no_args, YOKE_UPDATE)
{
    double *x = YOKE_VIEW(double, 0);
    const double square = (double)(call->first + i + 1);
    x[i] = x[i] == 0 ? square : (x[i] + square / x[i]) / 2;
}
