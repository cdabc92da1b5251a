/* Keeping the program a little ahead of the devices, and the cuts in step with their timings.
 *
 * A domain's steps are grouped into epochs by count. At most two are in flight. Between them the
 * finished epochs' timings go to the learners, which may move a cut. All ranks open the same
 * epochs, because their length and the cut among the ranks follow from timings that they exchange.
 */
#ifndef YOKE_PACER_H
#define YOKE_PACER_H

#include "runtime/rebalance.h"

struct pacer *pacer_create(yoke_domain *domain);
void pacer_destroy(struct pacer *pacer);

/** Wait until more steps may be submitted. `*steps` is how many are wanted, and becomes how many
 *  are allowed: at least 1. Their jobs count towards `*tally`. */
yoke_status pacer_admit(struct pacer *pacer, const struct demand *demand, int64_t *steps,
                        struct tally **tally);

/** Wait for every epoch, and learn from it. All ranks call this together. */
yoke_status pacer_drain(struct pacer *pacer);

/** The learner of the work that has run most of late; nullptr if none has run. */
const struct learner *pacer_main_learner(const struct pacer *pacer, enum scope scope);

/** Steps admitted that are not known to have finished. */
int64_t pacer_backlog(const struct pacer *pacer);

#endif
