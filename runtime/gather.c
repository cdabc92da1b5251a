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

/* NULL if the piece is the whole domain, or the run has failed. */
static const struct post *post_of(const yoke_array *array, int part)
{
    return array->gather->plan ? &array->gather->plan->posts[part] : NULL;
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
    return plan && plan->scratch ? job_use(array->domain->runtime, plan->scratch, STARPU_SCRATCH)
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

static void pack(yoke_array *array, int part, struct tally *tally)
{
    yoke_runtime *runtime = array->domain->runtime;
    const struct leg *legs = post_of(array, part)->packing;
    if (!legs)
        return;
    domain_begin_job(array->domain, part, NULL, legs->bytes, tally);
    const struct place own = own_window(array, part);
    for (const struct leg *leg = legs; leg; leg = leg->next) {
        struct route *route = leg->route;
        add_copy(runtime, leg,
                 job_use(runtime, route->buffer, route->packed ? STARPU_RW : STARPU_W), own);
        route->packed = true;
    }
    job_submit(runtime, 1);
}

void gather_prepare(yoke_array *array, struct tally *tally)
{
    const yoke_domain *domain = array->domain;
    if (domain_is_lone(domain) || domain->pieces == 0)
        return;
    if (!array->gather->plan)
        plan_make(array);
    if (domain->runtime->failed)
        return;
    for (int part = domain->part_count - 1; part >= 0; part--)
        pack(array, part, tally);
    for (struct route *route = array->gather->plan->routes; route; route = route->next) {
        route->packed = false;
        if (route->from == OTHER_RANK)
            link_receive(domain->runtime, route->buffer, route->rank);
        else if (route->to == OTHER_RANK)
            link_send(domain->runtime, route->buffer, route->rank);
    }
}

/* As with halos, a slab is written under read access: every job that reads there first fills it. */
void gather_unpack(yoke_array *array, int part)
{
    const yoke_domain *domain = array->domain;
    const struct post *post = post_of(array, part);
    if (!post)
        return;
    const struct place window = gather_use(array, part);
    if (domain->tiled) {
        const struct range own = array_bytes(array, domain->cut[part]);
        struct place to = window;
        to.offset += (size_t)(own.first - array_bytes(array, post->window).first);
        job_copy(domain->runtime, to,
                 array_use(array, part, domain->cut[part].first, ZONE_ALL, STARPU_R),
                 (size_t)own.count);
    }
    for (const struct leg *leg = post->unpacking; leg; leg = leg->next) {
        add_copy(domain->runtime, leg, window,
                 job_use(domain->runtime, leg->route->buffer, STARPU_R));
        if (leg->route->from >= 0)
            domain_count_bytes(domain, leg->route->from, part, leg->bytes);
    }
}
