/* Summaries of one quantity's samples from several runs. */
#ifndef MC3_STATISTICS_H
#define MC3_STATISTICS_H

#include <stdint.h>

struct statistics {
    double mean, variance, median;
    double lower, upper; /**< of the shortest interval that holds 95% */
    double psrf;         /**< the potential scale reduction factor; NaN if it is not defined */
    int runs;            /**< with any samples */
};

/** The runs' values lie end to end, at least one in all, and are left sorted. */
struct statistics statistics_of(double values[], const int64_t counts[], int runs);

/** The effective sample size, by Geyer's initial positive sequence; NaN if nothing varies. */
double effective_size(const double values[], int64_t count);

#endif
