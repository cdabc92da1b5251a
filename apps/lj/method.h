/* The ways of finding the forces, as the course of a run sees them. All ranks make these calls. */
#ifndef LJ_METHOD_H
#define LJ_METHOD_H

#include "apps/common/run.h"
#include "apps/lj/atoms.h"
#include "codelets/lj/lj.h"

struct dynamics {
    struct run *run;
    struct atoms *atoms; /**< their velocities lag as the devices' do */
    struct lj_force force;
    struct lj_mover mover;
    int64_t step, steps; /**< that the devices are at, and the last */
    int64_t list_builds;
    void *own; /**< the method's, from the atoms' pool */
};

struct method {
    /** Put the atoms on the devices. */
    yoke_status (*open)(struct dynamics *dynamics);
    /** Take some steps, up to `until`. There may be fewer, or none. */
    yoke_status (*advance)(struct dynamics *dynamics, int64_t until);
    yoke_status (*measure)(struct dynamics *dynamics, struct lj_sums *sums);
    /** Bring the atoms back; and straight after measuring, their forces too, in the codelets'
     * units. */
    yoke_status (*fetch)(struct dynamics *dynamics, bool forces);
};

extern const struct method BY_CELLS, BY_ALL_PAIRS;

/** Repeat a loop that states its `steps`, until it ends or a checkpoint is due. Returns the steps
 *  taken in `*done`. */
yoke_status dynamics_repeat(const struct dynamics *dynamics, yoke_loop loop, int64_t *done);

/** The failure of a run in which this atom ran away. */
yoke_status dynamics_runaway(const struct dynamics *dynamics, int64_t index, int64_t step);

#endif
