/* A running estimate of a repeated timing, which ignores spikes and follows real changes. */
#ifndef YOKE_SERIES_H
#define YOKE_SERIES_H

enum { SERIES_WINDOW = 5 };

/** All zero is an empty series. */
struct series {
    double value;
    double noise;  /**< mean deviation of a sample, as a fraction of `value` */
    double weight; /**< samples averaged into `value` */
    int count;     /**< samples seen, up to SERIES_WINDOW */
    double recent[SERIES_WINDOW];
};

/** Add a timing. Returns the factor by which an established estimate changed, or else 1. */
double series_add(struct series *series, double sample);

void series_scale(struct series *series, double factor);

/** The standard error of `value`, as a fraction of it. */
double series_error(const struct series *series);

#endif
