#include "runtime/ring.h"

#include "runtime/link.h"
#include "runtime/transfer.h"

/* The room of a buffer. Spans of about equal size go in two, so that one travels while the other
 * is met. */
static int64_t segment_room(const yoke_domain *domain)
{
    const int64_t room = domain->spec.count * 5 / 8 / domain->spread.owners + 1;
    return room < domain->segment ? room : domain->segment;
}

static int segment_count(const yoke_domain *domain, int rank)
{
    return (int)((domain->spread.cut[rank].count - 1) / segment_room(domain) + 1);
}

static struct range segment_items(const yoke_domain *domain, int rank, int segment)
{
    const struct range span = domain->spread.cut[rank];
    const int64_t each = (span.count - 1) / segment_count(domain, rank) + 1;
    return range_overlap(span, (struct range){span.first + segment * each, each});
}

static starpu_data_handle_t buffer_of(yoke_array *array, struct parcel *parcel, int index)
{
    return parcel_buffer(array->domain->runtime, parcel, index,
                         (size_t)segment_room(array->domain) * array->item_size);
}

static starpu_data_handle_t latest_arrival(yoke_array *array)
{
    return buffer_of(array, &array->arrivals, array->next_arrival);
}

struct tour ring_depart(const yoke_task *task, const yoke_domain *domain)
{
    struct tour tour = {.domain = domain, .rank = domain->spread.beside[LOW], .segment = -1};
    for (int a = 0; a < YOKE_MAX_ARRAYS; a++) {
        bool wanted = task->codelet->access[a] == YOKE_PAIRS;
        for (int known = 0; known < tour.array_count; known++)
            wanted &= tour.arrays[known] != task->arrays[a];
        if (wanted)
            tour.arrays[tour.array_count++] = task->arrays[a];
    }
    for (int segment = 0; segment < segment_count(domain, group_rank()); segment++)
        for (int a = 0; a < tour.array_count; a++) {
            yoke_array *array = tour.arrays[a];
            starpu_data_handle_t buffer = buffer_of(array, &array->departures, segment);
            transfer_pack(array, segment_items(domain, group_rank(), segment), buffer);
            link_send(domain->runtime, buffer, domain->spread.beside[HIGH]);
        }
    return tour;
}

bool ring_advance(struct tour *tour)
{
    const yoke_domain *domain = tour->domain;
    const struct spread *spread = &domain->spread;
    if (tour->last)
        return false;
    if (++tour->segment == segment_count(domain, tour->rank)) {
        tour->rank = spread_next_owner(spread, tour->rank, LOW);
        tour->segment = 0;
    }
    const bool home_next = tour->rank == spread->beside[HIGH];
    tour->items = segment_items(domain, tour->rank, tour->segment);
    tour->last = home_next && tour->segment == segment_count(domain, tour->rank) - 1;

    /* With a buffer more than it sent, some rank always has one free, and the ring cannot jam. */
    const int buffers = segment_count(domain, group_rank()) + 1;
    for (int a = 0; a < tour->array_count; a++) {
        yoke_array *array = tour->arrays[a];
        array->next_arrival = (array->next_arrival + 1) % buffers;
        link_receive(domain->runtime, latest_arrival(array), spread->beside[LOW]);
        if (!home_next)
            link_send(domain->runtime, latest_arrival(array), spread->beside[HIGH]);
    }
    return true;
}

struct place ring_use(yoke_array *array)
{
    return job_use(array->domain->runtime, latest_arrival(array), STARPU_R);
}
