/* Putting a sparse matrix on the devices, in the codelets' layout. */
#ifndef CG_MATRIX_H
#define CG_MATRIX_H

#include "apps/common/pool.h"
#include "codelets/cg/cg.h"

static const int64_t MOST_ROWS = INT64_C(1) << 30;

/** The rows of one item. No column comes twice in a row, and `row` need not be set. */
struct block {
    const struct cg_entry *rows[CG_ROWS];
    int32_t lengths[CG_ROWS];
};

/** Rows `first` to `end`. */
struct share {
    int64_t first, end;
};

/** Where a rank gets the rows of its share. */
struct source {
    int64_t rows;
    double scale; /**< for every value */
    /** Sets those of the item's rows that exist. They last until the thread's next call. */
    yoke_status (*fill)(void *context, int64_t item, int thread, struct block *out);
    void *context;
    bool checksum; /**< is wanted */
};

struct matrix {
    int64_t rows, nonzeros;
    int64_t checksum;
    struct cg_args args;
    yoke_array *tiles, *entries, *overflow;
    yoke_array *b, *d, *x, *r, *p, *q; /**< the vectors of the codelets */
};

/** The rows that a rank sets up: whole items, and as many as each other rank. Their cut is another
 *  matter. */
struct share share_of(int64_t rows, int rank);

static inline int64_t items_for(int64_t rows)
{
    return (rows + CG_ROWS - 1) / CG_ROWS;
}

/** With `jacobi`, d is set too, and the diagonal must have no zero. */
yoke_status matrix_create(struct matrix *matrix, yoke_runtime *runtime, const struct source *source,
                          bool jacobi);

/** This rank's share of a vector of ones, for matrix_write() and free(); or nullptr. */
double *matrix_share_of_ones(int64_t rows);

/** Write one of its vectors. `own` is this rank's share, padded to whole items with zeros. */
yoke_status matrix_write(const struct matrix *matrix, yoke_array *vector, const double own[]);

#endif
