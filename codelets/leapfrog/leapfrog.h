/* Moving particles, and their energy.
 *
 * Each array has four reals a particle: position and mass; velocity and one unused; acceleration
 * and potential per unit mass. An item may hold several particles. */
#ifndef CODELETS_LEAPFROG_H
#define CODELETS_LEAPFROG_H

#include "yoke.h"

/** velocity += kick * acceleration, and then position += drift * velocity. */
struct leapfrog_args {
    double kick, drift;
};

struct leapfrog_energy {
    double kinetic;
    double potential; /**< each pair counted once */
};

struct leapfrog_codelets {
    yoke_codelet leap;   /**< positions, velocities, accelerations */
    yoke_codelet energy; /**< the same, and a scalar for a struct leapfrog_energy */
};

extern const struct leapfrog_codelets leapfrog_double, leapfrog_single;

#endif
