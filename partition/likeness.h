/* Whether two results are the same up to rounding, when their type is not known. */
#ifndef YOKE_LIKENESS_H
#define YOKE_LIKENESS_H

#include <stddef.h>

struct difference {
    size_t byte; /**< where the first value that differs begins */
    double values[2];
};

/** They are read as doubles or as floats, whichever the bits suggest. Subnormal numbers, which
 *  is what small integers look like, must be equal. `tolerance` is that of a codelet. */
bool differ(const char *a, const char *b, size_t bytes, size_t item_size, double tolerance,
            struct difference *out);

#endif
