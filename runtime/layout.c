#include "runtime/layout.h"

#include "runtime/capacity.h"
#include "runtime/exchange.h"
#include "runtime/first_cut.h"
#include "runtime/record.h"
#include "runtime/transfer.h"

enum { KEPT_BYTES = 32 << 20 };

yoke_status layout_check_fit(yoke_domain *domain)
{
    int64_t grains[MOST_DEVICES];
    if (domain->spec.whole)
        return capacity_check_tiles(domain);
    return domain->tiled ? world_agree(GROUP_RANKS, capacity_check_tiles(domain))
                         : first_cut(domain, KIND_ANY, false, grains);
}

/* ---- Moving ---- */

/* Zeroing new memory on its own device also faults it in, on that team's NUMA node. */
void layout_hold(yoke_array *array, int part, struct range items)
{
    yoke_runtime *runtime = array->domain->runtime;
    struct slab *slab = &array->store.parts[part].slab;
    struct range added;
    while (slab_fill_gap(slab, array_slab_bytes(array, items), &added)) {
        if (added.count == 0)
            return;
        domain_begin_job(array->domain, part, nullptr, 0, nullptr);
        struct place place = array_use(array, part, items.first, ZONE_ALL, STARPU_W);
        place.offset = (size_t)added.first - slab->origin;
        job_zero(runtime, place, (size_t)added.count);
        job_submit(runtime, 1);
    }
    runtime_fail(runtime, "%s is out of memory", slab->device->info.name);
}

static bool is_overwritten(const yoke_array *array, const struct upcoming *next)
{
    for (const yoke_task *task = next->tasks; task && task < next->tasks + next->count; task++)
        for (int a = 0; a < YOKE_MAX_ARRAYS && task->codelet->access[a]; a++)
            if (task->arrays[a] == array)
                return overwrites(task->codelet->access[a]);
    return false;
}

/* A cut that has moved away may well move back, so only a large surplus is given up. */
static void trim_surplus(yoke_array *array, int part, bool tight)
{
    struct slab *slab = &array->store.parts[part].slab;
    const struct range needed = array_slab_bytes(array, array->domain->cut[part]);
    const size_t kept = 2 * (size_t)needed.count + slab->bytes / 8 / (size_t)group_size();
    if (tight || slab->held > kept + KEPT_BYTES || slab->spilled > 0 ||
        slab->device->held > slab->device->info.memory)
        slab_trim(slab, needed);
}

static void adopt_cut(yoke_domain *domain, const int64_t grains[], const struct range cut[])
{
    yoke_runtime *runtime = domain->runtime;
    domain->pieces = 0;
    domain->version++;
    domain->cut_number = ++runtime->cuts;
    enum kinds occupied = 0;
    for (int d = 0; d < domain->part_count; d++) {
        runtime->devices[d].pieces += (cut[d].count > 0) - (domain->cut[d].count > 0);
        domain->pieces += cut[d].count > 0;
        domain->cut[d] = cut[d];
        domain->grains[d] = grains[d];
        if (cut[d].count > 0)
            occupied |= device_kind(&runtime->devices[d]);
    }
    if (group_size() == 1)
        domain->occupied = occupied;
}

static void plan_trips(yoke_domain *domain, const int64_t resident[])
{
    const int part = domain_is_lone(domain) ? domain_only_piece(domain) : -1;
    domain->trip = part < 0 ? (struct trip){0} : capacity_trip(domain, part, resident[part]);
}

static bool gpus_spill(const yoke_domain *domain, const int64_t grains[], const int64_t resident[])
{
    for (int d = 0; d < domain->part_count; d++)
        if (grains[d] > resident[d] || domain->runtime->devices[d].spilled > 0)
            return true;
    return false;
}

static yoke_status move(yoke_domain *domain, enum scope scope, int64_t grains[],
                        const struct upcoming *next)
{
    yoke_runtime *runtime = domain->runtime;
    struct range span = domain->span;
    if (scope == AMONG_RANKS) {
        domain_lay_out_ranks(domain);
        span = domain->spread.proposed_cut[group_rank()];
    }
    struct range cut[MOST_DEVICES];
    int64_t resident[MOST_DEVICES];
    domain_lay_out(domain, span, domain->part_count, grains, cut);
    capacity_resident(domain, KIND_ANY, resident);
    /* Spilling needs main memory back from the teams, and all that a GPU's slack took. */
    const bool tight = gpus_spill(domain, grains, resident);
    YOKE_TRY(yoke_wait(runtime));
    const double start = clock_seconds();
    for (yoke_array *array = domain->arrays; array; array = array->next) {
        if (!array->store.placed)
            continue;
        for (int d = 0; d < domain->part_count; d++) {
            if (tight)
                trim_surplus(array, d, true);
            capacity_allot(array, d, grains[d], resident[d]);
            layout_hold(array, d, cut[d]);
        }
        if (!is_overwritten(array, next))
            transfer_to_new_owners(array, cut, scope == AMONG_RANKS);
    }
    YOKE_TRY(yoke_wait(runtime));

    const bool first = domain->version == 0;
    adopt_cut(domain, grains, cut);
    domain->span = span;
    if (scope == AMONG_RANKS)
        spread_adopt(&domain->spread);
    plan_trips(domain, resident);
    for (yoke_array *array = domain->arrays; array; array = array->next) {
        for (int d = 0; array->store.placed && d < domain->part_count; d++) {
            trim_surplus(array, d, tight);
            capacity_allot(array, d, grains[d], resident[d]);
        }
        exchange_reset(array, scope == AMONG_RANKS);
    }
    if (!first)
        record_move(runtime, start, scope == AMONG_DEVICES || group_rank() == 0);
    return runtime_status(runtime);
}

yoke_status layout_move(yoke_domain *domain, int64_t grains[], const struct upcoming *next)
{
    return move(domain, AMONG_DEVICES, grains, next);
}

yoke_status layout_migrate(yoke_domain *domain, const struct upcoming *next)
{
    const int64_t own = domain->spread.proposed[group_rank()];
    struct speed speeds[MOST_DEVICES];
    double rates[MOST_DEVICES];
    int64_t capacity[MOST_DEVICES];
    int64_t grains[MOST_DEVICES];
    capacity_for(domain, next->kinds, own, capacity);
    for (int d = 0; d < domain->part_count; d++)
        rates[d] = domain->pieces ? (double)domain->grains[d] : domain->runtime->devices[d].guess;
    YOKE_REQUIRE(split_by_rates(own, domain->part_count, rates, capacity, speeds, grains),
                 YOKE_ERR_RUN, "a rank was given more than it has room for");
    return move(domain, AMONG_RANKS, grains, next);
}

/* ---- Settling ---- */

static yoke_status cut_afresh(yoke_domain *domain, enum kinds kinds)
{
    int64_t grains[MOST_DEVICES];
    YOKE_TRY(first_cut(domain, kinds, true, grains));
    domain->occupied = kinds;
    return move(domain, AMONG_RANKS, grains, &(struct upcoming){});
}

/* A piece with room to grow on both sides, since the first cut is a guess that will be moved. */
static struct range with_slack(const yoke_domain *domain, int part, int64_t resident)
{
    const struct range piece = domain->cut[part];
    if (domain->runtime->hand_split || domain->grains[part] > resident ||
        (domain->ruler && resident < domain_grains(domain)))
        return piece;
    const double spare = (double)(resident - domain->grains[part]) * domain_grain_items(domain);
    const int64_t slack =
        (int64_t)fmin(fmin(1.5 * (double)piece.count, (double)domain->span.count / 16), spare / 2);
    return range_overlap((struct range){piece.first - slack, piece.count + 2 * slack},
                         (struct range){0, domain->spec.count});
}

/* Whether this rank's pieces suit `kinds`, and have room for any new arrays. */
static bool can_stay(const yoke_domain *domain, enum kinds kinds)
{
    int64_t capacity[MOST_DEVICES];
    capacity_for(domain, kinds, domain->settled ? INT64_MAX : 0, capacity);
    for (int d = 0; d < domain->part_count; d++)
        if (domain->grains[d] > capacity[d])
            return false;
    return domain->version > 0;
}

static yoke_status settle_slabs(yoke_domain *domain, enum kinds kinds)
{
    if (group_any(!can_stay(domain, kinds)))
        YOKE_TRY(cut_afresh(domain, kinds));
    domain->occupied &= kinds;
    if (domain->settled)
        return YOKE_OK;

    int64_t resident[MOST_DEVICES] = {};
    capacity_resident(domain, KIND_ANY, resident);
    YOKE_TRY(yoke_wait(domain->runtime));
    plan_trips(domain, resident);
    for (yoke_array *array = domain->arrays; array; array = array->next)
        for (int d = 0; d < domain->part_count; d++) {
            slab_trim(&array->store.parts[d].slab,
                      array_slab_bytes(array, with_slack(domain, d, resident[d])));
            if (array->store.placed)
                capacity_allot(array, d, domain->grains[d], resident[d]);
        }
    for (yoke_array *array = domain->arrays; array; array = array->next) {
        for (int d = 0; !array->store.placed && d < domain->part_count; d++) {
            capacity_allot(array, d, domain->grains[d], resident[d]);
            layout_hold(array, d, with_slack(domain, d, resident[d]));
        }
        exchange_reset(array, true);
        array->store.placed = true;
    }
    return YOKE_OK;
}

static void settle_tiles(yoke_domain *domain)
{
    for (yoke_array *array = domain->arrays; array; array = array->next) {
        for (int t = 0; !array->store.placed && t < domain->pieces; t++) {
            const size_t bytes = array_tile_bytes(array, t);
            domain_begin_job(domain, t, nullptr, bytes, nullptr);
            job_zero(
                domain->runtime,
                array_use(array, t, domain->cut[t].first - domain->spec.halo, ZONE_ALL, STARPU_W),
                bytes);
            job_submit(domain->runtime, 1);
        }
        if (array->store.placed && !domain->spec.whole) {
            runtime_wait_for(domain->runtime, &domain->runtime->pending, 0);
            exchange_reset(array, true);
        }
        array->store.placed = true;
    }
}

bool layout_ready(const yoke_domain *domain, enum kinds kinds)
{
    return domain->settled && !(domain->occupied & ~kinds);
}

yoke_status layout_settle(yoke_domain *domain, enum kinds kinds)
{
    if (layout_ready(domain, kinds))
        return YOKE_OK;
    if (domain->tiled)
        settle_tiles(domain);
    else
        YOKE_TRY(settle_slabs(domain, kinds));
    domain->settled = true;
    return runtime_status(domain->runtime);
}

yoke_status layout_expect_pairs(yoke_domain *domain, enum kinds kinds)
{
    if (domain->pairs)
        return YOKE_OK;
    domain->pairs = true;
    if (domain->tiled || domain->version == 0 || domain->runtime->hand_split)
        return YOKE_OK;
    int64_t resident[MOST_DEVICES];
    capacity_resident(domain, KIND_ANY, resident);
    bool cramped = false;
    for (int d = domain->runtime->team_count; d < domain->part_count; d++)
        cramped |= domain->grains[d] >= resident[d] && capacity_spilling(domain, d) > resident[d];
    return group_any(cramped) ? cut_afresh(domain, kinds) : YOKE_OK;
}
