/* Advancing a rank's runs, in whichever of two ways is measured to be faster.
 *
 * All runs may form one crew, whose patterns are divided among the devices. Or each group of
 * devices has a crew of its own, and then they exchange nothing. */
#ifndef MC3_SAMPLER_H
#define MC3_SAMPLER_H

#include "apps/mc3/crew.h"

struct sampler {
    yoke_runtime *runtime;
    struct sampled_run *runs;
    int run_count;
    struct crew all, *groups;
    int group_count;   /**< 0 if the runs are never divided */
    bool divided;      /**< the runs are with the groups */
    bool choosing;     /**< between the two ways */
    double seconds[2]; /**< of a generation, when last timed, for each value of `divided`; or 0 */
    double credit;     /**< seconds that a trial of the other way may waste */
};

/** Runs number `first` on. Close it even if this fails. */
yoke_status sampler_open(struct sampler *sampler, struct pool *pool, yoke_runtime *runtime,
                         const struct recipe *recipe, const struct patterns *patterns, int first,
                         int count);
void sampler_close(struct sampler *sampler);

/** The bytes that its arrays take. */
size_t sampler_bytes(const struct sampler *sampler);

/** Take `generations`, of which `more` are to follow. Then no proposal is open. */
yoke_status sampler_advance(struct sampler *sampler, int64_t generations, int64_t more);

#endif
