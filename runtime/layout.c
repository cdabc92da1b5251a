#include "runtime/layout.h"

#include "partition/balancer.h"
#include "runtime/exchange.h"
#include "runtime/transfer.h"

#include <string.h>

static const double GIB = 0x1p30;

enum { MOST_DEVICES = STARPU_NMAXWORKERS, KEPT_BYTES = 32 << 20 };

/* ---- What fits ---- */

double layout_grain_bytes(const yoke_domain *domain)
{
    double bytes = 0;
    for (const yoke_array *array = domain->arrays; array; array = array->next)
        bytes += (double)array->item_size;
    return bytes * (double)domain->spec.grain;
}

static bool is_kind(const struct device *device, enum kinds kinds)
{
    return kinds & (device->info.gpu ? KIND_GPU : KIND_CPU);
}

void layout_capacity(const yoke_domain *domain, enum kinds kinds, int64_t out[])
{
    const yoke_domain_spec *spec = &domain->spec;
    const int64_t grains = cut_grains(spec->count, spec->grain);
    const double extra_items = (double)(2 * spec->halo + spec->count - grains * spec->grain);
    for (int d = 0; d < domain->part_count; d++) {
        const struct device *device = &domain->runtime->devices[d];
        double room = (double)device->info.memory - (double)device->held;
        for (const yoke_array *array = domain->arrays; array; array = array->next) {
            const struct slab *slab = &array->store.parts[d].slab;
            room += (double)slab->held - 2.0 * (double)slab->chunk -
                    extra_items * (double)array->item_size;
        }
        const double fit = fmax(0, fmin((double)grains, room / layout_grain_bytes(domain)));
        out[d] = is_kind(device, kinds) ? (int64_t)fit : 0;
    }
}

struct balancer *layout_new_balancer(const yoke_domain *domain)
{
    const yoke_runtime *runtime = domain->runtime;
    double rates[MOST_DEVICES];
    for (int d = 0; d < runtime->device_count; d++)
        rates[d] = runtime->devices[d].guess;
    return balancer_create(cut_grains(domain->spec.count, domain->spec.grain),
                           runtime->device_count, rates);
}

static double domain_bytes(const yoke_domain *domain)
{
    return layout_grain_bytes(domain) * (double)domain->spec.count / (double)domain->spec.grain;
}

static yoke_status cut_by_hand(const yoke_domain *domain, enum kinds kinds, int64_t out[])
{
    const struct device *devices = domain->runtime->devices;
    const int64_t grains = cut_grains(domain->spec.count, domain->spec.grain);
    struct speed speeds[MOST_DEVICES];
    int64_t capacity[MOST_DEVICES];
    for (int d = 0; d < domain->part_count; d++) {
        speeds[d] = speed_guess(fmax(devices[d].share, 1e-15), 1);
        capacity[d] = devices[d].share > 0 ? grains : 0;
    }
    split(grains, domain->part_count, speeds, capacity, out);

    layout_capacity(domain, kinds, capacity);
    for (int d = 0; d < domain->part_count; d++) {
        const yoke_device_info *info = &devices[d].info;
        YOKE_REQUIRE(out[d] == 0 || is_kind(&devices[d], kinds), YOKE_ERR_INPUT,
                     "--split gives work to %s, but the codelet cannot run there", info->name);
        YOKE_REQUIRE(out[d] <= capacity[d], YOKE_ERR_MEMORY,
                     "--split gives %s %.3g GiB of arrays, but it has room for %.3g GiB",
                     info->name, (double)out[d] * layout_grain_bytes(domain) / GIB,
                     (double)capacity[d] * layout_grain_bytes(domain) / GIB);
    }
    return YOKE_OK;
}

static yoke_status first_cut(const yoke_domain *domain, enum kinds kinds, int64_t out[])
{
    const yoke_runtime *runtime = domain->runtime;
    if (runtime->hand_split)
        return cut_by_hand(domain, kinds, out);

    int64_t capacity[MOST_DEVICES];
    layout_capacity(domain, kinds, capacity);
    struct balancer *balancer = layout_new_balancer(domain);
    REQUIRE_MEMORY(balancer);
    const bool fits = balancer_proportion(balancer, capacity, out);
    /* The one timing that `static` takes must cover every device. */
    if (fits && runtime->scheduler.cutting == CUT_ONCE)
        balancer_add_slivers(balancer, capacity, out);
    balancer_destroy(balancer);

    double room = 0;
    for (int d = 0; d < domain->part_count; d++)
        room += (double)capacity[d] * layout_grain_bytes(domain);
    YOKE_REQUIRE(fits, YOKE_ERR_MEMORY,
                 "the arrays need at least %.3g GiB, but the devices have room for %.3g GiB of "
                 "them; choose a smaller size or more devices",
                 domain_bytes(domain) / GIB, room / GIB);
    return YOKE_OK;
}

/* StarPU evicts tiles to main memory, and needs all of one task's on a GPU at once. */
static yoke_status check_tiles(const yoke_domain *domain)
{
    const yoke_runtime *runtime = domain->runtime;
    const double item_bytes = domain->spec.whole
                                  ? (double)domain->arrays->item_size
                                  : layout_grain_bytes(domain) / (double)domain->spec.grain;
    /* Each tile has two halos, and two faces. */
    const double margin = 4.0 * (double)domain->spec.halo * item_bytes;
    const double bytes = domain_bytes(domain) + margin * domain->part_count;
    YOKE_REQUIRE(bytes <= (double)runtime->machine.memory, YOKE_ERR_MEMORY,
                 "the arrays need at least %.3g GiB, but main memory has %.3g GiB; choose a "
                 "smaller size",
                 bytes / GIB, (double)runtime->machine.memory / GIB);
    const double tile = (double)domain->cut[0].count * item_bytes + 2 * margin;
    for (int d = runtime->team_count; d < runtime->device_count; d++) {
        const yoke_device_info *info = &runtime->devices[d].info;
        YOKE_REQUIRE(tile <= (double)info->memory, YOKE_ERR_MEMORY,
                     "one task needs %.3g GiB, but %s has %.3g GiB; %s", tile / GIB, info->name,
                     (double)info->memory / GIB,
                     domain->spec.whole ? "choose a smaller size" : "raise --tiles");
    }
    return YOKE_OK;
}

yoke_status layout_check_fit(const yoke_domain *domain)
{
    int64_t grains[MOST_DEVICES];
    return domain->tiled ? check_tiles(domain) : first_cut(domain, KIND_ANY, grains);
}

/* ---- Holding and moving ---- */

/* Zeroing new memory on its own device also faults it in, on that team's NUMA node. */
static void hold(yoke_array *array, int part, struct range items)
{
    yoke_runtime *runtime = array->domain->runtime;
    struct slab *slab = &array->store.parts[part].slab;
    struct range added;
    while (slab_fill_gap(slab, array_slab_bytes(array, items), &added)) {
        if (added.count == 0)
            return;
        domain_begin_job(array->domain, part, NULL, 0, NULL);
        struct place place = array_use(array, part, 0, ZONE_ALL, STARPU_W);
        place.offset = (size_t)added.first;
        job_zero(runtime, place, (size_t)added.count);
        job_submit(runtime, 1);
    }
    runtime_fail(runtime, "%s is out of memory", slab->device->info.name);
}

static bool is_overwritten(const yoke_array *array, const yoke_task next[], int next_count)
{
    for (int t = 0; t < next_count; t++)
        for (int a = 0; a < YOKE_MAX_ARRAYS && next[t].codelet->access[a]; a++)
            if (next[t].arrays[a] == array)
                return next[t].codelet->access[a] == YOKE_WRITE;
    return false;
}

static void copy_to_new_owners(yoke_array *array, const struct range cut[])
{
    const yoke_domain *domain = array->domain;
    for (int from = 0; from < domain->part_count; from++)
        for (int to = 0; to < domain->part_count; to++) {
            const struct range items = range_overlap(domain->cut[from], cut[to]);
            if (from != to && items.count > 0)
                transfer_between(array, from, to, items);
        }
}

/* A cut that has moved away may well move back, so only a large surplus is given up. */
static void trim_surplus(yoke_array *array, int part)
{
    struct slab *slab = &array->store.parts[part].slab;
    const struct range needed = array_slab_bytes(array, array->domain->cut[part]);
    if (slab->held > 2 * (size_t)needed.count + slab->bytes / 8 + KEPT_BYTES ||
        slab->device->held > slab->device->info.memory)
        slab_trim(slab, needed);
}

yoke_status layout_move(yoke_domain *domain, const int64_t grains[], const yoke_task next[],
                        int next_count)
{
    yoke_runtime *runtime = domain->runtime;
    struct range cut[MOST_DEVICES];
    cut_ranges(domain->spec.count, domain->spec.grain, domain->part_count, grains, cut);
    YOKE_TRY(yoke_wait(runtime));
    for (yoke_array *array = domain->arrays; array; array = array->next) {
        if (!array->store.placed)
            continue;
        for (int d = 0; d < domain->part_count; d++)
            hold(array, d, cut[d]);
        if (!is_overwritten(array, next, next_count))
            copy_to_new_owners(array, cut);
    }
    YOKE_TRY(yoke_wait(runtime));

    runtime->moves += domain->pieces > 0;
    domain->pieces = 0;
    for (int d = 0; d < domain->part_count; d++) {
        runtime->devices[d].pieces += (cut[d].count > 0) - (domain->cut[d].count > 0);
        domain->pieces += cut[d].count > 0;
        domain->cut[d] = cut[d];
        domain->grains[d] = grains[d];
    }
    for (yoke_array *array = domain->arrays; array; array = array->next) {
        for (int d = 0; d < domain->part_count; d++)
            trim_surplus(array, d);
        exchange_reset(array);
    }
    return YOKE_OK;
}

/* A piece with room to grow on both sides, since the first cut is a guess that will be moved. */
static struct range with_slack(const yoke_domain *domain, int part, int64_t capacity)
{
    const struct range piece = domain->cut[part];
    if (domain->runtime->hand_split)
        return piece;
    const double spare = (double)((capacity - domain->grains[part]) * domain->spec.grain);
    const int64_t slack =
        (int64_t)fmin(fmin(1.5 * (double)piece.count, (double)domain->spec.count / 16), spare / 2);
    return range_overlap((struct range){piece.first - slack, piece.count + 2 * slack},
                         (struct range){0, domain->spec.count});
}

static yoke_status settle_slabs(yoke_domain *domain, enum kinds kinds)
{
    int64_t capacity[MOST_DEVICES] = {0};
    layout_capacity(domain, kinds, capacity);
    bool valid = domain->pieces > 0;
    for (int d = 0; d < domain->part_count; d++)
        valid &= domain->grains[d] <= capacity[d];
    if (!valid) {
        int64_t grains[MOST_DEVICES];
        YOKE_TRY(first_cut(domain, kinds, grains));
        YOKE_TRY(layout_move(domain, grains, NULL, 0));
    }
    if (domain->settled)
        return YOKE_OK;

    YOKE_TRY(yoke_wait(domain->runtime));
    for (yoke_array *array = domain->arrays; array; array = array->next)
        for (int d = 0; d < domain->part_count; d++)
            slab_trim(&array->store.parts[d].slab,
                      array_slab_bytes(array, with_slack(domain, d, capacity[d])));
    for (yoke_array *array = domain->arrays; array; array = array->next) {
        if (array->store.placed)
            continue;
        for (int d = 0; d < domain->part_count; d++)
            hold(array, d, with_slack(domain, d, capacity[d]));
        exchange_reset(array);
        array->store.placed = true;
    }
    return YOKE_OK;
}

static void settle_tiles(yoke_domain *domain)
{
    for (yoke_array *array = domain->arrays; array; array = array->next) {
        for (int t = 0; !array->store.placed && t < domain->part_count; t++) {
            const size_t bytes = array_tile_bytes(array, t);
            domain_begin_job(domain, t, NULL, bytes, NULL);
            job_zero(domain->runtime,
                     job_use(domain->runtime, array->store.parts[t].data, STARPU_W), bytes);
            job_submit(domain->runtime, 1);
        }
        array->store.placed = true;
    }
}

bool layout_ready(const yoke_domain *domain, enum kinds kinds)
{
    for (int d = 0; kinds != KIND_ANY && !domain->tiled && d < domain->part_count; d++)
        if (domain->cut[d].count > 0 && !is_kind(&domain->runtime->devices[d], kinds))
            return false;
    return domain->settled;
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
