#include "runtime/recall.h"

#include "runtime/cache.h"
#include "runtime/capacity.h"
#include "runtime/kernel.h"
#include "runtime/pacer.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

/* Keys share a fixed number of files, so the cache cannot grow without bound. */
enum { SLOTS = 1024 };

static const double LEAST_RUN = 10; /* times as long as the move, for a loop to make one */

static const double SHARED_STEP = 200e-6; /* seconds, from which a step is worth sharing */
static const double SECOND_CHANCE = 1.0 / 16;

/* A file holds this, up to the last device's share. */
union entry {
    struct {
        double step_seconds;
        double shares[MOST_DEVICES]; /* of the whole domain */
    };
    double numbers[1 + MOST_DEVICES];
};

struct slot {
    char path[PATH_MAX];
    uint32_t key;
};

static bool is_kept(const yoke_domain *domain)
{
    const yoke_runtime *runtime = domain->runtime;
    return !runtime->options.no_cache && runtime->scheduler.cutting == CUT_ADAPTIVE &&
           !runtime->scheduler.custom && !domain->tiled;
}

/* The file is chosen by what all ranks share, so that they do not displace each other's. */
static bool find_slot(const yoke_domain *domain, uint32_t name, struct slot *out)
{
    const yoke_runtime *runtime = domain->runtime;
    const yoke_domain_spec *spec = &domain->spec;
    const int64_t work[] = {
        name,
        runtime->settings,
        yoke_ranks(),
        runtime->groups,
        spec->group + YOKE_MAX_GROUPS * spec->groups,
        spec->halo,
        size_class((size_t)spec->count),
        size_class((size_t)(capacity_grain_bytes(domain) / domain_grain_items(domain))),
        runtime->options.cpus,
        runtime->options.gpus,
        runtime->options.cpu_teams};
    uint32_t key = starpu_hash_crc32c_be_n(work, sizeof work, 0);
    key = starpu_hash_crc32c_string(program_invocation_short_name, key);
    char file[32];
    snprintf(file, sizeof file, "splits/%u-%d", key % SLOTS, yoke_rank());

    key = starpu_hash_crc32c_be_n(&runtime->options.gpu_memory, sizeof(uint64_t), key);
    for (int d = 0; d < runtime->device_count; d++) {
        key = starpu_hash_crc32c_string(runtime->devices[d].info.model, key);
        key = starpu_hash_crc32c_be((uint32_t)runtime->devices[d].info.threads, key);
    }
    out->key = starpu_hash_crc32c_string(YOKE_VERSION, key);
    return (runtime->device_count > 1 || group_size() > 1) &&
           cache_path(out->path, sizeof out->path, file);
}

/* A GPU may have been left out only because another process had it. The balancer might never afford
 * to try it, so a device that should outdo all the owners starts with a piece again. */
static void doubt(const yoke_runtime *runtime, union entry *entry)
{
    double owned = 0;
    double owners = 0;
    for (int d = 0; d < runtime->device_count; d++) {
        owned += entry->shares[d];
        owners += entry->shares[d] > 0 ? runtime->devices[d].guess : 0;
    }
    for (int d = 0; entry->step_seconds >= SHARED_STEP && d < runtime->device_count; d++)
        if (entry->shares[d] == 0 && runtime->devices[d].guess > owners)
            entry->shares[d] = SECOND_CHANCE * owned;
}

static bool load(const yoke_domain *domain, uint32_t name, union entry *out)
{
    struct slot slot;
    if (!is_kept(domain) || !find_slot(domain, name, &slot) ||
        !cache_load(slot.path, slot.key, out->numbers, 1 + domain->runtime->device_count))
        return false;
    doubt(domain->runtime, out);
    return true;
}

static void store(const yoke_domain *domain, uint32_t name, const union entry *entry)
{
    struct slot slot;
    if (find_slot(domain, name, &slot))
        cache_store(slot.path, slot.key, entry->numbers, 1 + domain->runtime->device_count);
}

uint32_t recall_name(const struct demand *demand)
{
    uint32_t name = 1;
    for (int t = 0; t < demand_telling_tasks(demand); t++)
        name = starpu_hash_crc32c_string(demand->next.tasks[t].codelet->name, name);
    return demand->loop ? name | 1 : 0;
}

void recall_first_cut(yoke_domain *domain, double rates[])
{
    union entry entry = {};
    if (group_any(!load(domain, 0, &entry)))
        return;
    memcpy(rates, entry.shares, (size_t)domain->part_count * sizeof *rates);
    domain->runtime->recalled = true;
}

bool recall_loop(yoke_domain *domain, const struct learners *learners, const struct demand *demand,
                 int64_t out[])
{
    const int64_t own = domain->spread.grains[group_rank()];
    union entry entry;
    struct speed speeds[MOST_DEVICES];
    int64_t capacity[MOST_DEVICES];
    if (!demand->loop || learners->fixed || own == 0 || !load(domain, recall_name(demand), &entry))
        return false;
    capacity_for(domain, demand->next.kinds, own, capacity);
    if (!split_by_rates(own, domain->part_count, entry.shares, capacity, speeds, out))
        return false;
    const double bytes = (double)cut_distance(domain->part_count, domain->grains, out) *
                         capacity_grain_bytes(domain);
    const bool pays = (double)demand->steps * entry.step_seconds >
                      LEAST_RUN * (learners->move_seconds + bytes / learners->move_rate);
    domain->runtime->recalled |= pays;
    return pays;
}

/* This rank's part of the domain, under the best division known among the ranks. */
static double rank_share(const yoke_domain *domain, double *step_seconds)
{
    const struct spread *spread = &domain->spread;
    const struct learner *learner = pacer_main_learner(domain->pacer, AMONG_RANKS);
    if (!learner)
        return 1;
    *step_seconds = balancer_best(learner->balancer, spread->capacity, spread->proposed);
    return (double)spread->proposed[group_rank()] / (double)domain_grains(domain);
}

void recall_save(const yoke_domain *domain)
{
    const struct learner *learner = is_kept(domain) && domain->pacer
                                        ? pacer_main_learner(domain->pacer, AMONG_DEVICES)
                                        : nullptr;
    if (!learner || domain->runtime->failed)
        return;
    int64_t capacity[MOST_DEVICES];
    int64_t grains[MOST_DEVICES] = {};
    capacity_for(domain, learner->kinds, domain->spread.grains[group_rank()], capacity);
    union entry entry = {.step_seconds = balancer_best(learner->balancer, capacity, grains)};
    const bool timed = isfinite(entry.step_seconds);
    const double share = rank_share(domain, &entry.step_seconds);
    if (!isfinite(entry.step_seconds))
        return;

    double sum = 0;
    for (int d = 0; d < domain->part_count; d++)
        sum += entry.shares[d] = timed ? (double)grains[d] : domain->runtime->devices[d].guess;
    for (int d = 0; d < domain->part_count; d++)
        entry.shares[d] *= share / sum;
    if (learner->name)
        store(domain, learner->name, &entry);
    store(domain, 0, &entry);
}
