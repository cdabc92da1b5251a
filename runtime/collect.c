#include "runtime/collect.h"

#include "runtime/capacity.h"
#include "runtime/link.h"
#include "runtime/lower.h"

yoke_status collect_check(const yoke_task *task)
{
    const yoke_domain *domain = task_domain(task);
    const char *name = task->codelet->name;
    size_t all = 0;
    for (int a = 0; a < task_array_count(task); a++) {
        const size_t bytes = task_collects(task, a) ? array_tile_bytes(task->arrays[a], 0) : 0;
        YOKE_REQUIRE(bytes <= LARGEST_MESSAGE || group_size() == 1, YOKE_ERR_INPUT,
                     "%s: on several ranks, a split task may write a whole array of 1 GiB at most",
                     name);
        all += task->arrays[a]->domain->spec.spills ? bytes : 0;
    }
    const bool direct = domain->part_count == 1 && group_size() == 1;
    YOKE_REQUIRE(direct || domain->tiled || all <= capacity_smallest_gpu(domain->runtime) / 2,
                 YOKE_ERR_MEMORY,
                 "%s writes %zu MiB of whole arrays, which is over half of a GPU's memory; choose "
                 "a smaller size, or one kind of device",
                 name, all >> 20);
    return YOKE_OK;
}

static starpu_data_handle_t buffer_of(const yoke_domain *domain, yoke_array *whole,
                                      struct parcel *parcel, int index, struct range items)
{
    if (whole->partials_cut != domain->cut_number) {
        parcel_free(&whole->partials);
        parcel_free(&whole->summands);
        whole->partials_cut = domain->cut_number;
    }
    return parcel_buffer(domain->runtime, parcel, index, (size_t)array_bytes(whole, items).count);
}

static starpu_data_handle_t span_of(const yoke_domain *domain, yoke_array *whole, int rank)
{
    return buffer_of(domain, whole, &whole->summands, rank, domain->spread.cut[rank]);
}

static struct place moved(struct place place, const yoke_array *whole, int64_t items)
{
    place.offset += (size_t)items * whole->item_size;
    return place;
}

struct place collect_use(const yoke_domain *domain, int part, yoke_array *whole, int64_t item,
                         enum starpu_data_access_mode mode)
{
    if (domain_is_lone(domain))
        return array_use(whole, 0, item, ZONE_ALL, mode);
    const struct range piece = domain->cut[part];
    return moved(
        job_use(domain->runtime, buffer_of(domain, whole, &whole->partials, part, piece), mode),
        whole, item - piece.first);
}

/* `to` is the place of the span's first item. */
static void copy_pieces(const yoke_domain *domain, yoke_array *whole, struct place to)
{
    for (int part = 0; part < domain->part_count; part++) {
        const struct range piece = domain->cut[part];
        if (piece.count > 0)
            job_copy(domain->runtime, moved(to, whole, piece.first - domain->span.first),
                     collect_use(domain, part, whole, piece.first, STARPU_R),
                     (size_t)array_bytes(whole, piece).count);
    }
}

static void trade_spans(const yoke_domain *domain, yoke_array *whole)
{
    yoke_runtime *runtime = domain->runtime;
    if (domain->span.count > 0) {
        starpu_data_handle_t own = span_of(domain, whole, group_rank());
        domain_begin_job(whole->domain, 0, nullptr, (size_t)array_bytes(whole, domain->span).count,
                         nullptr);
        copy_pieces(domain, whole, job_use(runtime, own, STARPU_W));
        job_submit(runtime, 1);
    }
    for (int rank = 0; rank < group_size(); rank++) {
        if (rank != group_rank() && domain->spread.cut[rank].count > 0)
            link_receive(runtime, span_of(domain, whole, rank), rank);
        if (rank != group_rank() && domain->span.count > 0)
            link_send(runtime, span_of(domain, whole, group_rank()), rank);
    }
}

void collect_finish(const yoke_domain *domain, yoke_array *whole)
{
    if (group_size() > 1)
        trade_spans(domain, whole);
    if (domain_is_lone(domain))
        return;
    domain_begin_job(whole->domain, 0, nullptr, array_tile_bytes(whole, 0), nullptr);
    const struct place start = array_use(whole, 0, 0, ZONE_ALL, STARPU_W);
    copy_pieces(domain, whole, moved(start, whole, domain->span.first));
    for (int rank = 0; rank < group_size(); rank++) {
        const struct range span = domain->spread.cut[rank];
        if (rank != group_rank() && span.count > 0)
            job_copy(domain->runtime, moved(start, whole, span.first),
                     job_use(domain->runtime, span_of(domain, whole, rank), STARPU_R),
                     (size_t)array_bytes(whole, span).count);
    }
    job_submit(domain->runtime, 1);
}
