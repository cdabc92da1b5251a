/* Making arrays, and finding their items. */
#include "runtime/capacity.h"
#include "runtime/engine.h"
#include "runtime/gather.h"
#include "runtime/layout.h"
#include "sched/policy.h"

#include <stdlib.h>
#include <string.h>

static const double MOST_BYTES = 0x1p60;

enum { SKEW_BYTES = 9 * 256, SKEWS = 16 };

struct range array_bytes(const yoke_array *array, struct range items)
{
    const struct range elements = range_elements(array->starts, items);
    const int64_t size = (int64_t)array->item_size;
    return (struct range){elements.first * size, elements.count * size};
}

static size_t offset_of(const yoke_array *array, int64_t item)
{
    return (size_t)array_bytes(array, (struct range){item + array->domain->spec.halo, 0}).first;
}

struct place array_use(yoke_array *array, int part, int64_t item, enum zone zone,
                       enum starpu_data_access_mode mode)
{
    const yoke_domain *domain = array->domain;
    const struct part *held = &array->store.parts[part];
    if (domain->tiled) {
        struct place place = job_use(domain->runtime, held->data, mode);
        place.slab = held->pinned;
        place.offset = offset_of(array, item) - (size_t)array_bytes(array, domain->cut[part]).first;
        return place;
    }
    const bool apart = held->edges && !domain_is_lone(domain);
    if (apart && zone & ZONE_EDGES)
        job_use(domain->runtime, held->edges, mode);
    if (!held->data)
        domain->runtime->draft.line = &domain->lines[part];
    else if (!apart || zone & ZONE_INTERIOR)
        job_use(domain->runtime, held->data, mode);
    return (struct place){.slab = held->slab.base,
                          .offset = array->store.skew - held->slab.origin + offset_of(array, item)};
}

/* A piece has an address even if its ragged items are all empty. */
struct range array_slab_bytes(const yoke_array *array, struct range items)
{
    items.count += items.count ? 2 * array->domain->spec.halo : 0;
    const struct range bytes = array_bytes(array, items);
    return (struct range){(int64_t)array->store.skew + bytes.first,
                          bytes.count + (array->starts && items.count)};
}

size_t array_tile_bytes(const yoke_array *array, int part)
{
    return (size_t)array_slab_bytes(array, array->domain->cut[part]).count;
}

/* ---- Making ---- */

void array_drop(yoke_domain *domain)
{
    yoke_array *array = domain->arrays;
    domain->arrays = array->next;
    domain->runtime->array_bytes -= array->mean_bytes * (double)domain->spec.count;
    for (int p = 0; array->store.parts && p < domain->part_count; p++) {
        struct part *part = &array->store.parts[p];
        engine_free(&part->data);
        engine_free(&part->edges);
        for (int i = 0; i < 2; i++) {
            engine_free(&part->faces[i]);
            parcel_free(&part->blocks[i]);
        }
        slab_close(&part->slab);
        if (part->pinned)
            starpu_free_noflag(part->pinned, array_tile_bytes(array, p));
    }
    for (enum side side = LOW; side <= HIGH; side++) {
        parcel_free(&array->store.outgoing[side]);
        parcel_free(&array->store.incoming[side]);
    }
    parcel_free(&array->partials);
    parcel_free(&array->summands);
    parcel_free(&array->departures);
    parcel_free(&array->arrivals);
    gather_close(array);
    free(array->starts);
    free(array->store.parts);
    free(array);
}

static void register_part(yoke_array *array, int index)
{
    const yoke_domain *domain = array->domain;
    struct part *part = &array->store.parts[index];
    if (capacity_pins(array)) {
        starpu_void_data_register(&part->data);
        if (starpu_malloc((void **)&part->pinned, array_tile_bytes(array, index)) != 0)
            runtime_fail(domain->runtime, "main memory has no room for a whole array");
        return;
    }
    if (domain->tiled) {
        part->data = engine_buffer(array_tile_bytes(array, index) ?: 1);
        return;
    }
    const struct range all = array_slab_bytes(array, (struct range){0, domain->spec.count});
    part->slab = slab_describe(&domain->runtime->devices[index], (size_t)(all.first + all.count));
    if (domain->runtime->devices[index].info.gpu)
        return;
    starpu_void_data_register(&part->data);
    if (domain->spec.halo > 0)
        starpu_void_data_register(&part->edges);
}

double array_unevenness(const yoke_array *array)
{
    const yoke_domain *domain = array->domain;
    const struct ruler *ruler = domain->ruler;
    const double each = array->mean_bytes * domain_grain_items(domain);
    double least = 0;
    double most = 0;
    for (int64_t item = 0; (ruler || array->starts) && item < domain->spec.count;
         item += domain->spec.grain) {
        const int64_t grains = ruler ? ruler_mark(ruler, item) : item / domain->spec.grain;
        const double ahead =
            (double)array_bytes(array, (struct range){item, 0}).first - each * (double)grains;
        least = fmin(least, ahead);
        most = fmax(most, ahead);
    }
    return most - least + (ruler ? each * (double)ruler->longest : 0);
}

/* Takes over the tables of `made`, in which the domain, the item size and those are set. */
static yoke_status add_array(yoke_array made, yoke_array **out)
{
    yoke_domain *domain = made.domain;
    yoke_array *array = malloc(sizeof *array);
    made.store.parts = calloc((size_t)domain->part_count, sizeof(struct part));
    if (!array || !made.store.parts) {
        gather_close(&made);
        free(made.starts);
        free(made.store.parts);
        free(array);
        return YOKE_FAIL(YOKE_ERR_RUN, "out of memory");
    }
    *array = made;
    array->next = domain->arrays;
    domain->arrays = array;
    if (array->next)
        array->store.skew = (array->next->store.skew + SKEW_BYTES) % ((size_t)SKEWS * SKEW_BYTES);
    array->mean_bytes = (double)array_bytes(array, (struct range){0, domain->spec.count}).count /
                        (double)domain->spec.count;
    array->spare_bytes += array_unevenness(array);
    yoke_runtime *runtime = domain->runtime;
    runtime->array_bytes += array->mean_bytes * (double)domain->spec.count;
    for (int p = 0; p < domain->part_count; p++)
        register_part(array, p);

    const yoke_status status = layout_check_fit(domain);
    if (status != YOKE_OK) {
        array_drop(domain);
        return status;
    }
    domain->settled = false;
    runtime->most_array_bytes = fmax(runtime->most_array_bytes, runtime->array_bytes);
    if (!array->starts && (size_t)domain->segment * array->item_size > STAGING_BYTES)
        domain->segment = (int64_t)(STAGING_BYTES / array->item_size) ?: 1;
    *out = array;
    return YOKE_OK;
}

static yoke_status check_size(size_t item_size, int64_t count, yoke_array **out)
{
    *out = nullptr;
    YOKE_REQUIRE(item_size > 0, YOKE_ERR_INPUT, "an array's items cannot be empty");
    YOKE_REQUIRE((double)item_size * (double)count < MOST_BYTES, YOKE_ERR_MEMORY,
                 "an array of %.3g bytes cannot fit; choose a smaller size",
                 (double)item_size * (double)count);
    return YOKE_OK;
}

static yoke_status check_starts(const yoke_domain *domain, const int64_t starts[])
{
    YOKE_REQUIRE(!domain->spec.whole, YOKE_ERR_INPUT,
                 "a whole domain's arrays cannot be ragged or gathered");
    bool rising = starts[0] == 0;
    for (int64_t item = 0; item < domain->spec.count; item++)
        rising &= starts[item] <= starts[item + 1];
    YOKE_REQUIRE(rising, YOKE_ERR_INPUT, "an array's `starts` must begin at 0 and never fall");
    return YOKE_OK;
}

yoke_status yoke_array_create(yoke_domain *domain, size_t item_size, yoke_array **out)
{
    YOKE_TRY(check_size(item_size, domain->spec.count, out));
    return add_array((yoke_array){.domain = domain, .item_size = item_size}, out);
}

yoke_status yoke_ragged_create(yoke_domain *domain, size_t element_size, const int64_t starts[],
                               yoke_array **out)
{
    YOKE_TRY(check_size(element_size, starts[domain->spec.count], out));
    YOKE_TRY(check_starts(domain, starts));
    YOKE_REQUIRE(domain->spec.halo == 0, YOKE_ERR_INPUT,
                 "a domain with a halo cannot have a ragged array");
    const size_t bytes = (size_t)(domain->spec.count + 1) * sizeof *starts;
    int64_t *copy = malloc(bytes);
    REQUIRE_MEMORY(copy);
    memcpy(copy, starts, bytes);
    return add_array((yoke_array){.domain = domain, .item_size = element_size, .starts = copy},
                     out);
}

yoke_status yoke_gathered_create(yoke_domain *domain, size_t item_size, const int64_t starts[],
                                 const yoke_stretch stretches[], yoke_array **out)
{
    YOKE_TRY(check_size(item_size, domain->spec.count, out));
    YOKE_TRY(check_starts(domain, starts));
    yoke_array made = {.domain = domain, .item_size = item_size};
    YOKE_TRY(gather_open(&made, starts, stretches));
    return add_array(made, out);
}

yoke_status yoke_scalar_create(yoke_runtime *runtime, int values, yoke_array **out)
{
    *out = nullptr;
    YOKE_REQUIRE(values >= 1 && values <= YOKE_MAX_SCALAR, YOKE_ERR_INPUT,
                 "a scalar has from 1 to %d values, not %d", YOKE_MAX_SCALAR, values);
    if (!runtime->scalars)
        YOKE_TRY(yoke_domain_create(runtime, &(yoke_domain_spec){.count = 1, .whole = true},
                                    &runtime->scalars));
    return yoke_array_create(runtime->scalars, (size_t)values * sizeof(double), out);
}
