/* Conjugate gradients on a sparse matrix.
 *
 * An item is CG_ROWS rows, and a vector's item is as many doubles. Rows past the last are zero.
 *
 * The columns are divided into panels, and an item has a tile for each. A tile's rows are sorted,
 * longest first, and form slices, one for each warp. A slice holds the first entry of each of its
 * rows that has one, then the second, and so on: so neighbouring lanes read neighbouring entries,
 * and nothing is padded. What a row has far beyond the usual is overflow, which is divided by
 * entries instead. */
#ifndef CODELETS_CG_H
#define CODELETS_CG_H

#include "yoke.h"

enum {
    CG_ROWS = 256,
    CG_SLICE = 32,
    CG_SLICES = CG_ROWS / CG_SLICE,
    CG_DEEPEST = 255,       /**< entries of a row in one tile */
    CG_WIDEST_PANEL = 20480 /**< if there are several; it then fits a GPU's shared memory */
};

/** Its entries are words of 8 bytes in a ragged array: all their values, then all their columns. */
struct cg_tile {
    int64_t word; /**< its first */
    int32_t base; /**< is added to each column; with several panels, the first of its own */
    int32_t wide; /**< columns take 32 bits, rather than 16 */
    int32_t starts[CG_SLICES + 1]; /**< of each slice, in entries */
    int32_t unused;
    uint8_t rows[CG_ROWS], lengths[CG_ROWS]; /**< in the sorted order */
};

/** Overflow is a ragged array of these, in the order of their rows. */
struct cg_entry {
    int32_t row, column;
    double value;
};

/** A scalar. Once `rr` is not above the target, iterations leave everything as it is. */
struct cg_state {
    double rr; /**< r.r; or -1, if p.Ap was not positive where it had to be */
    double rz; /**< r.z, where z is the preconditioned r */
    double iterations;
};

/** A scalar. */
struct cg_measures {
    double residual, bx, xx; /**< |b - q|^2, b.x and x.x */
};

struct cg_args {
    int panels, panel_width;
    int depth;     /**< the most entries that a row has in a tile */
    bool jacobi;   /**< otherwise the array d is not read */
    bool definite; /**< p.Ap must be positive */
    double target;
};

/** d is the inverse of the diagonal, and pq a scalar of one value. */
struct cg_codelets {
    yoke_codelet start;     /**< b, d, x = 0, r = b, p = z, state */
    yoke_codelet product;   /**< tiles, entries, overflow, p, q = Ap, state, pq */
    yoke_codelet update;    /**< q, d, r, state, pq, next state */
    yoke_codelet direction; /**< r, d, x, p, state, pq, next state */
    yoke_codelet copy;      /**< x, p = x */
    yoke_codelet measure;   /**< b, q, x, measures */
    yoke_codelet normalize; /**< x, measures, b = x / |x| */
};

extern const struct cg_codelets cg_double;

#endif
