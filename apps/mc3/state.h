/* A run's chains between generations, as the doubles of a checkpoint. docs/mc3.md gives their
 * order. */
#ifndef MC3_STATE_H
#define MC3_STATE_H

#include "apps/mc3/walker.h"

size_t run_state_size(const struct recipe *recipe);

/** Add a chain's part to its run's state, which starts as zeros. */
void walker_save(struct walker *walker, double state[]);

/** Whether chains could have saved it. */
bool run_state_is_sound(const struct recipe *recipe, const double state[]);

/** From a sound state. */
void walker_restore(struct walker *walker, double state[], int64_t generation);

#endif
