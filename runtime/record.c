#include "runtime/record.h"

#include "runtime/domain.h"
#include "runtime/engine.h"

#include <stdlib.h>

void record_span(yoke_runtime *runtime, const char *name, int device, double start, double end)
{
    if (!runtime->spans || runtime->first_submit == 0 || runtime->span_count == YOKE_MAX_SPANS)
        return;
    yoke_span *span = &runtime->spans[runtime->span_count++];
    *span = (yoke_span){.device = device,
                        .start = start - runtime->first_submit,
                        .end = end - runtime->first_submit};
    snprintf(span->name, sizeof span->name, "%s", name);
}

void record_shares(yoke_runtime *runtime)
{
    const yoke_domain *latest = runtime->latest;
    for (int d = 0; latest && d < runtime->device_count; d++)
        runtime->devices[d].info.final_share =
            latest->tiled
                ? NAN
                : (double)latest->cut[d].count / (double)latest->spec.count / runtime->groups;
}

/* Main memory's traffic is put down to the last team, whose piece borders the GPUs'. */
static yoke_device_info *device_at_node(yoke_runtime *runtime, int node)
{
    for (int d = runtime->device_count - 1; d >= 0; d--)
        if ((int)engine_node(&runtime->devices[d]) == node)
            return &runtime->devices[d].info;
    return NULL;
}

static void collect_traffic(yoke_runtime *runtime)
{
    for (int bus = 0; bus < starpu_bus_get_count(); bus++) {
        struct starpu_profiling_bus_info traffic;
        starpu_bus_get_profiling_info(bus, &traffic); /* This resets the count. */
        yoke_device_info *from = device_at_node(runtime, starpu_bus_get_src(bus));
        yoke_device_info *to = device_at_node(runtime, starpu_bus_get_dst(bus));
        if (from)
            from->bytes_out += (uint64_t)traffic.transferred_bytes;
        if (to)
            to->bytes_in += (uint64_t)traffic.transferred_bytes;
    }
}

static yoke_device_info describe_device(const yoke_runtime *runtime, int d, double all_work)
{
    const struct device *device = &runtime->devices[d];
    yoke_device_info info = device->info;
    info.work_share = all_work > 0 ? device->work / all_work : 0;
    info.busy_seconds = device->busy / device->workers;
    info.spilled = device->spilled;
    return info;
}

yoke_status yoke_describe(yoke_runtime *runtime, yoke_run_info *out)
{
    YOKE_TRY(yoke_wait(runtime));
    collect_traffic(runtime);
    record_shares(runtime);
    enum { WORK, TASKS, MOVES, SUMS };
    double sums[SUMS] = {[TASKS] = (double)runtime->finished, [MOVES] = (double)runtime->moves};
    for (int d = 0; d < runtime->device_count; d++)
        sums[WORK] += runtime->devices[d].work;
    yoke_combine(sums, SUMS, YOKE_SUM);

    int count = runtime->device_count;
    yoke_device_info *own = calloc((size_t)count, sizeof *own);
    REQUIRE_MEMORY(own);
    for (int d = 0; d < count; d++)
        own[d] = describe_device(runtime, d, sums[WORK]);
    free(runtime->described);
    runtime->described = world_join_lists(ALL_RANKS, own, sizeof *own, &count);
    free(own);
    REQUIRE_MEMORY(runtime->described);

    *out = (yoke_run_info){
        .scheduler = runtime->scheduler.name,
        .notice = runtime->notice[0] ? runtime->notice : NULL,
        .started = runtime->first_submit,
        .seconds = world_max(ALL_RANKS, fmax(0, runtime->last_end - runtime->first_submit)),
        .tasks = (int64_t)sums[TASKS],
        .moves = (int64_t)sums[MOVES],
        .device_count = count,
        .devices = runtime->described,
        .span_count = runtime->span_count,
        .spans = runtime->spans};
    return YOKE_OK;
}
