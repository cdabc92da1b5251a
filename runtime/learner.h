/* What has been learned of one cut: a balancer for each kind of work that runs under it.
 *
 * It uses no clock, so ranks that tell theirs the same things keep them the same. */
#ifndef YOKE_LEARNER_H
#define YOKE_LEARNER_H

#include "partition/balancer.h"
#include "yoke.h"

enum { LEARNERS = 8 };

/** One kind of work. */
struct learner {
    uint64_t signature; /**< 0 if unused */
    uint32_t name;      /**< for a loop, a hash that is the same in every run; or 0 */
    unsigned kinds;     /**< of the devices that can do it */
    struct balancer *balancer;
    double step_seconds; /**< expected under the present cut; 0 if unknown */
    double recent;       /**< seconds that it ran lately */
    int64_t steps;       /**< finished */
    double effort;       /**< in those: what the balancer counts as steps */
};

struct learners {
    struct learner all[LEARNERS];
    bool fixed;          /**< the cut will not be moved for speed */
    double since_move;   /**< seconds of work */
    double move_seconds; /**< for any move */
    double move_rate;    /**< bytes per second; a guess until a large move has been timed */
};

void learners_free(struct learners *learners);

/** The learner of this work; or else an unused one, or the one that has run least of late. */
struct learner *learners_find(struct learners *learners, uint64_t signature);

/** Start a learner afresh, from a guess at the rates. */
yoke_status learner_reset(struct learner *learner, uint64_t signature, int64_t total, int count,
                          const double rates[]);

/** The effort of a usual step. */
double learner_effort(const struct learner *learner);

/** Count an epoch of `steps` that took `seconds`. The balancer gets `timing` unless its `items` are
 * nullptr. */
void learners_observe(struct learners *learners, struct learner *learner, int64_t steps,
                      double seconds, const struct timing *timing);

/** Whether the learner still lacks timings under `grains`, and its cut may move. */
bool learners_unsure(const struct learners *learners, const struct learner *learner,
                     const int64_t grains[]);

/** Whether the cut should suit this work, which has `steps` to go, rather than another. */
bool learners_favour(const struct learners *learners, const struct learner *learner, double steps);

/** Count a move of `bytes` to `grains`, which took `seconds`. */
void learners_moved(struct learners *learners, struct learner *learner, const int64_t grains[],
                    double bytes, double seconds);

#endif
