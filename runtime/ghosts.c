#include "runtime/ghosts.h"

#include "runtime/engine.h"
#include "runtime/link.h"

/* The bytes of one of an edge's messages; 0 past the last. */
static size_t message_bytes(const yoke_array *array, int index)
{
    const struct range edge = {0, array->domain->spec.halo * (int64_t)array->item_size};
    return (size_t)range_overlap(edge,
                                 (struct range){(int64_t)index * STAGING_BYTES, STAGING_BYTES})
        .count;
}

static starpu_data_handle_t message(yoke_array *array, struct parcel *parcel, int index)
{
    return parcel_buffer(array->domain->runtime, parcel, index, message_bytes(array, index));
}

/* The piece that borders another rank on one side; or -1. */
static int border_piece(const yoke_domain *domain, enum side side)
{
    for (int i = 0; i < domain->part_count; i++) {
        const int part = side == LOW ? i : domain->part_count - 1 - i;
        if (domain->cut[part].count > 0)
            return domain_neighbour(domain, part, side) == OTHER_RANK ? part : -1;
    }
    return -1;
}

static void copy_edge(yoke_array *array, struct parcel *parcel, struct place items, bool packing)
{
    yoke_runtime *runtime = array->domain->runtime;
    for (int i = 0; message_bytes(array, i) > 0; i++, items.offset += STAGING_BYTES) {
        const struct place buffer =
            job_use(runtime, message(array, parcel, i), packing ? STARPU_W : STARPU_R);
        job_copy(runtime, packing ? buffer : items, packing ? items : buffer,
                 message_bytes(array, i));
    }
}

static void pack_side(yoke_array *array, int part, enum side side,
                      enum starpu_data_access_mode mode)
{
    copy_edge(array, &array->store.outgoing[side],
              array_use(array, part, domain_edge(array->domain, part, side), ZONE_EDGES, mode),
              true);
}

void ghosts_pack(yoke_array *array, int part)
{
    for (enum side side = LOW; side <= HIGH; side++)
        if (domain_neighbour(array->domain, part, side) == OTHER_RANK)
            pack_side(array, part, side, DECLARED);
}

void ghosts_unpack(yoke_array *array, enum side side, struct place halo)
{
    copy_edge(array, &array->store.incoming[side], halo, false);
}

/* Two ranks may border each other on both sides. What one sends low, the other receives high. */
void ghosts_trade(yoke_array *array)
{
    const yoke_domain *domain = array->domain;
    yoke_runtime *runtime = domain->runtime;
    for (enum side side = LOW; side <= HIGH; side++) {
        const enum side facing = side == LOW ? HIGH : LOW;
        const int reader = border_piece(domain, facing);
        for (int i = 0; reader >= 0 && message_bytes(array, i) > 0; i++) {
            starpu_data_handle_t ghost = message(array, &array->store.incoming[facing], i);
            if (!domain->tiled)
                parcel_route(ghost, engine_mask(&runtime->devices[reader]));
            link_receive(runtime, ghost, domain->spread.beside[facing]);
        }
        for (int i = 0; border_piece(domain, side) >= 0 && message_bytes(array, i) > 0; i++)
            link_send(runtime, message(array, &array->store.outgoing[side], i),
                      domain->spread.beside[side]);
    }
}

void ghosts_prepare(yoke_array *array, yoke_access access, struct tally *tally)
{
    const yoke_domain *domain = array->domain;
    struct export_state *state = &array->store.ghosts;
    if (domain->spread.owners <= 1)
        return;
    if (writes(access))
        *state = (struct export_state){.fresh = state->read};
    if (access != YOKE_HALO)
        return;
    for (enum side side = LOW; !state->fresh && side <= HIGH; side++) {
        const int part = border_piece(domain, side);
        if (part < 0)
            continue;
        domain_begin_job(domain, part, nullptr, message_bytes(array, 0), tally);
        pack_side(array, part, side, STARPU_R);
        job_submit(domain->runtime, 1);
    }
    if (!state->fresh)
        ghosts_trade(array);
    state->fresh = state->read = true;
}
