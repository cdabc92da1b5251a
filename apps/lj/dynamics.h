/* The course of a run: its steps, its records and its checkpoints. */
#ifndef LJ_DYNAMICS_H
#define LJ_DYNAMICS_H

#include "apps/lj/method.h"

struct plan {
    const struct method *method;
    double cutoff, dt;
    double temperature, damping; /**< of the thermostat; there is none if `damping` is 0 */
    int64_t seed, steps, thermo_every, frame_every;
    const char *data_file, *trajectory, *table; /**< or nullptr */
};

/** Write the outputs, and put the last step's figures in the run's result. */
yoke_status dynamics_run(struct run *run, const struct plan *plan, struct atoms *atoms);

#endif
