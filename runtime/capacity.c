#include "runtime/capacity.h"

static const double GIB = 0x1p30;
static const double MOST_PINNED = 0.9; /* of main memory, which the system cannot then page out */

enum { WINDOW_PARTS = 4 }; /* a window takes one of so many parts of what a GPU may hold */

double capacity_grain_bytes(const yoke_domain *domain)
{
    double bytes = 0;
    for (const yoke_array *array = domain->arrays; array; array = array->next)
        bytes += array->mean_bytes;
    return fmax(bytes * domain_grain_items(domain), 0x1p-20);
}

/* A slab's bytes beyond its grains: halos, the domain's leftover items, and two partial chunks. */
static double margin_bytes(const yoke_array *array, int part)
{
    const yoke_domain_spec *spec = &array->domain->spec;
    const int64_t leftover = spec->count - cut_grains(spec->count, spec->grain) * spec->grain;
    return (double)(2 * spec->halo + leftover) * array->mean_bytes + array->spare_bytes +
           2.0 * (double)array->store.parts[part].slab.chunk;
}

/* A GPU that may have neighbours holds StarPU's buffers for its own two faces and for theirs. */
static double face_bytes(const yoke_domain *domain, int part)
{
    const yoke_runtime *runtime = domain->runtime;
    if (!runtime->devices[part].info.gpu || (runtime->device_count == 1 && group_size() == 1))
        return 0;
    return 4.0 * (double)domain->spec.halo * capacity_grain_bytes(domain) /
           domain_grain_items(domain);
}

static int64_t grains_in(const yoke_domain *domain, double bytes)
{
    const double grains = bytes / capacity_grain_bytes(domain);
    return (int64_t)fmax(0, fmin((double)domain_grains(domain), grains));
}

/* Main memory that devices of one kind have taken. */
static double main_memory_held(const yoke_runtime *runtime, enum kinds kinds)
{
    double bytes = 0;
    for (const struct device *device = runtime->devices;
         device < runtime->devices + runtime->device_count; device++)
        if (device_is(device, kinds))
            bytes += (double)(device->info.gpu ? device->spilled : device->held);
    return bytes;
}

/* What StarPU keeps of whole arrays on a GPU. It evicts some if they take more. */
static double whole_bytes(const struct device *device, const yoke_runtime *runtime)
{
    double bytes = 0;
    for (const yoke_domain *domain = runtime->domains; domain; domain = domain->next)
        for (const yoke_array *array = domain->arrays; domain->spec.whole && array;
             array = array->next)
            bytes += array->store.parts->pinned ? 0 : (double)array_tile_bytes(array, 0);
    return fmin(bytes, (double)device->info.memory / 2);
}

static double resident_bytes(const yoke_domain *domain, int part)
{
    const yoke_runtime *runtime = domain->runtime;
    const struct device *device = &runtime->devices[part];
    double room = (double)device->info.memory - (double)device->held - face_bytes(domain, part);
    if (device->info.gpu)
        room -= whole_bytes(device, runtime);
    else
        room -= main_memory_held(runtime, KIND_GPU) / runtime->team_count;
    for (const yoke_array *array = domain->arrays; array; array = array->next)
        room += (double)array->store.parts[part].slab.held - margin_bytes(array, part);
    return room;
}

void capacity_resident(const yoke_domain *domain, enum kinds kinds, int64_t out[])
{
    for (int d = 0; d < domain->part_count; d++)
        out[d] = domain_admits(domain, d, kinds) ? grains_in(domain, resident_bytes(domain, d)) : 0;
}

int64_t capacity_spilling(const yoke_domain *domain, int part)
{
    const yoke_runtime *runtime = domain->runtime;
    const double resident = resident_bytes(domain, part);
    const struct device *device = &runtime->devices[part];
    if (!domain_admits(domain, part, KIND_ANY))
        return 0;
    if (!device->can_spill || face_bytes(domain, part) > (double)device->info.memory)
        return grains_in(domain, resident);
    double room =
        MOST_PINNED * (double)runtime->machine.memory - main_memory_held(runtime, KIND_ANY);
    room /= runtime->device_count - runtime->team_count;
    for (const yoke_array *array = domain->arrays; array; array = array->next)
        room += (double)array->store.parts[part].slab.spilled;
    return grains_in(domain, fmax(resident, resident - resident / WINDOW_PARTS + room));
}

static int64_t sum_of(const yoke_domain *domain, const int64_t capacity[])
{
    int64_t sum = 0;
    for (int d = 0; d < domain->part_count; d++)
        sum += capacity[d];
    return sum < domain_grains(domain) ? sum : domain_grains(domain);
}

int64_t capacity_for(const yoke_domain *domain, enum kinds kinds, int64_t wanted, int64_t out[])
{
    const yoke_runtime *runtime = domain->runtime;
    capacity_resident(domain, kinds, out);
    const int64_t resident = sum_of(domain, out);
    if (!(kinds & KIND_GPU) || (resident >= wanted && !domain->pairs))
        return resident;
    for (int d = runtime->team_count; d < runtime->device_count; d++)
        out[d] = capacity_spilling(domain, d);
    /* Main memory that teams could fill cannot be counted again for the GPUs. */
    for (int d = runtime->helper; d < runtime->team_count; d++)
        if (domain_admits(domain, d, kinds))
            return resident;
    return sum_of(domain, out);
}

struct trip capacity_trip(const yoke_domain *domain, int part, int64_t resident)
{
    const yoke_domain_spec *spec = &domain->spec;
    const struct trip trip =
        trip_plan(spec->count, spec->halo, spec->grain, resident / WINDOW_PARTS * spec->grain);
    const bool useful = domain->runtime->devices[part].can_spill &&
                        resident < domain_grains(domain) && spec->halo > 0 && !spec->periodic &&
                        !domain->ruler && group_size() == 1 && trip.depth >= 2;
    return useful ? trip : (struct trip){};
}

void capacity_allot(yoke_array *array, int part, int64_t grains, int64_t resident)
{
    const yoke_domain *domain = array->domain;
    struct slab *slab = &array->store.parts[part].slab;
    if (!slab->device->can_spill)
        return;
    const double grain_bytes = domain_grain_items(domain) * array->mean_bytes;
    const size_t allowance =
        resident ? (size_t)((double)resident * grain_bytes + margin_bytes(array, part)) : 0;
    const bool trips =
        grains == domain_grains(domain) && capacity_trip(domain, part, resident).depth > 0;
    if (!slab_arrange(slab, allowance,
                      trips ? (size_t)(resident / WINDOW_PARTS) * (size_t)grain_bytes : 0))
        runtime_fail(domain->runtime, "%s is out of memory", slab->device->info.name);
}

uint64_t capacity_smallest_gpu(const yoke_runtime *runtime)
{
    uint64_t least = UINT64_MAX;
    for (int d = runtime->team_count; d < runtime->device_count; d++)
        least = runtime->devices[d].info.memory < least ? runtime->devices[d].info.memory : least;
    return least;
}

/* The other half is for the buffers of the pieces that write them. */
bool capacity_pins(const yoke_array *array)
{
    const yoke_domain *domain = array->domain;
    if (!domain->spec.whole || !domain->spec.spills)
        return false;
    double resident = 0;
    for (const yoke_array *older = array; older; older = older->next)
        resident += older->store.parts->pinned ? 0 : (double)array_tile_bytes(older, 0);
    return resident > (double)capacity_smallest_gpu(domain->runtime) / 2 &&
           capacity_grain_bytes(domain) * (double)domain_grains(domain) <
               MOST_PINNED * (double)domain->runtime->machine.memory;
}

/* StarPU evicts tiles to main memory, and needs all of one task's on a GPU at once. */
yoke_status capacity_check_tiles(const yoke_domain *domain)
{
    const yoke_runtime *runtime = domain->runtime;
    const double item_bytes = capacity_grain_bytes(domain) / domain_grain_items(domain);
    /* Each tile has two halos, and two faces. */
    const double margin = 4.0 * (double)domain->spec.halo * item_bytes;
    const double bytes = item_bytes * (double)domain->span.count + margin * domain->part_count;
    YOKE_REQUIRE(bytes <= (double)runtime->machine.memory, YOKE_ERR_MEMORY,
                 "the arrays need at least %.3g GiB, but main memory has %.3g GiB; choose a "
                 "smaller size",
                 bytes / GIB, (double)runtime->machine.memory / GIB);
    double tile = 0;
    for (int t = 0; t < domain->pieces; t++) {
        double own = 0;
        for (const yoke_array *array = domain->arrays; array;
             array = domain->spec.whole ? nullptr : array->next)
            own +=
                array->store.parts[t].pinned ? 0 : (double)array_bytes(array, domain->cut[t]).count;
        tile = fmax(tile, own + 2 * margin);
    }
    const double room = (double)capacity_smallest_gpu(runtime);
    YOKE_REQUIRE(tile <= room, YOKE_ERR_MEMORY,
                 "one task needs %.3g GiB, but a GPU has %.3g GiB; %s", tile / GIB, room / GIB,
                 domain->spec.whole || domain->pieces == domain_item_grains(domain)
                     ? "choose a smaller size"
                     : "raise --tiles");
    return YOKE_OK;
}
