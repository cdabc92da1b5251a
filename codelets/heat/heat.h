/* The heat equation in an insulated box, by the explicit 7-point scheme.
 *
 * An item is one plane of `ny` rows, each padded with ones to `pitch` cells. The domain needs a
 * halo of 1; and for strides, of HEAT_STRIDE. */
#ifndef CODELETS_HEAT_H
#define CODELETS_HEAT_H

#include "yoke.h"

enum {
    HEAT_ROW_ALIGNMENT = 64, /**< bytes */
    HEAT_STRIDE = 4,         /**< steps that are taken in one pass through memory */
    HEAT_WIDEST = 1 << 18    /**< the limit of `nx` and `ny` */
};

struct heat_args {
    int nx, ny, pitch;
    double rate;      /**< diffusivity times the time step, over the spacing squared */
    double amplitude; /**< of the mode that `fill` writes and `compare` expects */
};

/** The mode is 1 + amplitude X(x) Y(y) Z(z). Its table holds X, Y and Z end to end, as doubles. */
struct heat_codelets {
    size_t cell_size;
    yoke_codelet fill;    /**< field, table */
    yoke_codelet step;    /**< field, next field */
    yoke_codelet stride;  /**< likewise, for HEAT_STRIDE steps; no axis may be shorter than that */
    yoke_codelet compare; /**< field, table, a scalar for the largest difference */
};

extern const struct heat_codelets heat_double, heat_single;

#endif
