/* Sets of whole numbers, as lists of ranges. */
#ifndef YOKE_STRETCHES_H
#define YOKE_STRETCHES_H

#include "partition/split.h"

/** All zero is an empty one. Free `at` with free(). */
struct stretches {
    struct range *at;
    int64_t count, room;
    bool failed; /**< memory ran out, and some are missing */
};

/** Append a range, unless it is empty. */
void stretches_add(struct stretches *list, struct range range);

/** Sort the ranges, and join those that touch. */
void stretches_join(struct stretches *list);

/** In a joined list: the index of the first range that ends after `number`; or its count. */
int64_t stretches_find(const struct stretches *list, int64_t number);

#endif
