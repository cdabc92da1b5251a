/* The mathematics, once: this file is compiled for the cores and for the GPU. */
#include <yoke_kernel.h>

struct diffuse_args {
    double rate;   /* up to 1/2 */
    double source; /* heat added to each cell */
};

/* One step of heat along a rod whose ends are held at 0. Array 0 is read with a halo, so its
 * neighbouring items are there. Array 1 is written. */
YOKE_KERNEL(diffuse, struct diffuse_args, YOKE_HALO, YOKE_WRITE)
{
    const double *u = YOKE_VIEW(const double, 0);
    double *next = YOKE_VIEW(double, 1);
    next[i] = u[i] + args->rate * (u[i - 1] - 2 * u[i] + u[i + 1]) + args->source;
}
