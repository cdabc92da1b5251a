#include "runtime/gather_plan.h"

#include "partition/stretches.h"
#include "runtime/engine.h"
#include "runtime/gather.h"
#include "runtime/layout.h"
#include "runtime/transfer.h"

#include <stdlib.h>

enum { ROUTE_BYTES = 64 << 20, HOP_BYTES = 8 << 10 }; /* at most */

struct planner {
    yoke_array *array;
    struct plan *plan;
    const struct range *cut; /* the items of each post */
    int posts;
    struct stretches *needs; /* of each */
    bool failed;
};

/* The bytes that some items read beyond themselves. */
static struct stretches needs_of(struct planner *planner, struct range items)
{
    const struct range own = array_bytes(planner->array, items);
    const int64_t end = own.first + own.count;
    struct stretches needs = {};
    int64_t count = 0;
    const yoke_stretch *all = gather_stretches(planner->array, items, &count);
    for (const yoke_stretch *next = all; next < all + count; next++) {
        const struct range read = {next->first, next->count};
        stretches_add(&needs, range_overlap(read, (struct range){0, own.first}));
        stretches_add(&needs, range_overlap(read, (struct range){end, INT64_MAX - end}));
    }
    stretches_join(&needs);
    planner->failed |= needs.failed;
    return needs;
}

static struct range window_of(const yoke_array *array, struct range items,
                              const struct stretches *needs)
{
    if (needs->count == 0)
        return items;
    const int64_t size = (int64_t)array->item_size;
    const struct range *last = &needs->at[needs->count - 1];
    const int64_t low = needs->at->first / size;
    const int64_t high = (last->first + last->count - 1) / size + 1;
    const int64_t first = low < items.first ? low : items.first;
    const int64_t end = high > items.first + items.count ? high : items.first + items.count;
    return (struct range){first, end - first};
}

/* The hops for what a route's `cargo` has in common with `wanted`, none longer than `longest`.
 * Returns their number, and fills in `out` unless it is nullptr. */
static int64_t list_hops(const struct stretches *cargo, const struct stretches *wanted,
                         int64_t origin, bool packing, int64_t longest, struct hop out[])
{
    int64_t count = 0;
    int64_t offset = 0;
    for (const struct range *load = cargo->at; load < cargo->at + cargo->count; load++) {
        struct range common;
        for (int64_t w = stretches_find(wanted, load->first);
             w < wanted->count && (common = range_overlap(*load, wanted->at[w])).count > 0; w++)
            for (int64_t done = 0; done < common.count; done += longest, count++) {
                const int64_t places[] = {common.first + done - origin,
                                          common.first + done - load->first + offset};
                if (out)
                    out[count] =
                        (struct hop){places[packing], places[!packing],
                                     common.count - done < longest ? common.count - done : longest};
            }
        offset += load->count;
    }
    return count;
}

static void add_leg(struct planner *planner, struct route *route, const struct stretches *cargo,
                    int part, bool packing)
{
    yoke_array *array = planner->array;
    struct post *post = &planner->plan->posts[part];
    struct range own = array_bytes(array, planner->cut[part]);
    const struct stretches *wanted =
        packing ? &(struct stretches){.at = &own, .count = own.count > 0} : &planner->needs[part];
    const int64_t origin = array_bytes(array, post->window).first;
    const int64_t whole = list_hops(cargo, wanted, origin, packing, ROUTE_BYTES, nullptr);
    if (whole == 0)
        return;
    const int64_t longest = whole > 1 ? HOP_BYTES : ROUTE_BYTES;
    const int64_t count = list_hops(cargo, wanted, origin, packing, longest, nullptr);
    struct leg *leg = malloc(sizeof *leg);
    struct hop *hops = calloc((size_t)count, sizeof *hops);
    if (leg && hops) {
        list_hops(cargo, wanted, origin, packing, longest, hops);
        struct leg **list = packing ? &post->packing : &post->unpacking;
        *leg = (struct leg){.next = *list, .route = route, .hop_count = count, .only = hops[0]};
        *list = leg;
        for (int64_t h = 0; h < count; h++)
            leg->bytes += (size_t)hops[h].bytes;
        if (count > 1) {
            leg->hops = engine_pooled_buffer((size_t)count * sizeof *hops);
            transfer_with_host(array->domain->runtime, leg->hops, 0, (char *)hops,
                               (size_t)count * sizeof *hops, STARPU_W);
        }
    } else {
        planner->failed = true;
        free(leg);
    }
    free(hops);
}

/* Where one end is another rank, any of this rank's pieces may be at the other. */
static void add_route(struct planner *planner, struct route ends, const struct stretches *cargo,
                      int64_t bytes)
{
    const yoke_domain *domain = planner->array->domain;
    struct route *route = malloc(sizeof *route);
    planner->failed |= !route || cargo->failed;
    if (!route)
        return;
    *route = ends;
    route->next = planner->plan->routes;
    planner->plan->routes = route;
    route->buffer = engine_pooled_buffer((size_t)bytes);
    if (ends.from != OTHER_RANK && ends.to != OTHER_RANK) {
        add_leg(planner, route, cargo, ends.from, true);
        add_leg(planner, route, cargo, ends.to, false);
        if (!domain->tiled)
            parcel_route(route->buffer, engine_mask(&domain->runtime->devices[ends.to]));
        return;
    }
    for (int part = 0; part < planner->posts; part++)
        add_leg(planner, route, cargo, part, ends.to == OTHER_RANK);
}

/* Routes for those of a reader's `needs` that lie in `items`. */
static void add_routes(struct planner *planner, struct route ends, const struct stretches *needs,
                       struct range items)
{
    const struct range held = array_bytes(planner->array, items);
    struct stretches cargo = {};
    struct range left;
    int64_t bytes = 0;
    for (int64_t n = stretches_find(needs, held.first);
         n < needs->count && (left = range_overlap(needs->at[n], held)).count > 0; n++)
        while (left.count > 0) {
            const struct range load =
                range_overlap(left, (struct range){left.first, ROUTE_BYTES - bytes});
            stretches_add(&cargo, load);
            left = (struct range){left.first + load.count, left.count - load.count};
            if ((bytes += load.count) == ROUTE_BYTES) {
                add_route(planner, ends, &cargo, bytes);
                bytes = cargo.count = 0;
            }
        }
    if (bytes > 0)
        add_route(planner, ends, &cargo, bytes);
    free(cargo.at);
}

/* They follow from the spans alone, so a rank can move its own cut without telling the others. */
static void add_routes_between_ranks(struct planner *planner)
{
    const yoke_domain *domain = planner->array->domain;
    const struct stretches own = needs_of(planner, domain->span);
    for (int rank = 0; rank < group_size(); rank++) {
        if (rank == group_rank())
            continue;
        const struct range span = domain->spread.cut[rank];
        const struct stretches other = needs_of(planner, span);
        add_routes(planner, (struct route){.from = OTHER_RANK, .rank = rank}, &own, span);
        add_routes(planner, (struct route){.to = OTHER_RANK, .rank = rank}, &other, domain->span);
        free(other.at);
    }
    free(own.at);
}

/* Tiles that between them read more than the span are better served by one copy of it. Routes would
 * grow as their square. */
static void find_needs(struct planner *planner)
{
    const yoke_domain *domain = planner->array->domain;
    int64_t bytes = 0;
    for (int part = 0; part < planner->posts; part++) {
        const struct stretches *needs = &planner->needs[part];
        planner->needs[part] = needs_of(planner, planner->cut[part]);
        for (int64_t n = 0; n < needs->count; n++)
            bytes += needs->at[n].count;
    }
    if (!domain->tiled || bytes <= array_bytes(planner->array, domain->span).count)
        return;
    while (planner->posts > 0)
        free(planner->needs[--planner->posts].at);
    planner->plan->shared = true;
    planner->cut = &domain->span;
    planner->needs[planner->posts++] = needs_of(planner, domain->span);
}

static void open_windows(struct planner *planner)
{
    yoke_array *array = planner->array;
    int64_t widest = 1;
    for (int part = 0; part < planner->posts; part++) {
        const struct range window = planner->plan->posts[part].window =
            window_of(array, planner->cut[part], &planner->needs[part]);
        widest = window.count > widest ? window.count : widest;
        if (!array->domain->tiled)
            layout_hold(array, part, window);
    }
    if (array->domain->tiled)
        planner->plan->scratch = engine_buffer((size_t)widest * array->item_size);
}

void plan_make(yoke_array *array)
{
    const yoke_domain *domain = array->domain;
    const int parts = domain->part_count;
    runtime_wait_for(domain->runtime, &domain->runtime->pending, 0);
    struct plan *plan = calloc(1, sizeof *plan + (size_t)parts * sizeof(struct post));
    struct stretches *needs = calloc((size_t)parts, sizeof *needs);
    struct planner planner = {array, plan, domain->cut, parts, needs, !plan || !needs};
    array->gather->plan = plan;
    if (plan && needs) {
        find_needs(&planner);
        open_windows(&planner);
        for (int to = 0; to < planner.posts; to++)
            for (int from = 0; from < planner.posts; from++)
                add_routes(&planner, (struct route){.from = from, .to = to}, &needs[to],
                           planner.cut[from]);
        if (group_size() > 1)
            add_routes_between_ranks(&planner);
        for (int part = 0; part < planner.posts; part++)
            free(needs[part].at);
    }
    if (planner.failed)
        runtime_fail(domain->runtime, "out of memory");
    free(needs);
}

static void free_legs(struct leg *leg)
{
    for (struct leg *next = nullptr; leg; leg = next) {
        next = leg->next;
        engine_free(&leg->hops);
        free(leg);
    }
}

void plan_free(yoke_array *array)
{
    struct plan *plan = array->gather->plan;
    if (!plan)
        return;
    for (int part = 0; part < array->domain->part_count; part++) {
        free_legs(plan->posts[part].packing);
        free_legs(plan->posts[part].unpacking);
    }
    for (struct route *route = plan->routes, *next = nullptr; route; route = next) {
        next = route->next;
        engine_free(&route->buffer);
        free(route);
    }
    engine_free(&plan->scratch);
    free(plan);
    array->gather->plan = nullptr;
}
