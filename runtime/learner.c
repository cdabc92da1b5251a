#include "runtime/learner.h"

#include <math.h>

static const double TOO_SHORT_TO_TIME = 0.2e-3;
static const double MEMORY_SECONDS = 2; /* over which a kind of work counts as recent */

void learners_free(struct learners *learners)
{
    for (int i = 0; i < LEARNERS; i++)
        balancer_destroy(learners->all[i].balancer);
}

struct learner *learners_find(struct learners *learners, uint64_t signature)
{
    struct learner *spare = learners->all;
    for (struct learner *learner = learners->all; learner < learners->all + LEARNERS; learner++) {
        if (learner->signature == signature)
            return learner;
        if (spare->signature && (!learner->signature || learner->recent < spare->recent))
            spare = learner;
    }
    return spare;
}

yoke_status learner_reset(struct learner *learner, uint64_t signature, int64_t total, int count,
                          const double rates[])
{
    balancer_destroy(learner->balancer);
    *learner = (struct learner){.balancer = balancer_create(total, count, rates)};
    YOKE_REQUIRE(learner->balancer, YOKE_ERR_RUN, "out of memory");
    learner->signature = signature;
    return YOKE_OK;
}

double learner_effort(const struct learner *learner)
{
    return learner->steps > 0 ? learner->effort / (double)learner->steps : 1;
}

void learners_observe(struct learners *learners, struct learner *learner, int64_t steps,
                      double seconds, const struct timing *timing)
{
    for (int i = 0; i < LEARNERS; i++)
        learners->all[i].recent *= MEMORY_SECONDS / (MEMORY_SECONDS + fmin(seconds, 0.5));
    learner->recent += seconds;
    learner->steps += steps;
    learner->effort += timing->steps;
    learner->step_seconds = fmax(seconds / timing->steps * learner_effort(learner), 1e-9);
    learners->since_move += seconds;
    if (!learners->fixed && timing->items && seconds >= TOO_SHORT_TO_TIME)
        balancer_observe(learner->balancer, timing);
}

bool learners_unsure(const struct learners *learners, const struct learner *learner,
                     const int64_t grains[])
{
    return !learners->fixed && !balancer_informed(learner->balancer, grains);
}

/* Kinds of work that take turns would otherwise drag the cut to and fro. */
bool learners_favour(const struct learners *learners, const struct learner *learner, double steps)
{
    for (int i = 0; i < LEARNERS; i++)
        if (learners->all[i].recent > learner->recent + steps * learner->step_seconds)
            return false;
    return true;
}

void learners_moved(struct learners *learners, struct learner *learner, const int64_t grains[],
                    double bytes, double seconds)
{
    if (bytes > learners->move_rate * 10 * learners->move_seconds)
        learners->move_rate = bytes / seconds;
    learners->since_move = 0;
    learner->step_seconds =
        balancer_step_seconds(learner->balancer, grains) * learner_effort(learner);
}
