/* A rank's share of a user's linear system, read from Matrix Market files and checked. */
#ifndef CG_SYSTEM_H
#define CG_SYSTEM_H

#include "apps/cg/matrix.h"

/** Start it as all zero, and free it even after a failure. */
struct system {
    int64_t rows;
    struct share share;
    int64_t *starts; /**< of each row of the share */
    int32_t *lengths;
    struct cg_entry *entries; /**< in rising order of column, with no zero */
    double largest;           /**< on the share's diagonal */
    double *b;                /**< as matrix_write() takes it */
};

/** Refuses a matrix that is not square and symmetric, with a positive diagonal. `rhs` may be
 * nullptr, for ones. */
yoke_status system_read(struct system *system, const char *path, const char *rhs);
void system_free(struct system *system);

/** For a source. */
yoke_status system_fill(void *system, int64_t item, int thread, struct block *out);

#endif
