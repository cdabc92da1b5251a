#include "runtime/domain.h"

#include "runtime/describe.h"
#include "runtime/pacer.h"
#include "runtime/recall.h"
#include "sched/policy.h"

#include <inttypes.h>
#include <stdlib.h>

static const int64_t MOST_ITEMS = INT64_C(1) << 48;

enum { DYNAMIC_TILES = 64, SLIVERS_IN_A_TILE = 32, TILES_PER_WORKER = 3 };

int64_t domain_grains(const yoke_domain *domain)
{
    return domain->ruler ? ruler_mark(domain->ruler, domain->spec.count)
                         : domain_item_grains(domain);
}

double domain_grain_items(const yoke_domain *domain)
{
    return domain->ruler ? (double)domain->spec.count / (double)domain_grains(domain)
                         : (double)domain->spec.grain;
}

double domain_weigh(const yoke_domain *domain, struct range items)
{
    const struct ruler *ruler = domain->ruler;
    if (!ruler)
        return (double)items.count;
    return domain_grain_items(domain) *
           (double)(ruler_mark(ruler, items.first + items.count) - ruler_mark(ruler, items.first));
}

int64_t domain_safe_grains(const yoke_domain *domain, int64_t grains)
{
    if (!domain->ruler || grains == domain_grains(domain))
        return grains;
    return grains > domain->ruler->longest ? grains - domain->ruler->longest : 0;
}

void domain_lay_out(const yoke_domain *domain, struct range span, int count, int64_t grains[],
                    struct range out[])
{
    const struct ruler *ruler = domain->ruler;
    if (ruler)
        ruler_round(ruler, span.first, count, grains);
    else
        cut_ranges(span.count, domain->spec.grain, count, grains, out);
    for (int i = 0; i < count; i++) {
        if (ruler)
            out[i].count =
                ruler_item(ruler, ruler_mark(ruler, span.first) + grains[i]) - span.first;
        out[i].first = span.first;
        span.first += out[i].count;
    }
}

void domain_lay_out_ranks(yoke_domain *domain)
{
    domain_lay_out(domain, (struct range){0, domain->spec.count}, group_size(),
                   domain->spread.proposed, domain->spread.proposed_cut);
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
    domain_lay_out_ranks(domain);
    spread_adopt(&domain->spread);
    domain->span = domain->spread.cut[group_rank()];
    return domain->spread.grains[group_rank()];
}

/* A tile may take a team longer than the whole domain takes a GPU, so it is timed on a sliver. */
static void size_tiles(yoke_domain *domain, int64_t grains, int tiles)
{
    const yoke_runtime *runtime = domain->runtime;
    const int64_t sliver = grains / (tiles ?: 1) / SLIVERS_IN_A_TILE;
    if (sliver > 0 && !domain->ruler && !runtime->scheduler.starpu &&
        runtime->team_count < runtime->device_count && 2 * runtime->team_count <= tiles)
        domain->slivers = runtime->team_count;
    const int full = tiles - domain->slivers;
    grains -= domain->slivers * sliver;
    for (int t = 0; t < tiles; t++)
        domain->grains[t] =
            t < domain->slivers ? sliver : grains / full + (t - domain->slivers < grains % full);
    if (!domain->ruler || tiles == 0)
        return;
    ruler_round(domain->ruler, domain->span.first, tiles, domain->grains);
    domain->pieces = 0;
    for (int t = 0; t < tiles; t++)
        if (domain->grains[t] > 0)
            domain->grains[domain->pieces++] = domain->grains[t];
    domain->part_count = domain->pieces;
}

/* False if out of memory. */
static bool make_parts(yoke_domain *domain, const double weights[])
{
    if (weights && !(domain->ruler = ruler_create(weights, domain->spec.count, domain->spec.grain)))
        return false;
    if (!domain->spec.whole && !spread_open(&domain->spread))
        return false;
    const int64_t grains = domain->tiled ? spread_tiles(domain) : 0;
    const int tiles = domain->pieces = tile_count(domain->runtime, grains);
    domain->part_count = domain->tiled ? tiles ?: 1 : domain->runtime->device_count;
    domain->cut = calloc((size_t)domain->part_count, sizeof *domain->cut);
    domain->grains = calloc((size_t)domain->part_count, sizeof *domain->grains);
    domain->lines = calloc((size_t)domain->part_count, sizeof *domain->lines);
    if (!domain->cut || !domain->grains || !domain->lines)
        return false;
    size_tiles(domain, grains, tiles);
    if (domain->spec.whole)
        domain->cut[0] = domain->span;
    else if (tiles > 0)
        domain_lay_out(domain, domain->span, domain->part_count, domain->grains, domain->cut);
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

static yoke_status check_weights(const double weights[], int64_t count)
{
    double weight = 0;
    for (int64_t item = 0; weights && item < count; item++)
        weight += weights[item] >= 0 ? weights[item] : NAN;
    YOKE_REQUIRE(isfinite(weight), YOKE_ERR_INPUT, "a domain's weights must be finite, from 0 up");
    return YOKE_OK;
}

static void measure_cut(const struct ruler *ruler, int count, const struct range cut[],
                        int64_t grains[])
{
    for (int i = 0; i < count; i++)
        grains[i] =
            ruler_mark(ruler, cut[i].first + cut[i].count) - ruler_mark(ruler, cut[i].first);
}

yoke_status yoke_domain_reweigh(yoke_domain *domain, const double weights[])
{
    YOKE_REQUIRE(domain->ruler && weights, YOKE_ERR_INPUT,
                 "only a split domain that was made with weights can be given others");
    YOKE_TRY(check_weights(weights, domain->spec.count));
    YOKE_TRY(pacer_drain(domain->pacer));
    YOKE_TRY(yoke_wait(domain->runtime));
    struct ruler *ruler = ruler_create(weights, domain->spec.count, domain->spec.grain);
    REQUIRE_MEMORY(ruler);
    for (yoke_array *array = domain->arrays; array; array = array->next)
        array->spare_bytes -= array_unevenness(array);
    free(domain->ruler);
    domain->ruler = ruler;
    for (yoke_array *array = domain->arrays; array; array = array->next)
        array->spare_bytes += array_unevenness(array);
    measure_cut(ruler, domain->part_count, domain->cut, domain->grains);
    measure_cut(ruler, group_size(), domain->spread.cut, domain->spread.grains);
    return YOKE_OK;
}

yoke_status yoke_domain_create(yoke_runtime *runtime, const yoke_domain_spec *spec,
                               yoke_domain **out)
{
    *out = nullptr;
    YOKE_REQUIRE(spec->count >= 1 && spec->count <= MOST_ITEMS, YOKE_ERR_INPUT,
                 "a domain has from 1 to 2^48 items, not %" PRId64, spec->count);
    YOKE_REQUIRE(spec->grain >= 0 && spec->grain <= MOST_ITEMS, YOKE_ERR_INPUT,
                 "a domain's grain is from 0 to 2^48, not %" PRId64, spec->grain);
    YOKE_REQUIRE(spec->halo >= 0 && spec->halo <= (spec->whole ? 0 : spec->count), YOKE_ERR_INPUT,
                 "a halo of %" PRId64 " items must lie within a domain that is not whole",
                 spec->halo);

    YOKE_TRY(check_weights(spec->weights, spec->count));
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
    domain->spec.weights = nullptr;
    domain->cut_number = ++runtime->cuts;
    /* No piece is narrower than the halo, so a halo comes from the next piece alone. */
    const int64_t grain = spec->grain ?: 1;
    domain->spec.grain = ((spec->halo ?: 1) + grain - 1) / grain * grain;
    domain->tiled = spec->whole || runtime->scheduler.cutting == CUT_TILES;
    domain->segment = spec->count;
    if (!make_parts(domain, spec->whole ? nullptr : spec->weights) ||
        (!spec->whole && !(domain->pacer = pacer_create(domain)))) {
        yoke_domain_destroy(&domain);
        return YOKE_FAIL(YOKE_ERR_RUN, "out of memory");
    }
    *out = domain;
    return YOKE_OK;
}

static void destroy(yoke_domain *domain)
{
    yoke_runtime *runtime = domain->runtime;
    runtime_wait_for(runtime, &runtime->pending, 0);
    if (runtime_stranded(runtime))
        return;
    describe_cut(runtime);
    if (runtime->latest && domain->spec.groups > 1 && runtime->latest->spec.groups > 1)
        runtime->latest = nullptr; /* The description needs all the groups' domains. */
    recall_save(domain);
    while (domain->arrays)
        array_drop(domain);
    for (int d = 0; !domain->tiled && domain->pieces > 0 && d < domain->part_count; d++)
        runtime->devices[d].pieces -= domain->cut[d].count > 0;

    yoke_domain **link = &runtime->domains;
    while (*link != domain)
        link = &(*link)->next;
    *link = domain->next;
    if (runtime->latest == domain)
        runtime->latest = nullptr;
    pacer_destroy(domain->pacer);
    spread_close(&domain->spread);
    free(domain->ruler);
    free(domain->cut);
    free(domain->lines);
    free(domain->grains);
    free(domain);
}

void yoke_domain_destroy(yoke_domain **domain)
{
    if (*domain)
        destroy(*domain);
    *domain = nullptr;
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
            spec.prober = part < domain->slivers ? &domain->runtime->devices[part] : nullptr;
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
