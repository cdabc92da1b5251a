#include "runtime/transfer.h"

#include "runtime/engine.h"
#include "runtime/exchange.h"
#include "runtime/layout.h"
#include "sched/policy.h"

#include <inttypes.h>
#include <string.h>

void transfer_open(yoke_runtime *runtime)
{
    for (int i = 0; i < STAGING_BUFFERS; i++) {
        runtime->staging[i] = engine_pooled_buffer(STAGING_BYTES);
        for (int d = runtime->team_count; d < runtime->device_count; d++)
            engine_allocate(runtime->staging[i], engine_node(&runtime->devices[d]));
        engine_allocate(runtime->staging[i], STARPU_MAIN_RAM);
    }
}

void transfer_close(yoke_runtime *runtime)
{
    for (int i = 0; i < STAGING_BUFFERS; i++)
        engine_free(&runtime->staging[i]);
}

/* One end of a copy: a part's slab, or the program's memory. */
struct end {
    int part;
    char *host;
};

/* Copy between the program's memory and a StarPU buffer, once the buffer's jobs are done. */
static void copy_with_host(yoke_runtime *runtime, starpu_data_handle_t buffer, size_t offset,
                           char *host, size_t bytes, enum starpu_data_access_mode mode)
{
    /* A dropped job may have left the buffer with no contents to fetch. */
    if (runtime->failed)
        return;
    if (runtime->scheduler.starpu)
        starpu_do_schedule();
    /* Idle workers are needed for the copy, but may sleep through the wait before it. */
    starpu_data_acquire_on_node(buffer, STARPU_ACQUIRE_NO_NODE, mode);
    starpu_data_release_on_node(buffer, STARPU_ACQUIRE_NO_NODE);
    policy_keep_awake(1);
    starpu_data_acquire(buffer, mode);
    char *held = (char *)starpu_data_get_local_ptr(buffer) + offset;
    memcpy(mode == STARPU_R ? host : held, mode == STARPU_R ? held : host, bytes);
    starpu_data_release(buffer);
    policy_keep_awake(-1);
}

/* Copy between one end, `offset` bytes on from `item`, and a staging buffer used under `mode`. */
static void stage(yoke_array *array, struct end end, int64_t item, size_t offset, size_t bytes,
                  starpu_data_handle_t buffer, enum starpu_data_access_mode mode)
{
    yoke_runtime *runtime = array->domain->runtime;
    if (end.host) {
        copy_with_host(runtime, buffer, 0, end.host + offset, bytes, mode);
        return;
    }
    const bool packing = mode == STARPU_W;
    domain_begin_job(array->domain, end.part, NULL, 0, NULL);
    struct place slab = array_use(array, end.part, item, ZONE_ALL, packing ? STARPU_R : STARPU_W);
    slab.offset += offset;
    const struct place staged = job_use(runtime, buffer, mode);
    job_copy(runtime, packing ? staged : slab, packing ? slab : staged, bytes);
    job_submit(runtime, 1);
}

static void copy_staged(yoke_array *array, struct end from, struct end to, struct range items)
{
    yoke_runtime *runtime = array->domain->runtime;
    const size_t all = (size_t)items.count * array->item_size;
    for (size_t done = 0; done < all; done += STAGING_BYTES) {
        /* StarPU copies a buffer whole, so a short end gets one of its own size. */
        const bool full = all - done >= STAGING_BYTES;
        const size_t bytes = full ? STAGING_BYTES : all - done;
        runtime->next_staging = (runtime->next_staging + 1) % STAGING_BUFFERS;
        starpu_data_handle_t buffer =
            full ? runtime->staging[runtime->next_staging] : engine_pooled_buffer(bytes);
        stage(array, from, items.first, done, bytes, buffer, STARPU_W);
        stage(array, to, items.first, done, bytes, buffer, STARPU_R);
        if (!full)
            starpu_data_unregister_submit(buffer);
    }
}

void transfer_between(yoke_array *array, int from, int to, struct range items)
{
    copy_staged(array, (struct end){.part = from}, (struct end){.part = to}, items);
    domain_count_bytes(array->domain, from, to, (size_t)items.count * array->item_size);
}

static yoke_status copy_items(yoke_array *array, struct range wanted, char *memory, bool write)
{
    yoke_domain *domain = array->domain;
    YOKE_REQUIRE(
        wanted.first >= 0 && wanted.count >= 0 && wanted.count <= domain->spec.count - wanted.first,
        YOKE_ERR_INPUT, "%" PRId64 " items from %" PRId64 " do not lie in an array of %" PRId64,
        wanted.count, wanted.first, domain->spec.count);
    YOKE_TRY(layout_settle(domain, KIND_ANY));
    for (int part = 0; part < domain->part_count; part++) {
        const struct range items = range_overlap(wanted, domain->cut[part]);
        if (items.count == 0)
            continue;
        char *host = memory + (size_t)(items.first - wanted.first) * array->item_size;
        const struct end ends[] = {{.part = part}, {.host = host}};
        const int64_t skipped = items.first - domain->cut[part].first + domain->spec.halo;
        if (domain->tiled)
            copy_with_host(domain->runtime, array->store.parts[part].data,
                           (size_t)skipped * array->item_size, host,
                           (size_t)items.count * array->item_size, write ? STARPU_RW : STARPU_R);
        else
            copy_staged(array, ends[write], ends[!write], items);
    }
    if (write)
        array->store.faces.fresh = array->store.blocks.fresh = false;
    return runtime_status(domain->runtime);
}

yoke_status yoke_array_write(yoke_array *array, int64_t first, int64_t count, const void *items)
{
    return copy_items(array, (struct range){first, count}, (char *)items, true);
}

yoke_status yoke_array_read(yoke_array *array, int64_t first, int64_t count, void *items)
{
    return copy_items(array, (struct range){first, count}, items, false);
}
