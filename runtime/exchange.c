#include "runtime/exchange.h"

#include "runtime/engine.h"
#include "runtime/gather.h"
#include "runtime/ghosts.h"

static size_t face_bytes(const yoke_array *array)
{
    return (size_t)array->domain->spec.halo * array->item_size;
}

static unsigned node_of(const yoke_domain *domain, int part)
{
    return engine_node(&domain->runtime->devices[part]);
}

static starpu_data_handle_t face_of(yoke_array *array, int part, enum side side)
{
    starpu_data_handle_t *face = &array->store.parts[part].faces[side];
    return *face = *face ?: engine_buffer(face_bytes(array));
}

struct range exchange_segment(const yoke_domain *domain, int part, int segment)
{
    const struct range piece = domain->cut[part];
    return range_overlap(piece,
                         (struct range){piece.first + segment * domain->segment, domain->segment});
}

static size_t segment_bytes(const yoke_array *array, int part, int segment)
{
    return (size_t)exchange_segment(array->domain, part, segment).count * array->item_size;
}

static starpu_data_handle_t segment_of(yoke_array *array, int part, int segment)
{
    const yoke_domain *domain = array->domain;
    return parcel_buffer(domain->runtime, &array->store.parts[part].blocks[array->store.block],
                         segment, segment_bytes(array, part, segment));
}

static void route_face(yoke_array *array, int part, enum side side)
{
    const yoke_domain *domain = array->domain;
    const int reader = domain_neighbour(domain, part, side);
    if (reader < 0)
        return;
    if (!array->store.parts[part].faces[side]) {
        engine_allocate(face_of(array, part, side), node_of(domain, part));
        engine_allocate(face_of(array, part, side), node_of(domain, reader));
    }
    starpu_data_set_wt_mask(face_of(array, part, side),
                            engine_mask(&domain->runtime->devices[reader]));
}

void exchange_reset(yoke_array *array, bool all_ranks)
{
    const yoke_domain *domain = array->domain;
    gather_reset(array);
    array->store.faces.fresh = array->store.blocks.fresh = false;
    if (all_ranks) {
        array->store.ghosts.fresh = false;
        parcel_free(&array->departures);
        parcel_free(&array->arrivals);
        array->next_arrival = 0;
    }
    for (int part = 0; part < domain->part_count; part++) {
        parcel_free(&array->store.parts[part].blocks[0]);
        parcel_free(&array->store.parts[part].blocks[1]);
        if (!domain->tiled && domain->spec.halo > 0 && domain->pieces > 1 &&
            domain->cut[part].count > 0) {
            route_face(array, part, LOW);
            route_face(array, part, HIGH);
        }
    }
}

void exchange_outdate(yoke_array *array)
{
    array->store.faces.fresh = array->store.blocks.fresh = array->store.ghosts.fresh = false;
    gather_outdate(array, false);
}

static void pack_faces(yoke_array *array, int part)
{
    const yoke_domain *domain = array->domain;
    for (enum side side = LOW; side <= HIGH; side++)
        if (domain_neighbour(domain, part, side) >= 0) {
            const struct place edge =
                array_use(array, part, domain_edge(domain, part, side), ZONE_EDGES, DECLARED);
            job_copy(domain->runtime,
                     job_use(domain->runtime, face_of(array, part, side), STARPU_W), edge,
                     face_bytes(array));
        }
}

static void pack_block(yoke_array *array, int part)
{
    const yoke_domain *domain = array->domain;
    uint32_t readers = 0;
    for (int d = 0; !domain->tiled && d < domain->part_count; d++)
        if (d != part && domain->cut[d].count > 0)
            readers |= engine_mask(&domain->runtime->devices[d]);
    for (int segment = 0; segment_bytes(array, part, segment) > 0; segment++) {
        starpu_data_handle_t buffer = segment_of(array, part, segment);
        parcel_route(buffer, readers);
        const struct place items = array_use(
            array, part, exchange_segment(domain, part, segment).first, ZONE_ALL, DECLARED);
        job_copy(domain->runtime, job_use(domain->runtime, buffer, STARPU_W), items,
                 segment_bytes(array, part, segment));
    }
}

void exchange_pack(yoke_array *array, int part)
{
    if (array->store.ghosts.fresh)
        ghosts_pack(array, part);
    if (gather_packs(array))
        gather_pack(array, part);
    if (array->store.faces.fresh)
        pack_faces(array, part);
    if (array->store.blocks.fresh)
        pack_block(array, part);
}

static void pack_now(yoke_array *array, bool faces, struct tally *tally)
{
    const yoke_domain *domain = array->domain;
    for (int part = 0; part < domain->part_count; part++) {
        if (domain->cut[part].count == 0)
            continue;
        domain_begin_job(domain, part, nullptr,
                         faces ? face_bytes(array) : segment_bytes(array, part, 0), tally);
        array_use(array, part, domain->cut[part].first, ZONE_ALL, STARPU_R);
        (faces ? pack_faces : pack_block)(array, part);
        job_submit(domain->runtime, 1);
    }
}

void exchange_prepare(yoke_array *array, yoke_access access, struct tally *tally)
{
    struct store *store = &array->store;
    ghosts_prepare(array, access, tally);
    if (access == YOKE_GATHER)
        gather_prepare(array, tally);
    else if (writes(access))
        gather_outdate(array, true);
    if (array->domain->pieces <= 1)
        return;
    if (writes(access)) {
        store->faces = (struct export_state){.fresh = store->faces.read};
        store->blocks = (struct export_state){.fresh = store->blocks.read};
        /* The other buffer, so that a device need not wait for a slower one to finish reading. */
        store->block = !store->block;
    } else if (access == YOKE_HALO || access == YOKE_PAIRS) {
        struct export_state *state = access == YOKE_HALO ? &store->faces : &store->blocks;
        if (!state->fresh)
            pack_now(array, access == YOKE_HALO, tally);
        state->fresh = state->read = true;
    }
}

/* Halos are written under read access: every job that reads one first fills it with the same. */
void exchange_unpack_halos(yoke_array *array, int part)
{
    const yoke_domain *domain = array->domain;
    yoke_runtime *runtime = domain->runtime;
    for (enum side side = LOW; side <= HIGH; side++) {
        const enum side facing = side == LOW ? HIGH : LOW;
        const int from = domain_neighbour(domain, part, side);
        const int64_t item = domain_halo(domain, part, side);
        const struct place halo = array_use(array, part, item, ZONE_EDGES, STARPU_R);
        if (from == part) {
            job_copy(
                runtime, halo,
                array_use(array, part, domain_edge(domain, part, facing), ZONE_EDGES, STARPU_R),
                face_bytes(array));
        } else if (from >= 0) {
            job_copy(runtime, halo, job_use(runtime, face_of(array, from, facing), STARPU_R),
                     face_bytes(array));
            domain_count_bytes(domain, from, part, face_bytes(array));
        } else if (from == OTHER_RANK) {
            ghosts_unpack(array, side, halo);
        } else if (domain->tiled) { /* Past the ends, a slab is zero for good. */
            job_zero(runtime, halo, face_bytes(array));
        }
    }
}

struct place exchange_visitor(yoke_array *array, int part, int visitor, int segment)
{
    const yoke_domain *domain = array->domain;
    if (visitor == part)
        return array_use(array, part, domain->cut[part].first, ZONE_ALL, STARPU_R);
    domain_count_bytes(domain, visitor, part, segment_bytes(array, visitor, segment));
    return job_use(domain->runtime, segment_of(array, visitor, segment), STARPU_R);
}
