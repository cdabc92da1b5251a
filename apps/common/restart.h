/* An app's main loop under --checkpoint and --resume. */
#ifndef APPS_RESTART_H
#define APPS_RESTART_H

#include "apps/common/checkpoint.h"
#include "apps/common/run.h"

#include <argp.h>

/** The options. Its input is the run. */
extern const struct argp RESTART_ARGP;

/** Before the run starts: refuse options that cannot work, or would lose a checkpoint. */
yoke_status restart_check(struct run *run);

/** Load the state, if the run resumes. `*step` is the step that it is at, or 0 for a fresh start.
 */
yoke_status restart_load(struct run *run, const struct state *state, int64_t steps, int64_t *step);

/** Whether this rank's clock or a signal asks for a checkpoint, of a struct restart. */
bool restart_is_due(void *restart);

/** Save the state. If SIGINT or SIGTERM asked for that, it then fails, with the signal in the run.
 */
yoke_status restart_save(struct run *run, const struct state *state, int64_t step);

/** Repeat the loop, whose state is at `step`, until it is at `steps`. It is saved whenever that is
 *  due, and at the end. The steps left must make whole iterations. */
yoke_status restart_repeat(struct run *run, const struct state *state, yoke_loop loop, int64_t step,
                           int64_t steps);

/** Says whether a loop has reached its goal. All ranks must get the same answer. */
struct ending {
    yoke_status (*check)(void *context, bool *reached);
    void *context;
    int64_t every; /**< if not 0, it is asked at the multiples of this, and the loop is expected to
                      take all its steps, unless they are MOST_STEPS */
};

/** Likewise, but end early once the goal is reached. That is asked at steps that are the same in
 *  every run: by default every 32 at first, and up to an eighth of those taken. `*step` gets the
 * last. */
yoke_status restart_repeat_until(struct run *run, const struct state *state, yoke_loop loop,
                                 int64_t *step, int64_t steps, struct ending ending);

#endif
