/* The program's reads and writes of items. */
#include "runtime/exchange.h"
#include "runtime/layout.h"
#include "runtime/transfer.h"

#include <inttypes.h>

/* A call of yoke_array_read or yoke_array_write. */
struct request {
    yoke_array *array;
    struct range items;
    char *memory;
    bool write;
};

static struct end host_end(const struct request *request, struct range items)
{
    return (struct end){.host =
                            request->memory + (array_bytes(request->array, items).first -
                                               array_bytes(request->array, request->items).first)};
}

/* Copy items between the side that holds them and the side that asked. */
static void serve(const struct request *request, struct end holder, struct end asker,
                  struct range items)
{
    transfer_items(request->array, request->write ? asker : holder, request->write ? holder : asker,
                   items);
}

static void serve_own(const struct request *request)
{
    yoke_array *array = request->array;
    const yoke_domain *domain = array->domain;
    for (int part = 0; part < domain->part_count; part++) {
        const struct range items = range_overlap(request->items, domain->cut[part]);
        if (items.count == 0)
            continue;
        const struct range skipped = {domain->cut[part].first,
                                      items.first - domain->cut[part].first + domain->spec.halo};
        if (domain->tiled && !array->store.parts[part].pinned)
            transfer_with_host(
                domain->runtime, array->store.parts[part].data,
                (size_t)array_bytes(array, skipped).count, host_end(request, items).host,
                (size_t)array_bytes(array, items).count, request->write ? STARPU_RW : STARPU_R);
        else
            serve(request, (struct end){.cut = domain->cut}, host_end(request, items), items);
    }
}

/* The items of `holder` that must travel for `asker`. None that it is writing itself need to. */
static struct range crossing(const struct request *request, const struct range asked[], int holder,
                             int asker)
{
    const struct range items =
        range_overlap(request->array->domain->spread.cut[holder], asked[asker]);
    const bool has = request->write && range_overlap(items, asked[holder]).count == items.count;
    return holder == asker || has ? (struct range){0} : items;
}

/* All ranks serve the askers in one order. */
static void serve_others(const struct request *request, const struct range asked[])
{
    const struct end parts = {.cut = request->array->domain->cut};
    const int own = group_rank();
    for (int asker = 0; asker < group_size(); asker++) {
        serve(request, parts, (struct end){.rank = asker}, crossing(request, asked, own, asker));
        for (int holder = 0; asker == own && holder < group_size(); holder++) {
            const struct range items = crossing(request, asked, holder, own);
            if (items.count > 0)
                serve(request, (struct end){.rank = holder}, host_end(request, items), items);
        }
    }
}

static yoke_status check_range(const yoke_domain *domain, struct range wanted, const void *memory)
{
    YOKE_REQUIRE(
        wanted.first >= 0 && wanted.count >= 0 && wanted.count <= domain->spec.count - wanted.first,
        YOKE_ERR_INPUT, "%" PRId64 " items from %" PRId64 " do not lie in an array of %" PRId64,
        wanted.count, wanted.first, domain->spec.count);
    YOKE_REQUIRE(memory || wanted.count == 0, YOKE_ERR_INPUT, "the items to copy are NULL");
    return YOKE_OK;
}

static yoke_status copy_items(const struct request *request)
{
    yoke_array *array = request->array;
    yoke_domain *domain = array->domain;
    YOKE_TRY(runtime_status(domain->runtime));
    const yoke_status valid = check_range(domain, request->items, request->memory);
    YOKE_TRY(domain->spec.whole ? valid : world_agree(GROUP_RANKS, valid));
    YOKE_TRY(layout_settle(domain, KIND_ANY));
    if (!domain->spec.whole) {
        struct range *asked = domain->spread.proposed_cut; /* Free between moves. */
        world_gather(GROUP_RANKS, &request->items, sizeof *asked, asked);
        serve_others(request, asked);
    }
    serve_own(request);
    if (request->write)
        exchange_outdate(array);
    return runtime_status(domain->runtime);
}

yoke_status yoke_array_write(yoke_array *array, int64_t first, int64_t count, const void *items)
{
    return copy_items(&(struct request){array, {first, count}, (char *)items, true});
}

yoke_status yoke_array_read(yoke_array *array, int64_t first, int64_t count, void *items)
{
    return copy_items(&(struct request){array, {first, count}, items, false});
}
