/* Keeping the best cut that a run found, for later runs of the same work on the same devices.
 *
 * It is only where the balancer starts, so an entry that is missing, wrong or cannot be written is
 * no error. */
#ifndef YOKE_RECALL_H
#define YOKE_RECALL_H

#include "runtime/rebalance.h"

/** A name for a loop's work that is the same in every run; 0 for single tasks. */
uint32_t recall_name(const struct demand *demand);

/** Before the work is known: replace `rates` by the shares that the last domain of this shape came
 *  to, if every rank has them. All must call. */
void recall_first_cut(yoke_domain *domain, double rates[]);

/** True, with a cut among this rank's devices, if this loop has had one that is worth a move. */
bool recall_loop(yoke_domain *domain, const struct learners *learners, const struct demand *demand,
                 int64_t out[]);

/** Keep what the domain's main work has learned. */
void recall_save(const yoke_domain *domain);

#endif
