#include "runtime/transfer.h"

#include "runtime/engine.h"
#include "runtime/link.h"
#include "sched/policy.h"

#include <string.h>

void transfer_open(yoke_runtime *runtime)
{
    for (int set = 0; set < (yoke_ranks() > 1 ? 2 : 1); set++)
        for (int i = 0; i < STAGING_BUFFERS; i++) {
            starpu_data_handle_t buffer = engine_pooled_buffer(STAGING_BYTES);
            for (int d = runtime->team_count; d < runtime->device_count; d++)
                engine_allocate(buffer, engine_node(&runtime->devices[d]));
            engine_allocate(buffer, STARPU_MAIN_RAM);
            runtime->staging[set].buffers[i] = buffer;
        }
}

void transfer_close(yoke_runtime *runtime)
{
    for (int i = 0; i < 2 * STAGING_BUFFERS; i++)
        engine_free(&runtime->staging[i % 2].buffers[i / 2]);
}

void transfer_with_host(yoke_runtime *runtime, starpu_data_handle_t buffer, size_t offset,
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

/* How a part is declared when a buffer is copied into it. A move fills items that no other job
 * touches, so it need not wait for the part's old items to leave. */
static enum starpu_data_access_mode filling_mode(const yoke_domain *domain,
                                                 const struct range cut[])
{
    return cut != domain->cut ? STARPU_R : domain->tiled ? STARPU_RW : STARPU_W;
}

/* `bytes` are from array_bytes(). */
static void copy_with_parts(yoke_array *array, const struct range cut[], struct range bytes,
                            starpu_data_handle_t buffer, bool packing)
{
    const yoke_domain *domain = array->domain;
    enum starpu_data_access_mode buffer_mode = packing ? STARPU_W : STARPU_R;
    for (int part = 0; part < domain->part_count; part++) {
        const struct range piece = array_bytes(array, cut[part]);
        const struct range common = range_overlap(piece, bytes);
        if (common.count == 0)
            continue;
        domain_begin_job(domain, part, nullptr, (size_t)common.count, nullptr);
        struct place held = array_use(array, part, cut[part].first, ZONE_ALL,
                                      packing ? STARPU_R : filling_mode(domain, cut));
        held.offset += (size_t)(common.first - piece.first);
        struct place staged = job_use(domain->runtime, buffer, buffer_mode);
        staged.offset = (size_t)(common.first - bytes.first);
        job_copy(domain->runtime, packing ? staged : held, packing ? held : staged,
                 (size_t)common.count);
        job_submit(domain->runtime, 1);
        buffer_mode |= STARPU_R;
    }
}

void transfer_pack(yoke_array *array, struct range items, starpu_data_handle_t buffer)
{
    copy_with_parts(array, array->domain->cut, array_bytes(array, items), buffer, true);
}

/* The copy as a whole begins at byte `first`. */
static void stage(yoke_array *array, struct end end, int64_t first, struct range bytes,
                  starpu_data_handle_t buffer, bool packing)
{
    yoke_runtime *runtime = array->domain->runtime;
    if (end.cut)
        copy_with_parts(array, end.cut, (struct range){first + bytes.first, bytes.count}, buffer,
                        packing);
    else if (end.host)
        transfer_with_host(runtime, buffer, 0, end.host + bytes.first, (size_t)bytes.count,
                           packing ? STARPU_W : STARPU_R);
    else
        (packing ? link_receive : link_hand_over)(runtime, buffer, end.rank);
}

void transfer_items(yoke_array *array, struct end from, struct end to, struct range items)
{
    struct staging *staging = &array->domain->runtime->staging[!from.cut && !from.host];
    const int64_t first = array_bytes(array, items).first;
    const int64_t all = array_bytes(array, items).count;
    for (int64_t done = 0; done < all; done += STAGING_BYTES) {
        /* StarPU copies a buffer whole, so a short end gets one of its own size. */
        const bool full = all - done >= STAGING_BYTES;
        const struct range bytes = {done, full ? STAGING_BYTES : all - done};
        staging->next = (staging->next + 1) % STAGING_BUFFERS;
        starpu_data_handle_t buffer =
            full ? staging->buffers[staging->next] : engine_pooled_buffer((size_t)bytes.count);
        stage(array, from, first, bytes, buffer, true);
        stage(array, to, first, bytes, buffer, false);
        if (!full)
            starpu_data_unregister_submit(buffer);
    }
}

void transfer_to_new_owners(yoke_array *array, const struct range cut[], bool migrating)
{
    const yoke_domain *domain = array->domain;
    const struct end before = {.cut = domain->cut};
    const struct end after = {.cut = cut};
    for (int from = 0; from < domain->part_count; from++)
        for (int to = 0; to < domain->part_count; to++) {
            const struct range items = range_overlap(domain->cut[from], cut[to]);
            if (from == to)
                continue;
            transfer_items(array, before, after, items);
            domain_count_bytes(domain, from, to, (size_t)array_bytes(array, items).count);
        }

    /* Items cross each border one way only, so ranks cannot wait for each other in a circle. */
    const struct spread *spread = &domain->spread;
    const struct range span = spread->proposed_cut[group_rank()];
    for (int rank = 0; migrating && rank < group_size(); rank++) {
        const struct end other = {.rank = rank};
        if (rank == group_rank())
            continue;
        transfer_items(array, before, other,
                       range_overlap(domain->span, spread->proposed_cut[rank]));
        transfer_items(array, other, after, range_overlap(spread->cut[rank], span));
    }
}
