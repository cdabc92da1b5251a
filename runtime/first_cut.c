#include "runtime/first_cut.h"

#include "runtime/capacity.h"
#include "runtime/custom.h"
#include "runtime/recall.h"

static const double GIB = 0x1p30;
static const double COSTLY_COPY = 1e-3; /* seconds */
static const double SMALL_SHARE = 1.0 / 16;

static double sum_of(const yoke_domain *domain, const double rates[])
{
    double sum = 0;
    for (int d = 0; d < domain->part_count; d++)
        sum += rates[d];
    return sum;
}

static yoke_status cut_by_hand(yoke_domain *domain, enum kinds kinds, const double shares[],
                               int64_t out[])
{
    const struct device *devices = domain->runtime->devices;
    const int64_t all = domain_grains(domain);
    spread_guess(&domain->spread, all, all, sum_of(domain, shares));
    domain_lay_out_ranks(domain);
    const int64_t own = domain->spread.proposed[group_rank()];
    struct speed speeds[MOST_DEVICES];
    int64_t capacity[MOST_DEVICES];
    for (int d = 0; d < domain->part_count; d++)
        capacity[d] = own;
    split_by_rates(own, domain->part_count, shares, capacity, speeds, out);

    const double grain = capacity_grain_bytes(domain) / GIB;
    for (int d = 0; d < domain->part_count; d++) {
        const char *name = devices[d].info.name;
        YOKE_REQUIRE(out[d] == 0 || device_is(&devices[d], kinds), YOKE_ERR_INPUT,
                     "--split gives work to %s, but the codelet cannot run there", name);
        YOKE_REQUIRE(out[d] <= capacity_spilling(domain, d), YOKE_ERR_MEMORY,
                     "--split gives %s %.3g GiB of arrays, but it has room for %.3g GiB", name,
                     (double)out[d] * grain, (double)capacity_spilling(domain, d) * grain);
    }
    return YOKE_OK;
}

/* The one timing that `static` takes must cover every device and rank. */
static void leave_none_out(const yoke_domain *domain, int count, const int64_t capacity[],
                           int64_t grains[])
{
    for (int d = 0; domain->runtime->scheduler.cutting == CUT_ONCE && d < count; d++) {
        const int donor = cut_largest(count, grains);
        const int64_t least = domain->ruler ? domain->ruler->longest : 1;
        if (grains[d] < least && capacity[d] >= least && grains[donor] >= 2 * least) {
            grains[donor] -= least - grains[d];
            grains[d] = least;
        }
    }
}

static yoke_status cut_among_ranks(yoke_domain *domain, enum kinds kinds, double rate)
{
    struct spread *spread = &domain->spread;
    const int64_t all = domain_grains(domain);
    int64_t capacity[MOST_DEVICES];
    for (int spilling = 0; spilling < 2; spilling++) {
        const int64_t own = capacity_for(domain, kinds, spilling * all, capacity);
        if (spread_guess(spread, all, domain_safe_grains(domain, own), rate)) {
            leave_none_out(domain, group_size(), spread->capacity, spread->proposed);
            domain_lay_out_ranks(domain);
            return YOKE_OK;
        }
    }
    double room = 0;
    for (int rank = 0; rank < group_size(); rank++)
        room += (double)spread->capacity[rank];
    const double grain = capacity_grain_bytes(domain) / GIB;
    return YOKE_FAIL(YOKE_ERR_MEMORY,
                     "the arrays need at least %.3g GiB, but the devices have room for %.3g GiB of "
                     "them; choose a smaller size or more devices",
                     grain * (double)domain->spec.count / domain_grain_items(domain), grain * room);
}

/* Even a sliver needs the whole arrays. If they are large, the trial of a slow device waits until
 * the balancer can afford it. */
static void leave_slow_out(const yoke_domain *domain, double rates[])
{
    const struct scheduler *scheduler = &domain->runtime->scheduler;
    if (scheduler->cutting != CUT_ADAPTIVE || scheduler->custom ||
        domain->whole_bytes < COSTLY_COPY * BUS_BYTES_PER_SECOND)
        return;
    double fastest = 0;
    for (int d = 0; d < domain->part_count; d++)
        fastest = fmax(fastest, rates[d]);
    for (int d = 0; d < domain->part_count; d++)
        rates[d] = rates[d] < SMALL_SHARE * fastest ? 0 : rates[d];
}

yoke_status first_cut(yoke_domain *domain, enum kinds kinds, bool in_earnest, int64_t out[])
{
    yoke_runtime *runtime = domain->runtime;
    double rates[MOST_DEVICES] = {};
    for (int d = 0; d < domain->part_count; d++)
        rates[d] = runtime->hand_split ? runtime->devices[d].share : runtime->devices[d].guess;
    if (runtime->hand_split)
        return world_agree(GROUP_RANKS, cut_by_hand(domain, kinds, rates, out));
    leave_slow_out(domain, rates);
    if (in_earnest)
        recall_first_cut(domain, rates);
    YOKE_TRY(cut_among_ranks(domain, kinds, sum_of(domain, rates)));

    const int64_t own = domain->spread.proposed[group_rank()];
    struct speed speeds[MOST_DEVICES];
    int64_t capacity[MOST_DEVICES];
    capacity_for(domain, kinds, own, capacity);
    if (in_earnest && runtime->scheduler.custom &&
        custom_split(domain, nullptr, 0, own, capacity, out))
        return YOKE_OK;
    split_by_rates(own, domain->part_count, rates, capacity, speeds, out);
    leave_none_out(domain, domain->part_count, capacity, out);
    return YOKE_OK;
}
