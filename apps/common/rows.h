/* A long list of records on the host, such as a file's rows, of which each rank keeps its part.
 * They are dealt out in batches, one to each rank in a round. */
#ifndef APPS_ROWS_H
#define APPS_ROWS_H

#include "yoke.h"

/** Set `size`, and leave the rest zero. Free `at` even after a failure. */
struct rows {
    size_t size;
    void *at;      /**< this rank's, in order */
    int64_t held;  /**< by this rank */
    int64_t count; /**< on all ranks */
};

/** This rank's rows in one round; there may be none. */
struct batch {
    int64_t first, count;
    void *at;
};

/** Make room for `count` rows, all zero. */
yoke_status rows_create(struct rows *rows, int64_t count);

/** Every rank offers every row, and one keeps it. */
yoke_status rows_append(struct rows *rows, const void *row);

/** No batch is longer, and all but the last are a multiple of 4,096 long. */
enum { LONGEST_BATCH = 131072 };

/** The same on every rank. */
int64_t rows_rounds(const struct rows *rows);
struct batch rows_batch(const struct rows *rows, int64_t round);

/** Row `index` if this rank holds it, or nullptr. */
void *rows_find(const struct rows *rows, int64_t index);

/** Show all the batches to every rank, in order. */
yoke_status rows_visit(const struct rows *rows,
                       yoke_status (*visit)(void *context, struct batch batch), void *context);

#endif
