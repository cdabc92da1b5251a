/* The force of one pair, and the move of one atom. */
#ifndef CODELETS_LJ_LAW_H
#define CODELETS_LJ_LAW_H

#include "codelets/common/draws.h"
#include "codelets/common/lanes_math.h"
#include "codelets/lj/lj.h"

#include <math.h>

/** Add the force of atoms at `d` from those that feel it, where `inverse` is 1 / r^2 or, beyond the
 *  cutoff, 0. Returns r^-6. */
HOST_DEVICE lanes lj_push(lanes force[3], const lanes d[3], lanes inverse, double bend)
{
    const lanes inverse2 = inverse * inverse;
    const lanes strength = inverse2 * inverse2 * (inverse2 * inverse - bend);
    for (int k = 0; k < 3; k++)
        force[k] -= strength * d[k];
    return inverse2 * inverse;
}

/** An atom that runs away stays where it is, so that positions are always finite. */
HOST_DEVICE void lj_move(const struct lj_mover *mover, int64_t step, const double force[3],
                         double position[3], struct atom_motion *motion, bool counted)
{
    const bool stirred = mover->kept < 1;
    double noise[3] = {};
    if (stirred) {
        struct draws draws = draws_for(mover->seed, (uint64_t)step + 1, motion->index);
        draw_three(&draws, noise);
    }
    double move[3];
    double move2 = 0;
    for (int k = 0; k < 3; k++) {
        const double kicked = motion->at[k] + (0.5 + lj_lag(step)) * mover->kick * force[k];
        motion->at[k] = stirred ? mover->kept * kicked + mover->stirring * noise[k] : kicked;
        move[k] = mover->dt / 2 * (kicked + motion->at[k]);
        move2 += move[k] * move[k];
    }
    if (!(move2 <= mover->longest2)) {
        motion->travel = INFINITY;
        return;
    }
    for (int k = 0; k < 3; k++)
        position[k] += move[k];
    if (counted)
        motion->travel += sqrtf((float)move2);
}

#endif
