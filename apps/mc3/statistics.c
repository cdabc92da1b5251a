#include "apps/mc3/statistics.h"

#include "apps/common/figures.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST_LAG = 2000 }; /* as in MrBayes and Tracer */

static double mean_of(const double values[], int64_t count)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += values[i] - values[0];
    return values[0] + sum / (double)count;
}

static double lagged_products(const double values[], int64_t count, double mean, int64_t lag)
{
    double sum = 0;
    for (int64_t i = lag; i < count; i++)
        sum += (values[i] - mean) * (values[i - lag] - mean);
    return sum;
}

static double variance_of(const double values[], int64_t count)
{
    return lagged_products(values, count, mean_of(values, count), 0) / fmax(1, (double)count - 1);
}

double effective_size(const double values[], int64_t count)
{
    const double mean = mean_of(values, count);
    const double squares = lagged_products(values, count, mean, 0);
    double sum = squares;
    for (int64_t lag = 1; lag + 1 < count && lag < LONGEST_LAG; lag += 2) {
        const double pair = lagged_products(values, count, mean, lag) +
                            lagged_products(values, count, mean, lag + 1);
        if (pair <= 0)
            break;
        sum += 2 * pair;
    }
    return squares > 0 ? (double)count * squares / sum : NAN;
}

struct statistics statistics_of(double values[], const int64_t counts[], int runs)
{
    struct statistics out = {};
    int64_t all = 0;
    double within = 0;
    double means = 0;
    double between = 0;
    for (int r = 0; r < runs; all += counts[r++]) {
        if (counts[r] == 0)
            continue;
        const double gap = mean_of(values + all, counts[r]) - means;
        means += gap / ++out.runs;
        between += gap * gap * (out.runs - 1) / out.runs;
        within += variance_of(values + all, counts[r]);
    }
    const double each = (double)all / out.runs;
    out.psrf = out.runs > 1 && within > 0
                   ? sqrt((each - 1) / each + (out.runs + 1) * between / (out.runs - 1) / within)
                   : NAN;
    out.mean = mean_of(values, all);
    out.variance = variance_of(values, all);

    qsort(values, (size_t)all, sizeof *values, ascending);
    out.median = (values[(all - 1) / 2] + values[all / 2]) / 2;
    const int64_t span = (int64_t)ceil(0.95 * (double)all) - 1;
    int64_t best = 0;
    for (int64_t first = 1; first + span < all; first++)
        if (values[first + span] - values[first] < values[best + span] - values[best])
            best = first;
    out.lower = values[best];
    out.upper = values[best + span];
    return out;
}
