#include "runtime/custom.h"

bool custom_split(const yoke_domain *domain, const struct learner *learner, int64_t steps_left,
                  int64_t grains, const int64_t capacity[], int64_t out[])
{
    yoke_runtime *runtime = domain->runtime;
    const yoke_scheduler *scheduler = runtime->scheduler.custom;
    const double all = (double)grains;
    yoke_candidate devices[MOST_DEVICES];
    for (int d = 0; grains > 0 && d < domain->part_count; d++) {
        const yoke_device_info *info = &runtime->devices[d].info;
        devices[d] = (yoke_candidate){
            .name = info->name,
            .gpu = info->gpu,
            .threads = info->threads,
            .share = learner ? (double)domain->grains[d] / all : 0,
            .most = fmin(1, (double)capacity[d] / all),
            .seconds = learner ? all * balancer_item_seconds(learner->balancer, d) : 0};
    }
    const yoke_situation situation = {domain->spec.count, learner ? learner->steps : 0, steps_left,
                                      domain->part_count, devices};
    double weights[MOST_DEVICES] = {};
    if (grains == 0 || !scheduler->split(&situation, weights, scheduler->context))
        return false;

    double sum = 0;
    for (int d = 0; d < domain->part_count; d++)
        sum += weights[d] >= 0 ? weights[d] : NAN;
    if (!isfinite(sum) || sum == 0) {
        runtime_fail(runtime,
                     "the scheduler '%s' gave weights that are negative, not finite or all 0",
                     scheduler->name);
        return false;
    }
    struct speed speeds[MOST_DEVICES];
    for (int d = 0; d < domain->part_count; d++)
        weights[d] /= sum;
    return split_by_rates(grains, domain->part_count, weights, capacity, speeds, out);
}
