#include "runtime/domain.h"

#include "runtime/describe.h"
#include "runtime/engine.h"
#include "runtime/layout.h"
#include "runtime/pacer.h"
#include "runtime/recall.h"

#include <inttypes.h>
#include <stdlib.h>

static const int64_t MOST_ITEMS = INT64_C(1) << 48;
static const double MOST_BYTES = 0x1p60;

enum {
    DYNAMIC_TILES = 64,
    SLIVERS_IN_A_TILE = 32,
    TILES_PER_WORKER = 3,
    SKEW_BYTES = 9 * 256,
    SKEWS = 16
};

/* ---- Domains ---- */

int64_t domain_grains(const yoke_domain *domain)
{
    return cut_grains(domain->spec.count, domain->spec.grain);
}

void domain_lay_out(const yoke_domain *domain, struct range span, const int64_t grains[],
                    struct range out[])
{
    cut_ranges(span.count, domain->spec.grain, domain->part_count, grains, out);
    for (int part = 0; part < domain->part_count; part++)
        out[part].first += span.first;
}

static int tile_count(const yoke_runtime *runtime, int64_t grains)
{
    int64_t tiles = runtime->options.tiles;
    if (!tiles)
        tiles =
            runtime->scheduler.starpu ? TILES_PER_WORKER * runtime->worker_count : DYNAMIC_TILES;
    tiles = tiles < grains ? tiles : grains;
    return tiles < MOST_TILES ? (int)tiles : MOST_TILES;
}

/* Tiles never leave their rank, so the ranks' first guess stands. Returns this rank's grains. */
static int64_t spread_tiles(yoke_domain *domain)
{
    domain->span = (struct range){0, domain->spec.count};
    if (domain->spec.whole)
        return 1;
    spread_guess(&domain->spread, domain_grains(domain), domain_grains(domain),
                 domain->runtime->peers[yoke_rank()].guess);
    spread_lay_out(&domain->spread, &domain->spec);
    spread_adopt(&domain->spread);
    domain->span = domain->spread.cut[group_rank()];
    return domain->spread.grains[group_rank()];
}

/* A tile may take a team longer than the whole domain takes a GPU, so it is timed on a sliver. */
static void size_tiles(yoke_domain *domain, int64_t grains, int tiles)
{
    const yoke_runtime *runtime = domain->runtime;
    const int64_t sliver = grains / (tiles ?: 1) / SLIVERS_IN_A_TILE;
    if (sliver > 0 && !runtime->scheduler.starpu && runtime->team_count < runtime->device_count &&
        2 * runtime->team_count <= tiles)
        domain->slivers = runtime->team_count;
    const int full = tiles - domain->slivers;
    grains -= domain->slivers * sliver;
    for (int t = 0; t < tiles; t++)
        domain->grains[t] =
            t < domain->slivers ? sliver : grains / full + (t - domain->slivers < grains % full);
}

/* False if out of memory. */
static bool make_parts(yoke_domain *domain)
{
    if (!domain->spec.whole && !spread_open(&domain->spread))
        return false;
    const int64_t grains = domain->tiled ? spread_tiles(domain) : 0;
    const int tiles = domain->pieces = tile_count(domain->runtime, grains);
    domain->part_count = domain->tiled ? tiles ?: 1 : domain->runtime->device_count;
    domain->cut = calloc((size_t)domain->part_count, sizeof *domain->cut);
    domain->grains = calloc((size_t)domain->part_count, sizeof *domain->grains);
    if (!domain->cut || !domain->grains)
        return false;
    size_tiles(domain, grains, tiles);
    if (domain->spec.whole)
        domain->cut[0] = domain->span;
    else if (tiles > 0)
        domain_lay_out(domain, domain->span, domain->grains, domain->cut);
    return true;
}

int yoke_most_groups(const yoke_runtime *runtime)
{
    const int devices = runtime->device_count - runtime->helper;
    const bool balanced = runtime->scheduler.cutting == CUT_ADAPTIVE && !runtime->scheduler.custom;
    return !balanced || group_size() > 1 ? 1
           : devices < YOKE_MAX_GROUPS   ? devices
                                         : YOKE_MAX_GROUPS;
}

bool domain_admits(const yoke_domain *domain, int part, enum kinds kinds)
{
    const int groups = domain->spec.groups ?: 1;
    return device_is(&domain->runtime->devices[part], kinds) &&
           (domain->part_count - 1 - part) % groups == domain->spec.group;
}

yoke_status yoke_domain_create(yoke_runtime *runtime, const yoke_domain_spec *spec,
                               yoke_domain **out)
{
    *out = NULL;
    YOKE_REQUIRE(spec->count >= 1 && spec->count <= MOST_ITEMS, YOKE_ERR_INPUT,
                 "a domain has from 1 to 2^48 items, not %" PRId64, spec->count);
    YOKE_REQUIRE(spec->grain >= 0 && spec->grain <= MOST_ITEMS, YOKE_ERR_INPUT,
                 "a domain's grain is from 0 to 2^48, not %" PRId64, spec->grain);
    YOKE_REQUIRE(spec->halo >= 0 && spec->halo <= (spec->whole ? 0 : spec->count), YOKE_ERR_INPUT,
                 "a halo of %" PRId64 " items must lie within a domain that is not whole",
                 spec->halo);

    const int most = spec->whole ? 1 : yoke_most_groups(runtime);
    YOKE_REQUIRE(spec->group >= 0 && spec->group < (spec->groups ?: 1) && spec->groups <= most,
                 YOKE_ERR_INPUT, "there is no group %d of %d; this domain can have %d at most",
                 spec->group, spec->groups, most);

    yoke_domain *domain = calloc(1, sizeof *domain);
    REQUIRE_MEMORY(domain);
    domain->runtime = runtime;
    domain->next = runtime->domains;
    runtime->domains = domain;
    domain->spec = *spec;
    /* No piece is narrower than the halo, so a halo comes from the next piece alone. */
    const int64_t grain = spec->grain ?: 1;
    domain->spec.grain = ((spec->halo ?: 1) + grain - 1) / grain * grain;
    domain->tiled = spec->whole || runtime->scheduler.cutting == CUT_TILES;
    domain->segment = spec->count;
    if (!make_parts(domain) || (!spec->whole && !(domain->pacer = pacer_create(domain)))) {
        yoke_domain_destroy(&domain);
        return YOKE_FAIL(YOKE_ERR_RUN, "out of memory");
    }
    *out = domain;
    return YOKE_OK;
}

/* Free the newest array of a domain. */
static void drop_array(yoke_domain *domain)
{
    yoke_array *array = domain->arrays;
    domain->arrays = array->next;
    for (int p = 0; array->store.parts && p < domain->part_count; p++) {
        struct part *part = &array->store.parts[p];
        engine_free(&part->data);
        engine_free(&part->edges);
        for (int i = 0; i < 2; i++) {
            engine_free(&part->faces[i]);
            parcel_free(&part->blocks[i]);
        }
        slab_close(&part->slab);
    }
    for (enum side side = LOW; side <= HIGH; side++) {
        parcel_free(&array->store.outgoing[side]);
        parcel_free(&array->store.incoming[side]);
    }
    parcel_free(&array->partials);
    parcel_free(&array->summands);
    parcel_free(&array->departures);
    parcel_free(&array->arrivals);
    free(array->store.parts);
    free(array);
}

static void destroy(yoke_domain *domain)
{
    yoke_runtime *runtime = domain->runtime;
    runtime_wait_for(runtime, &runtime->pending, 0);
    if (runtime_stranded(runtime))
        return;
    describe_cut(runtime);
    if (runtime->latest && domain->spec.groups > 1 && runtime->latest->spec.groups > 1)
        runtime->latest = NULL; /* The description needs all the groups' domains. */
    recall_save(domain);
    while (domain->arrays)
        drop_array(domain);
    for (int d = 0; !domain->tiled && domain->pieces > 0 && d < domain->part_count; d++)
        runtime->devices[d].pieces -= domain->cut[d].count > 0;

    yoke_domain **link = &runtime->domains;
    while (*link != domain)
        link = &(*link)->next;
    *link = domain->next;
    if (runtime->latest == domain)
        runtime->latest = NULL;
    pacer_destroy(domain->pacer);
    spread_close(&domain->spread);
    free(domain->cut);
    free(domain->grains);
    free(domain);
}

void yoke_domain_destroy(yoke_domain **domain)
{
    if (*domain)
        destroy(*domain);
    *domain = NULL;
}

bool domain_is_lone(const yoke_domain *domain)
{
    return domain->pieces == 1 && domain->span.count == domain->spec.count;
}

int domain_only_piece(const yoke_domain *domain)
{
    int part = 0;
    while (domain->cut[part].count == 0)
        part++;
    return part;
}

int domain_neighbour(const yoke_domain *domain, int part, enum side side)
{
    const struct range piece = domain->cut[part];
    const struct range span = domain->span;
    const int64_t beside = side == LOW ? piece.first - 1 : piece.first + piece.count;
    if ((beside < 0 || beside == domain->spec.count) && !domain->spec.periodic)
        return NO_NEIGHBOUR;
    if (span.count < domain->spec.count &&
        (beside < span.first || beside == span.first + span.count))
        return OTHER_RANK;
    do
        part = (part + (side == LOW ? domain->part_count - 1 : 1)) % domain->part_count;
    while (domain->cut[part].count == 0);
    return part;
}

int64_t domain_edge(const yoke_domain *domain, int part, enum side side)
{
    const struct range piece = domain->cut[part];
    return side == LOW ? piece.first : piece.first + piece.count - domain->spec.halo;
}

int64_t domain_halo(const yoke_domain *domain, int part, enum side side)
{
    return domain_edge(domain, part, side) + (side == LOW ? -1 : 1) * domain->spec.halo;
}

void domain_begin_job(const yoke_domain *domain, int part, const yoke_codelet *codelet, size_t size,
                      struct tally *tally)
{
    struct job_spec spec = {.tally = tally};
    if (domain->tiled) {
        spec.tile = !domain->spec.whole;
        spec.codelet = codelet;
        spec.size = size;
        if (codelet && domain->slivers > 0) {
            /* Its tiles are then all of one kind, whose costs are for the last one's size. */
            const size_t full = (size_t)domain->cut[domain->part_count - 1].count;
            spec.size = size / (size_t)domain->cut[part].count * full;
            spec.part = (double)domain->cut[part].count / (double)full;
            spec.prober = part < domain->slivers ? &domain->runtime->devices[part] : NULL;
        }
    } else {
        spec.owner = &domain->runtime->devices[part];
    }
    job_begin(domain->runtime, spec);
}

void domain_count_bytes(const yoke_domain *domain, int from, int to, size_t bytes)
{
    const yoke_runtime *runtime = domain->runtime;
    if (!domain->tiled && from < runtime->team_count && to < runtime->team_count) {
        runtime->devices[from].info.bytes_out += bytes;
        runtime->devices[to].info.bytes_in += bytes;
    }
}

/* ---- Arrays ---- */

static void register_part(yoke_array *array, int index)
{
    const yoke_domain *domain = array->domain;
    struct part *part = &array->store.parts[index];
    if (domain->tiled) {
        part->data = engine_buffer(array_tile_bytes(array, index) ?: 1);
        return;
    }
    const struct range all = array_slab_bytes(array, (struct range){0, domain->spec.count});
    part->slab = slab_describe(&domain->runtime->devices[index], (size_t)(all.first + all.count));
    starpu_void_data_register(&part->data);
    if (domain->spec.halo > 0)
        starpu_void_data_register(&part->edges);
}

yoke_status yoke_array_create(yoke_domain *domain, size_t item_size, yoke_array **out)
{
    *out = NULL;
    YOKE_REQUIRE(item_size > 0, YOKE_ERR_INPUT, "an array's items cannot be empty");
    YOKE_REQUIRE((double)item_size * (double)domain->spec.count < MOST_BYTES, YOKE_ERR_MEMORY,
                 "an array of %.3g bytes cannot fit; choose a smaller size",
                 (double)item_size * (double)domain->spec.count);
    yoke_array *array = calloc(1, sizeof *array);
    REQUIRE_MEMORY(array);
    array->domain = domain;
    array->item_size = item_size;
    array->next = domain->arrays;
    domain->arrays = array;
    if (array->next)
        array->store.skew = (array->next->store.skew + SKEW_BYTES) % ((size_t)SKEWS * SKEW_BYTES);
    array->store.parts = calloc((size_t)domain->part_count, sizeof(struct part));
    for (int p = 0; array->store.parts && p < domain->part_count; p++)
        register_part(array, p);

    const yoke_status status =
        array->store.parts ? layout_check_fit(domain) : YOKE_FAIL(YOKE_ERR_RUN, "out of memory");
    if (status != YOKE_OK) {
        drop_array(domain);
        return status;
    }
    domain->settled = false;
    if ((size_t)domain->segment * item_size > STAGING_BYTES)
        domain->segment = (int64_t)(STAGING_BYTES / item_size) ?: 1;
    *out = array;
    return YOKE_OK;
}

yoke_status yoke_scalar_create(yoke_runtime *runtime, int values, yoke_array **out)
{
    *out = NULL;
    YOKE_REQUIRE(values >= 1 && values <= YOKE_MAX_SCALAR, YOKE_ERR_INPUT,
                 "a scalar has from 1 to %d values, not %d", YOKE_MAX_SCALAR, values);
    if (!runtime->scalars)
        YOKE_TRY(yoke_domain_create(runtime, &(yoke_domain_spec){.count = 1, .whole = true},
                                    &runtime->scalars));
    return yoke_array_create(runtime->scalars, (size_t)values * sizeof(double), out);
}

struct place array_use(yoke_array *array, int part, int64_t item, enum zone zone,
                       enum starpu_data_access_mode mode)
{
    const yoke_domain *domain = array->domain;
    const struct part *held = &array->store.parts[part];
    if (domain->tiled) {
        struct place place = job_use(domain->runtime, held->data, mode);
        place.offset =
            (size_t)(item - domain->cut[part].first + domain->spec.halo) * array->item_size;
        return place;
    }
    const bool apart = held->edges && !domain_is_lone(domain);
    if (apart && zone & ZONE_EDGES)
        job_use(domain->runtime, held->edges, mode);
    if (!apart || zone & ZONE_INTERIOR)
        job_use(domain->runtime, held->data, mode);
    return (struct place){.slab = held->slab.base,
                          .offset = array->store.skew - held->slab.origin +
                                    (size_t)(item + domain->spec.halo) * array->item_size};
}

struct range array_slab_bytes(const yoke_array *array, struct range items)
{
    const int64_t size = (int64_t)array->item_size;
    const int64_t count = items.count ? items.count + 2 * array->domain->spec.halo : 0;
    return (struct range){(int64_t)array->store.skew + items.first * size, count * size};
}

size_t array_tile_bytes(const yoke_array *array, int part)
{
    return (size_t)array_slab_bytes(array, array->domain->cut[part]).count;
}
