/* One device's time as a function of its piece's size.
 *
 * The function is piecewise linear through the size in use and the nearest size measured on each
 * side of it. That holds both a launch latency and the cliff at the edge of a cache. */
#ifndef YOKE_SPEED_H
#define YOKE_SPEED_H

#include "partition/series.h"

struct speed_point {
    double items; /**< 0 if there is no such point */
    double seconds;
};

struct speed {
    double items;          /**< the size last measured */
    struct series seconds; /**< at that size; with a count of 0, its value is a guess */
    struct speed_point below, above;
    int age; /**< timings since `below` or `above` was measured */
};

/** A guess that time is proportional to size. */
struct speed speed_guess(double items, double seconds);

/** Add a timing. Returns the factor by which the device itself was found to have slowed. */
double speed_observe(struct speed *speed, double items, double seconds);

/** Multiply all times by `factor`. */
void speed_scale(struct speed *speed, double factor);

/** The time for `items`; 0 for none. */
double speed_seconds(const struct speed *speed, double items);

/** The most items that take no longer than `seconds`. */
double speed_items(const struct speed *speed, double seconds);

#endif
