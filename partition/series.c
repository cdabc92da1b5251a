#include "partition/series.h"

#include <math.h>
#include <string.h>

static const double LEAST_SAMPLE = 1e-9;
static const double LONGEST_AVERAGE = 12;
static const double LEAST_CHANGE = 0.05; /* smaller ones are left to the running mean */

/* The lower middle of an even number, because a timing errs upward. */
static double median(const double *values, int count)
{
    double sorted[SERIES_WINDOW] = {};
    for (int i = 0; i < count; i++) {
        int at = i;
        for (; at > 0 && sorted[at - 1] > values[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = values[i];
    }
    return sorted[(count - 1) / 2];
}

static void start_from_median(struct series *series)
{
    double deviations[SERIES_WINDOW];
    series->value = median(series->recent, series->count);
    series->weight = (series->count + 1) / 2.0;
    for (int i = 0; i < series->count; i++)
        deviations[i] = fabs(series->recent[i] / series->value - 1);
    series->noise = fmax(series->noise, fmin(median(deviations, series->count), 0.1));
}

double series_add(struct series *series, double sample)
{
    memmove(series->recent + 1, series->recent, (SERIES_WINDOW - 1) * sizeof(double));
    series->recent[0] = fmax(sample, LEAST_SAMPLE);
    if (series->count < SERIES_WINDOW) {
        series->count++;
        start_from_median(series);
        return 1;
    }

    const double before = series->value;
    const double middle = median(series->recent, SERIES_WINDOW);
    if (fabs(middle / before - 1) > fmax(LEAST_CHANGE, 4 * series->noise)) {
        series->value = middle;
        series->weight = 2;
    } else {
        const double limit = fmax(0.02, 3 * series->noise);
        const double step = fmax(-limit, fmin(limit, series->recent[0] / before - 1));
        series->weight = fmin(series->weight + 1, LONGEST_AVERAGE);
        series->value *= 1 + step / series->weight;
        series->noise = fmin(series->noise + (fabs(step) - series->noise) / 16, 0.1);
    }
    return series->value / before;
}

void series_scale(struct series *series, double factor)
{
    series->value *= factor;
    for (int i = 0; i < series->count; i++)
        series->recent[i] *= factor;
}

double series_error(const struct series *series)
{
    /* A normal distribution's standard deviation is 1.25 times its mean deviation. */
    return 1.25 * series->noise / sqrt(fmax(series->weight, 1));
}
