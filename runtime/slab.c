#include "runtime/slab.h"

#include "runtime/gpu.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { LARGE_PAGE = 2 << 20, SMALL_CHUNK = 64 << 10, LARGEST_CHUNK = 64 << 20, FEW_CHUNKS = 128 };

struct slab slab_describe(struct device *device, size_t bytes)
{
    size_t chunk = device->info.gpu || bytes >= LARGE_PAGE ? LARGE_PAGE : SMALL_CHUNK;
    /* Each GPU chunk costs calls into the driver. */
    while (device->info.gpu && chunk < LARGEST_CHUNK && chunk * FEW_CHUNKS < bytes &&
           chunk * FEW_CHUNKS < device->info.memory)
        chunk *= 2;
    return (struct slab){
        .device = device, .bytes = (bytes + chunk - 1) / chunk * chunk, .chunk = chunk};
}

static char *map_nothing(char *address, size_t bytes)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0);
    void *mapped = mmap(address, bytes, PROT_NONE, flags, -1, 0);
    return mapped == MAP_FAILED ? NULL : mapped;
}

static char *reserve(const struct slab *slab)
{
    if (slab->device->info.gpu)
        return gpu_reserve(slab->device->worker->gpu, slab->bytes);
    char *loose = map_nothing(NULL, slab->bytes + slab->chunk);
    if (!loose)
        return NULL;
    const size_t lead = -(uintptr_t)loose % slab->chunk;
    if (lead)
        munmap(loose, lead);
    munmap(loose + lead + slab->bytes, slab->chunk - lead);
    return loose + lead;
}

static bool map_chunk(struct slab *slab, size_t index)
{
    char *address = slab->base + index * slab->chunk;
    if (slab->device->info.gpu) {
        if (!gpu_map(slab->device->worker->gpu, address, slab->chunk))
            return false;
    } else {
        if (mprotect(address, slab->chunk, PROT_READ | PROT_WRITE) != 0)
            return false;
        madvise(address, slab->chunk, MADV_HUGEPAGE);
    }
    slab->chunks[index] = true;
    slab->held += slab->chunk;
    slab->device->held += slab->chunk;
    return true;
}

static void unmap_chunk(struct slab *slab, size_t index)
{
    char *address = slab->base + index * slab->chunk;
    if (slab->device->info.gpu)
        gpu_unmap(slab->device->worker->gpu, address, slab->chunk);
    else
        map_nothing(address, slab->chunk);
    slab->chunks[index] = false;
    slab->held -= slab->chunk;
    slab->device->held -= slab->chunk;
}

/* The chunks that a range of bytes touches: [*first, *end). */
static void chunks_of(const struct slab *slab, struct range range, size_t *first, size_t *end)
{
    *first = (size_t)range.first / slab->chunk;
    *end = range.count ? (size_t)(range.first + range.count - 1) / slab->chunk + 1 : *first;
}

bool slab_fill_gap(struct slab *slab, struct range wanted, struct range *added)
{
    *added = (struct range){0};
    if (wanted.count == 0)
        return true;
    slab->chunks = slab->chunks ?: calloc(slab->bytes / slab->chunk, sizeof(bool));
    slab->base = slab->base ?: reserve(slab);
    if (!slab->chunks || !slab->base)
        return false;

    size_t index = 0;
    size_t end = 0;
    chunks_of(slab, wanted, &index, &end);
    while (index < end && slab->chunks[index])
        index++;
    added->first = (int64_t)(index * slab->chunk);
    for (; index < end && !slab->chunks[index]; index++) {
        if (!map_chunk(slab, index))
            return false;
        added->count += (int64_t)slab->chunk;
    }
    return true;
}

void slab_trim(struct slab *slab, struct range kept)
{
    size_t first = 0;
    size_t end = 0;
    chunks_of(slab, kept, &first, &end);
    for (size_t index = 0; slab->held > 0 && index < slab->bytes / slab->chunk; index++)
        if (slab->chunks[index] && (index < first || index >= end))
            unmap_chunk(slab, index);
}

void slab_close(struct slab *slab)
{
    if (slab->base) {
        slab_trim(slab, (struct range){0});
        if (slab->device->info.gpu)
            gpu_unreserve(slab->device->worker->gpu, slab->base, slab->bytes);
        else
            munmap(slab->base, slab->bytes);
    }
    free(slab->chunks);
}
