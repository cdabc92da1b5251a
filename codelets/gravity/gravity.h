/* All-pairs gravity with Plummer softening, for G = 1.
 *
 * A body is four reals: x, y, z and mass. Its pull is four more: the acceleration and the
 * potential. Coincident bodies exert no force on each other, and without softening have no
 * potential either. Scale lengths to at most GRAVITY_EXTENT and masses to at most 1, so that no
 * term leaves the range of a float. */
#ifndef CODELETS_GRAVITY_H
#define CODELETS_GRAVITY_H

#include "yoke.h"

enum { GRAVITY_EXTENT = 1 << 20 };

struct gravity_args {
    double softening;
};

/** All take: bodies, the bodies that pull on them, pulls. */
struct gravity_codelets {
    size_t real_size;
    int grain;              /**< the most bodies that a core pulls on at once */
    yoke_codelet force;     /**< leaves the potential 0 */
    yoke_codelet potential; /**< the force too */
    /** The force on some bodies from others. Both arrays are whole, and the second's items may hold
     * several. */
    yoke_codelet sample;
};

extern const struct gravity_codelets gravity_double, gravity_mixed, gravity_single;

#endif
