/* Lennard-Jones dynamics that tests every pair, at its nearest image. See lj.h for the units.
 *
 * A place is four doubles: a position, which is never wrapped, and the step. A push is a force and
 * a sum over the atom's pairs of r^-6 (r^-6 - mix), which is infinite if another atom is at its
 * place. */
#ifndef CODELETS_LJ_PAIRS_H
#define CODELETS_LJ_PAIRS_H

#include "codelets/lj/lj.h"

struct lj_pairs_args {
    struct lj_force force;
    double box[3], mix;
};

struct lj_pairs_codelets {
    yoke_codelet force;   /**< places, the same places, pushes; it leaves their sums 0 */
    yoke_codelet measure; /**< the same, with the sums */
    /** Places, motions, pushes; with a struct lj_mover. The travel of an atom that has run away is
     *  infinite, and its step stands still. */
    yoke_codelet move;
};

extern const struct lj_pairs_codelets lj_pairs_double;

#endif
