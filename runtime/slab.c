#include "runtime/slab.h"

#include "runtime/gpu.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { LARGE_PAGE = 2 << 20, SMALL_CHUNK = 64 << 10, LARGEST_CHUNK = 64 << 20, FEW_CHUNKS = 128 };
enum backing { NOWHERE, OWN_MEMORY, SPILLED };

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

struct slab slab_describe(struct device *device, size_t bytes)
{
    size_t chunk = device->info.gpu || bytes >= LARGE_PAGE ? LARGE_PAGE : SMALL_CHUNK;
    /* Each GPU chunk costs calls into the driver. */
    while (device->info.gpu && chunk < LARGEST_CHUNK && chunk * FEW_CHUNKS < bytes &&
           chunk * FEW_CHUNKS < device->info.memory)
        chunk *= 2;
    return (struct slab){
        .device = device, .bytes = round_up(bytes, chunk), .chunk = chunk, .allowance = SIZE_MAX};
}

/* nullptr for a team. */
static const struct gpu *gpu_of(const struct slab *slab)
{
    return slab->device->worker->gpu;
}

static size_t chunk_count(const struct slab *slab)
{
    return slab->reserved / slab->chunk;
}

static char *address_of(const struct slab *slab, size_t index)
{
    return slab->base + index * slab->chunk;
}

/* ---- Addresses ---- */

static char *map_nothing(char *address, size_t bytes)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0);
    void *mapped = mmap(address, bytes, PROT_NONE, flags, -1, 0);
    return mapped == MAP_FAILED ? nullptr : mapped;
}

static char *reserve(const struct slab *slab, size_t bytes)
{
    if (gpu_of(slab))
        return gpu_reserve(gpu_of(slab), bytes);
    char *loose = map_nothing(nullptr, bytes + slab->chunk);
    if (!loose)
        return nullptr;
    const size_t lead = -(uintptr_t)loose % slab->chunk;
    if (lead)
        munmap(loose, lead);
    munmap(loose + lead + bytes, slab->chunk - lead);
    return loose + lead;
}

/* Put the chunks' memory behind the addresses of `to`, and give up the old ones. */
static bool hand_over(const struct slab *from, struct slab *to)
{
    bool moved = true;
    for (size_t index = 0; index < chunk_count(from); index++) {
        char *old = address_of(from, index);
        if (from->chunks[index] == NOWHERE) {
            /* One by one, since another thread may map into the hole that a moved chunk leaves. */
            if (!gpu_of(from))
                munmap(old, from->chunk);
            continue;
        }
        const size_t target = (from->origin + index * from->chunk - to->origin) / to->chunk;
        to->chunks[target] = from->chunks[index];
        if (gpu_of(from)) {
            moved &= gpu_alias(gpu_of(from), address_of(to, target), old, from->chunk);
            gpu_unmap(gpu_of(from), old, from->chunk);
        } else {
            moved &= mremap(old, from->chunk, from->chunk, MREMAP_MAYMOVE | MREMAP_FIXED,
                            address_of(to, target)) != MAP_FAILED;
        }
    }
    if (from->base && gpu_of(from))
        gpu_unreserve(gpu_of(from), from->base, from->reserved);
    return moved;
}

/* A lone rank reserves the whole array. One of many would run out of addresses, so it reserves a
 * rank's average part on each side, and moves house if its piece leaves that. */
static bool reserve_for(struct slab *slab, struct range wanted)
{
    size_t first = (size_t)wanted.first;
    size_t end = first + (size_t)wanted.count;
    if (first >= slab->origin && end <= slab->origin + slab->reserved)
        return true;
    for (size_t index = 0; index < chunk_count(slab); index++) {
        const size_t at = slab->origin + index * slab->chunk;
        first = slab->chunks[index] != NOWHERE && at < first ? at : first;
        end = slab->chunks[index] != NOWHERE && at >= end ? at + 1 : end;
    }
    const size_t margin = slab->bytes / (size_t)group_size();
    struct slab wider = *slab;
    wider.origin = (first > margin ? first - margin : 0) / slab->chunk * slab->chunk;
    end = round_up(end + margin < slab->bytes ? end + margin : slab->bytes, slab->chunk);
    wider.reserved = end - wider.origin;
    wider.chunks = calloc(chunk_count(&wider), 1);
    wider.base = wider.chunks ? reserve(slab, wider.reserved) : nullptr;
    if (!wider.base) {
        free(wider.chunks);
        return false;
    }
    const bool moved = hand_over(slab, &wider);
    free(slab->chunks);
    slab->chunks = wider.chunks;
    slab->base = wider.base;
    slab->origin = wider.origin;
    slab->reserved = wider.reserved;
    return moved;
}

/* ---- Memory ---- */

static void count_bytes(struct slab *slab, enum backing backing, size_t added, size_t removed)
{
    if (backing == OWN_MEMORY) {
        slab->held = slab->held + added - removed;
        slab->device->held = slab->device->held + added - removed;
    } else if (backing == SPILLED) {
        slab->spilled = slab->spilled + added - removed;
        slab->device->spilled = slab->device->spilled + added - removed;
    }
}

static void set_backing(struct slab *slab, size_t index, enum backing backing)
{
    count_bytes(slab, slab->chunks[index], 0, slab->chunk);
    count_bytes(slab, backing, slab->chunk, 0);
    slab->chunks[index] = (unsigned char)backing;
}

static bool map_chunk(struct slab *slab, size_t index)
{
    char *address = address_of(slab, index);
    const bool spill = slab->held + slab->chunk > slab->allowance;
    if (gpu_of(slab)) {
        if (!gpu_map(gpu_of(slab), address, slab->chunk, spill))
            return false;
    } else {
        if (mprotect(address, slab->chunk, PROT_READ | PROT_WRITE) != 0)
            return false;
        madvise(address, slab->chunk, MADV_HUGEPAGE);
    }
    set_backing(slab, index, spill ? SPILLED : OWN_MEMORY);
    return true;
}

bool slab_fill_gap(struct slab *slab, struct range wanted, struct range *added)
{
    *added = (struct range){};
    if (wanted.count == 0)
        return true;
    if (!reserve_for(slab, wanted))
        return false;

    size_t index = ((size_t)wanted.first - slab->origin) / slab->chunk;
    const size_t end = ((size_t)(wanted.first + wanted.count - 1) - slab->origin) / slab->chunk + 1;
    while (index < end && slab->chunks[index] != NOWHERE)
        index++;
    added->first = (int64_t)(slab->origin + index * slab->chunk);
    for (; index < end && slab->chunks[index] == NOWHERE; index++) {
        if (!map_chunk(slab, index))
            return false;
        added->count += (int64_t)slab->chunk;
    }
    return true;
}

void slab_trim(struct slab *slab, struct range kept)
{
    for (size_t index = 0; index < chunk_count(slab); index++) {
        const struct range bytes = {(int64_t)(slab->origin + index * slab->chunk),
                                    (int64_t)slab->chunk};
        if (slab->chunks[index] == NOWHERE || range_overlap(bytes, kept).count > 0)
            continue;
        if (gpu_of(slab))
            gpu_unmap(gpu_of(slab), address_of(slab, index), slab->chunk);
        else
            map_nothing(address_of(slab, index), slab->chunk);
        set_backing(slab, index, NOWHERE);
    }
}

static void close_window(struct slab *slab)
{
    if (!slab->window)
        return;
    gpu_unmap(gpu_of(slab), slab->window, slab->window_bytes);
    gpu_unmap(gpu_of(slab), slab->window + slab->window_bytes, slab->window_bytes);
    gpu_unreserve(gpu_of(slab), slab->window, 2 * slab->window_bytes);
    count_bytes(slab, OWN_MEMORY, 0, slab->window_bytes);
    slab->window = nullptr;
    slab->window_bytes = 0;
}

static bool open_window(struct slab *slab, size_t bytes)
{
    slab->window = gpu_reserve(gpu_of(slab), 2 * bytes);
    if (!slab->window)
        return false;
    slab->window_bytes = bytes;
    count_bytes(slab, OWN_MEMORY, bytes, 0);
    return gpu_map(gpu_of(slab), slab->window, bytes, false) &&
           gpu_alias(gpu_of(slab), slab->window + bytes, slab->window, bytes);
}

bool slab_arrange(struct slab *slab, size_t allowance, size_t window)
{
    window = round_up(window, LARGE_PAGE);
    if (window != slab->window_bytes)
        close_window(slab);
    slab->allowance = allowance;
    const size_t to_open = window - slab->window_bytes;
    for (size_t index = 0; index < chunk_count(slab); index++) {
        const bool spill = slab->held + to_open > allowance;
        if (slab->chunks[index] != (spill ? OWN_MEMORY : SPILLED) ||
            (!spill && slab->held + to_open + slab->chunk > allowance))
            continue;
        if (!gpu_rehouse(gpu_of(slab), address_of(slab, index), slab->chunk, spill))
            return false;
        set_backing(slab, index, spill ? SPILLED : OWN_MEMORY);
    }
    return !to_open || open_window(slab, to_open);
}

void slab_close(struct slab *slab)
{
    close_window(slab);
    if (slab->base) {
        slab_trim(slab, (struct range){});
        if (gpu_of(slab))
            gpu_unreserve(gpu_of(slab), slab->base, slab->reserved);
        else
            munmap(slab->base, slab->reserved);
    }
    free(slab->chunks);
}
