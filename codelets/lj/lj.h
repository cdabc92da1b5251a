/* Lennard-Jones forces from neighbour lists, and the steps of velocity Verlet.
 *
 * A pair's energy is r^-6 (r^-6 - 2 bend) / 12 and its virial r^-6 (r^-6 - bend), where bend is
 * 1 / 2 sigma^6. Those and the forces are in units of 48 epsilon sigma^12.
 *
 * The kick that ends a step is taken with the one that begins the next. So after step 0 the
 * velocities are half a kick behind. A thermostat acts in the middle of the drift. */
#ifndef CODELETS_LJ_H
#define CODELETS_LJ_H

#include "codelets/neighbours/neighbours.h"

struct lj_force {
    double cutoff2, bend;
};

struct lj_mover {
    double dt;
    double kick;     /**< the velocity that a unit of force gives in a step */
    double longest2; /**< the square of the longest move of an atom that has not run away */
    double kept,
        stirring; /**< by the thermostat: of the velocity, and its noise; 1 and 0 for none */
    uint64_t seed;
};

struct lj_args {
    struct grid grid;
    struct lj_force force;
    struct lj_mover mover;
    /** The lists will serve another step, so this one's move counts in the atoms' travel. */
    int64_t lists_go_on;
};

/** Sums over the atoms. Each pair counts for both of its own. */
struct lj_sums {
    double energy; /**< times 12 */
    double virial, speed2;
};

enum lj_view { LJ_MOTIONS = LAYER_LISTS + 1, LJ_RESULTS, LJ_SUMS };

/** Both begin with the places and the lists. Their results are like the places. */
struct lj_codelets {
    yoke_codelet step;    /**< its results are the next places */
    yoke_codelet measure; /**< they are forces, in place of positions */
};

extern const struct lj_codelets lj_double;

/** The part of a kick that a velocity lacks at `step`. */
ANYWHERE double lj_lag(int64_t step)
{
    return step > 0 ? 0.5 : 0;
}

#endif
