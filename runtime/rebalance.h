/* Asking a balancer for a better cut, within what the devices can hold. */
#ifndef YOKE_REBALANCE_H
#define YOKE_REBALANCE_H

#include "runtime/layout.h"
#include "runtime/learner.h"

/** What is about to be submitted: a loop's iterations, or one task as one step. */
struct demand {
    struct upcoming next;
    bool loop;
    enum kinds batches; /**< of a device that has the whole domain, and can then batch the steps */
    int64_t trip_steps; /**< the most that such a batch could take in one trip; 0 if it cannot */
    int64_t steps;      /**< expected from here on */
    double effort;      /**< of each, if the loop states it */
};

static inline double demand_effort(const struct demand *demand, double otherwise)
{
    return demand->effort > 0 ? demand->effort : otherwise;
}

/** How many of the first tasks tell this kind of work from others. */
static inline int demand_telling_tasks(const struct demand *demand)
{
    return demand->effort > 0 ? 1 : demand->next.count;
}

static inline bool demand_is_batched(const struct demand *demand, const yoke_domain *domain)
{
    return !domain->tiled && domain_is_lone(domain) &&
           device_is(&domain->runtime->devices[domain_only_piece(domain)], demand->batches);
}

/** True, with the cut in `out`, if this rank's should move. */
bool rebalance_devices(const yoke_domain *domain, struct learners *learners,
                       struct learner *learner, const struct demand *demand, int64_t out[]);

/** True, with a proposal in the domain's spread, if the ranks' cut should move. All must call. */
bool rebalance_ranks(yoke_domain *domain, struct learners *learners, struct learner *learner,
                     const struct demand *demand);

#endif
