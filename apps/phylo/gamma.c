#include "apps/phylo/gamma.h"

#include <math.h>

/* The point x = e^u of a gamma distribution with scale 1. Small shapes put x below any double. */
struct point {
    double below;   /* the probability */
    double density; /* of u */
};

/* The power series of the incomplete gamma function. Its terms are all positive, and no quantile
 * that is wanted lies far enough above the mean to need many. */
static struct point point_at(double shape, double log_gamma, double u)
{
    const double x = exp(u);
    const double density = exp(shape * u - x - log_gamma);
    double sum = 0;
    double term = 1 / shape;
    for (int k = 1; term > 1e-17 * sum; k++) {
        sum += term;
        term *= x / (shape + k);
    }
    return (struct point){density * sum, density};
}

/* The logarithm of the probability is concave in u, so Newton's method cannot overshoot from below.
 * It starts from a bound that holds for any shape, or from near the mean if that is closer. */
static struct point quantile(double shape, double probability)
{
    int sign = 0;
    const double log_gamma = lgamma_r(shape, &sign);
    double u = (log(probability * shape) + log_gamma) / shape;
    if (shape > 9)
        u = fmax(u, log(shape - 2 * sqrt(shape)));
    struct point point = point_at(shape, log_gamma, u);
    for (int round = 0; round < 100 && fabs(point.below / probability - 1) > 1e-13; round++) {
        u += log(probability / point.below) * point.below / point.density;
        point = point_at(shape, log_gamma, u);
    }
    return point;
}

/* The mean's part below x is the probability of x under shape + 1, which is less by density /
 * shape. */
void gamma_rates(double shape, int count, double rates[])
{
    double before = 0;
    for (int part = 1; part <= count; part++) {
        const struct point end =
            part < count ? quantile(shape, (double)part / count) : (struct point){1, 0};
        const double mean = end.below - end.density / shape;
        rates[part - 1] = fmax((mean - before) * count, 1e-30);
        before = mean;
    }
}
