#include "partition/likeness.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double DOUBLE_TOLERANCE = 1e-9, SINGLE_TOLERANCE = 1e-4;
enum { LIKE_EXPONENTS = 32, SURE_PAIRS = 32 };

static double value_at(const char *at, size_t width)
{
    double wide = 0;
    float narrow = 0;
    if (width == 1)
        return (unsigned char)*at;
    memcpy(width == sizeof wide ? (void *)&wide : (void *)&narrow, at, width);
    return width == sizeof wide ? wide : narrow;
}

static double least_normal(size_t width)
{
    return width == 1 ? INFINITY : width == sizeof(double) ? DBL_MIN : FLT_MIN;
}

/* A value that is small through cancellation has the error of its like, so each is judged beside
 * the geometric mean too. */
static double typical(const char *values, size_t bytes, size_t width)
{
    double exponents = 0;
    double count = 0;
    for (size_t at = 0; at < bytes; at += width) {
        const double size = fabs(value_at(values + at, width));
        if (isfinite(size) && size >= least_normal(width)) {
            exponents += ilogb(size);
            count++;
        }
    }
    return count > 0 ? exp2(exponents / count) : 0;
}

static bool differ_as(const char *a, const char *b, size_t bytes, size_t width, double tolerance,
                      struct difference *out)
{
    const double usual = typical(a, bytes, width);
    for (size_t at = 0; at < bytes; at += width) {
        const double x = value_at(a + at, width);
        const double y = value_at(b + at, width);
        const double size = fmax(fabs(x), fabs(y));
        const bool near = isfinite(size) && size >= least_normal(width) &&
                          fabs(x - y) <= tolerance * size + tolerance * usual;
        if (!near && x != y && memcmp(a + at, b + at, width) != 0) {
            *out = (struct difference){at, {x, y}};
            return true;
        }
    }
    return false;
}

/* How many of the 8-byte words look like two floats, if they do on the whole. Neighbouring floats
 * are of like size, where the low half of a double is zero or has any exponent. */
static size_t float_pairs(const char *values, size_t bytes)
{
    size_t pairs = 0;
    size_t apart = 0;
    for (size_t at = 0; at < bytes; at += sizeof(double)) {
        float halves[2];
        memcpy(halves, values + at, sizeof halves);
        if (isnormal(halves[0]) && isnormal(halves[1])) {
            pairs++;
            apart += (size_t)abs(ilogbf(halves[0]) - ilogbf(halves[1]));
        }
    }
    return apart <= LIKE_EXPONENTS * pairs ? pairs : 0;
}

bool differ(const char *a, const char *b, size_t bytes, size_t item_size, double tolerance,
            struct difference *out)
{
    if (memcmp(a, b, bytes) == 0)
        return false;
    if (item_size % sizeof(float) != 0)
        return differ_as(a, b, bytes, 1, 0, out);
    const bool given = tolerance > 0;
    const size_t pairs = item_size % sizeof(double) != 0 ? SURE_PAIRS : float_pairs(a, bytes);
    return (pairs == 0 ||
            differ_as(a, b, bytes, sizeof(float), given ? tolerance : SINGLE_TOLERANCE, out)) &&
           (pairs >= SURE_PAIRS ||
            differ_as(a, b, bytes, sizeof(double), given ? tolerance : DOUBLE_TOLERANCE, out));
}
