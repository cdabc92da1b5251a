/* Rows of numbers that a run records as it goes. Every rank has them all. */
#ifndef APPS_SERIES_H
#define APPS_SERIES_H

#include "apps/common/field.h"
#include "apps/common/pool.h"

struct series {
    int64_t rows, columns;
    double *values;
};

/** All zero. Refuses more than 2^27 numbers. */
yoke_status series_create(struct series *series, struct pool *pool, int64_t rows, int64_t columns);

static inline double *series_row(const struct series *series, int64_t row)
{
    return series->values + row * series->columns;
}

/** For a checkpoint. With `every` not 0, it has a row at the start and after each so many steps. */
struct field series_field(const struct series *series, const char *name, int64_t every);

/** The names of `count` columns, which are numbered from 1. */
struct heading {
    const char *before, *after; /**< the number, unless `after` is nullptr */
    int count;
};

/** Write a CSV file of the first columns, under headings that end with an empty one. A nullptr path
 * is none. */
yoke_status series_write(const struct series *series, const char *path,
                         const struct heading headings[]);

#endif
