#include "runtime/rebalance.h"

#include "runtime/capacity.h"
#include "runtime/custom.h"

static const double FRESH_BYTES_PER_SECOND =
    2e9; /* of main memory that is first touched or pinned */

static bool decide(const yoke_domain *domain, struct learners *learners, struct learner *learner,
                   const struct demand *demand, struct outlook outlook, int64_t out[])
{
    if (domain->runtime->scheduler.cutting == CUT_ONCE) {
        learners->fixed = true;
        return balancer_proportion(learner->balancer, outlook.capacity, out);
    }
    /* Work that has gone on for a while is expected to go on as long again. */
    outlook.steps = demand->loop ? fmax((double)demand->steps, (double)learner->steps / 8)
                                 : (double)learner->steps;
    outlook.steps *= demand_effort(demand, learner_effort(learner));
    outlook.move_seconds = learners->move_seconds;
    outlook.item_seconds =
        fmax(outlook.item_seconds, capacity_grain_bytes(domain) / learners->move_rate);
    return balancer_decide(learner->balancer, &outlook, out);
}

/* What a step would gain if a GPU took the whole domain in trips; 0 if it could not. The copies
 * overlap the calls in part, so this errs high. */
static double trip_seconds(const yoke_domain *domain, const struct demand *demand, int part,
                           int64_t resident)
{
    const int64_t all = domain_grains(domain);
    const int64_t depth = capacity_trip(domain, part, resident).depth;
    if (depth == 0 || demand->trip_steps == 0 || capacity_spilling(domain, part) < all)
        return 0;
    const double steps = fmin((double)depth / demand->next.count, (double)demand->trip_steps);
    return (double)(all - resident) * capacity_grain_bytes(domain) / BUS_BYTES_PER_SECOND / steps;
}

/* A team's first piece needs memory for a grain and its halos at the least. */
static double readying_seconds(const yoke_domain *domain, const int64_t capacity[])
{
    const double grains = 1 + 2 * (double)domain->spec.halo / domain_grain_items(domain);
    for (int d = 0; d < domain->runtime->team_count; d++)
        if (capacity[d] > 0 && domain->arrays->store.parts[d].slab.held == 0)
            return grains * capacity_grain_bytes(domain) / FRESH_BYTES_PER_SECOND;
    return 0;
}

bool rebalance_devices(const yoke_domain *domain, struct learners *learners,
                       struct learner *learner, const struct demand *demand, int64_t out[])
{
    const int64_t own = domain->spread.grains[group_rank()];
    const double bus_seconds = capacity_grain_bytes(domain) / BUS_BYTES_PER_SECOND;
    int64_t resident[MOST_DEVICES];
    int64_t capacity[MOST_DEVICES];
    double streamed[MOST_DEVICES];
    struct outlook outlook = {.items = domain->grains, .capacity = capacity, .streamed = streamed};
    capacity_resident(domain, demand->next.kinds, resident);
    capacity_for(domain, demand->next.kinds, own, capacity);
    if (domain->runtime->scheduler.custom)
        return custom_split(domain, learner, demand->steps, own, capacity, out);
    for (int d = 0; d < domain->part_count; d++) {
        const struct device *device = &domain->runtime->devices[d];
        streamed[d] = 0;
        if (!device->can_spill || !domain_admits(domain, d, demand->next.kinds) ||
            resident[d] >= own)
            continue;
        outlook.item_seconds = capacity_grain_bytes(domain) / FRESH_BYTES_PER_SECOND;
        /* Where computing an item takes longer than fetching it, spilling costs little. */
        if (balancer_item_seconds(learner->balancer, d) > bus_seconds)
            capacity[d] = capacity_spilling(domain, d);
        else
            streamed[d] = trip_seconds(domain, demand, d, resident[d]);
    }
    outlook.trial_seconds = readying_seconds(domain, capacity);
    return decide(domain, learners, learner, demand, outlook, out);
}

bool rebalance_ranks(yoke_domain *domain, struct learners *learners, struct learner *learner,
                     const struct demand *demand)
{
    struct spread *spread = &domain->spread;
    int64_t capacity[MOST_DEVICES];
    const int64_t own = domain_safe_grains(
        domain, capacity_for(domain, demand->next.kinds, spread->grains[group_rank()], capacity));
    world_gather(GROUP_RANKS, &own, sizeof own, spread->capacity);
    return decide(domain, learners, learner, demand,
                  (struct outlook){.items = spread->grains, .capacity = spread->capacity},
                  spread->proposed);
}
