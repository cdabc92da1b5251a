#include "runtime/gather.h"

#include "runtime/gather_plan.h"
#include "runtime/link.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Check an item's stretch, and raise `*reach` to its distance from the item. */
static yoke_status check_stretch(const yoke_array *array, int64_t item, yoke_stretch stretch,
                                 double *reach)
{
    const int64_t size = (int64_t)array->item_size;
    YOKE_REQUIRE(stretch.first >= 0 && stretch.count >= 0 &&
                     stretch.count <= array->domain->spec.count * size - stretch.first &&
                     (stretch.first | stretch.count | size) % 4 == 0,
                 YOKE_ERR_INPUT,
                 "item %" PRId64 " reads %" PRId64 " bytes from byte %" PRId64
                 "; they must lie in the array, and all sizes be multiples of 4",
                 item, stretch.count, stretch.first);
    *reach = fmax(*reach, fmax((double)(item * size - stretch.first),
                               (double)(stretch.first + stretch.count - item * size)));
    return YOKE_OK;
}

yoke_status gather_open(yoke_array *array, const int64_t starts[], const yoke_stretch stretches[])
{
    const int64_t items = array->domain->spec.count;
    double reach = 0;
    for (int64_t item = 0; item < items; item++)
        for (int64_t s = starts[item]; s < starts[item + 1]; s++)
            YOKE_TRY(check_stretch(array, item, stretches[s], &reach));
    array->spare_bytes = fmin(2 * reach, (double)items * (double)array->item_size);

    const size_t start_bytes = (size_t)(items + 1) * sizeof *starts;
    const size_t stretch_bytes = (size_t)starts[items] * sizeof *stretches;
    struct gather *gather = array->gather = malloc(sizeof *gather + start_bytes + stretch_bytes);
    REQUIRE_MEMORY(gather);
    *gather = (struct gather){.starts = memcpy(gather + 1, starts, start_bytes)};
    gather->stretches = (void *)(gather->starts + items + 1);
    if (stretch_bytes > 0)
        memcpy(gather->stretches, stretches, stretch_bytes);
    return YOKE_OK;
}

void gather_reset(yoke_array *array)
{
    if (array->gather)
        plan_free(array);
}

void gather_close(yoke_array *array)
{
    gather_reset(array);
    free(array->gather);
}

const yoke_stretch *gather_stretches(const yoke_array *array, struct range items, int64_t *count)
{
    const struct gather *gather = array->gather;
    *count = gather->starts[items.first + items.count] - gather->starts[items.first];
    return gather->stretches + gather->starts[items.first];
}

/* nullptr if the piece is the whole domain, or the run has failed. */
static const struct post *post_of(const yoke_array *array, int part)
{
    const struct plan *plan = array->gather->plan;
    return plan ? &plan->posts[plan->shared ? 0 : part] : nullptr;
}

struct range gather_window(const yoke_array *array, int part)
{
    const struct post *post = post_of(array, part);
    return post ? post->window : array->domain->cut[part];
}

/* Where the window's first item would be, if the piece's own memory reached that far. */
static struct place own_window(yoke_array *array, int part)
{
    return array_use(array, part, gather_window(array, part).first, ZONE_ALL, STARPU_R);
}

struct place gather_use(yoke_array *array, int part)
{
    const struct plan *plan = array->gather->plan;
    return plan && plan->scratch ? job_use(array->domain->runtime, plan->scratch,
                                           plan->shared ? STARPU_R : STARPU_SCRATCH)
                                 : own_window(array, part);
}

static void add_copy(yoke_runtime *runtime, const struct leg *leg, struct place to,
                     struct place from)
{
    if (leg->hop_count == 1) {
        to.offset += (size_t)leg->only.to;
        from.offset += (size_t)leg->only.from;
        job_copy(runtime, to, from, leg->bytes);
        return;
    }
    const struct place hops = job_use(runtime, leg->hops, STARPU_R);
    struct op *op = job_add(runtime, OP_HOPS);
    op->bytes = leg->bytes;
    op->view_count = 3;
    op->places[0] = to;
    op->places[1] = from;
    op->places[2] = hops;
    op->call.views[2].count = leg->hop_count;
}

static void add_packing(yoke_array *array, int part, struct place window)
{
    yoke_runtime *runtime = array->domain->runtime;
    for (const struct leg *leg = post_of(array, part)->packing; leg; leg = leg->next) {
        struct route *route = leg->route;
        add_copy(runtime, leg,
                 job_use(runtime, route->buffer, route->packed ? STARPU_RW : STARPU_W), window);
        route->packed = true;
    }
}

static void add_unpacking(yoke_array *array, int part, struct place window)
{
    const yoke_domain *domain = array->domain;
    for (const struct leg *leg = post_of(array, part)->unpacking; leg; leg = leg->next) {
        add_copy(domain->runtime, leg, window,
                 job_use(domain->runtime, leg->route->buffer, STARPU_R));
        if (leg->route->from >= 0)
            domain_count_bytes(domain, leg->route->from, part, leg->bytes);
    }
}

static void add_tile(yoke_array *array, int part, struct place window)
{
    const struct range tile = array->domain->cut[part];
    const struct range own = array_bytes(array, tile);
    window.offset += (size_t)(own.first - array_bytes(array, gather_window(array, part)).first);
    job_copy(array->domain->runtime, window, array_use(array, part, tile.first, ZONE_ALL, STARPU_R),
             (size_t)own.count);
}

static void pack_now(yoke_array *array, struct tally *tally)
{
    const yoke_domain *domain = array->domain;
    const struct plan *plan = array->gather->plan;
    if (plan->shared) {
        domain_begin_job(domain, 0, nullptr, (size_t)array_bytes(array, domain->span).count, tally);
        const struct place window = job_use(domain->runtime, plan->scratch, STARPU_W);
        for (int part = 0; part < domain->part_count; part++)
            add_tile(array, part, window);
        add_packing(array, 0, window);
        job_submit(domain->runtime, 1);
        return;
    }
    for (int part = domain->part_count - 1; part >= 0; part--) {
        if (!plan->posts[part].packing)
            continue;
        domain_begin_job(domain, part, nullptr, plan->posts[part].packing->bytes, tally);
        add_packing(array, part, own_window(array, part));
        job_submit(domain->runtime, 1);
    }
}

void gather_outdate(yoke_array *array, bool by_task)
{
    struct plan *plan = array->gather ? array->gather->plan : nullptr;
    if (!plan)
        return;
    plan->packing = (struct export_state){.fresh = by_task && plan->packing.read && !plan->shared};
    for (struct route *route = plan->routes; route; route = route->next)
        route->packed = false;
}

bool gather_packs(const yoke_array *array)
{
    return array->gather && array->gather->plan && array->gather->plan->packing.fresh;
}

void gather_pack(yoke_array *array, int part)
{
    add_packing(array, part, own_window(array, part));
}

void gather_prepare(yoke_array *array, struct tally *tally)
{
    const yoke_domain *domain = array->domain;
    yoke_runtime *runtime = domain->runtime;
    if (domain_is_lone(domain) || domain->pieces == 0)
        return;
    if (!array->gather->plan)
        plan_make(array);
    if (runtime->failed)
        return;
    struct plan *plan = array->gather->plan;
    if (!plan->packing.fresh)
        pack_now(array, tally);
    plan->packing = (struct export_state){true, true};
    for (const struct route *route = plan->routes; route; route = route->next) {
        if (route->from == OTHER_RANK)
            link_receive(runtime, route->buffer, route->rank);
        else if (route->to == OTHER_RANK)
            link_send(runtime, route->buffer, route->rank);
    }
    if (plan->shared && plan->posts->unpacking) {
        domain_begin_job(domain, 0, nullptr, plan->posts->unpacking->bytes, tally);
        add_unpacking(array, 0, job_use(runtime, plan->scratch, STARPU_RW));
        job_submit(runtime, 1);
    }
}

/* As with halos, a slab is written under read access: every job that reads there first fills it. */
void gather_unpack(yoke_array *array, int part)
{
    const struct plan *plan = array->gather->plan;
    if (!plan || plan->shared)
        return;
    const struct place window = gather_use(array, part);
    if (array->domain->tiled)
        add_tile(array, part, window);
    add_unpacking(array, part, window);
}
