/* The runtime's life: start, wait, describe, stop. */
#include "runtime/runtime.h"

#include "runtime/devices.h"
#include "runtime/domain.h"
#include "runtime/engine.h"
#include "runtime/kernel.h"
#include "runtime/transfer.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

const char *yoke_scheduler_name(int index, const char **summary)
{
    struct scheduler scheduler;
    if (!scheduler_at(index, &scheduler))
        return NULL;
    if (summary)
        *summary = scheduler.summary;
    return scheduler.name;
}

static yoke_status start(yoke_runtime *runtime, const yoke_options *options)
{
    YOKE_TRY(machine_open(&runtime->machine));
    YOKE_TRY(devices_plan(runtime, options));
    YOKE_TRY(engine_start(runtime));
    transfer_open(runtime);
    return YOKE_OK;
}

yoke_status yoke_start(const yoke_options *options, yoke_runtime **out)
{
    *out = NULL;
    YOKE_REQUIRE(!starpu_is_initialized(), YOKE_ERR_INPUT,
                 "a runtime is already running in this process");
    yoke_runtime *runtime = calloc(1, sizeof *runtime);
    REQUIRE_MEMORY(runtime);
    pthread_mutex_init(&runtime->lock, NULL);
    pthread_cond_init(&runtime->progress, NULL);
    if (options)
        runtime->options = *options;

    const yoke_status status = start(runtime, &runtime->options);
    runtime->options.scheduler = runtime->options.split = runtime->options.slow = NULL;
    if (status != YOKE_OK)
        yoke_stop(&runtime);
    *out = runtime;
    return status;
}

static void stop(yoke_runtime *runtime)
{
    while (runtime->domains) {
        yoke_domain *domain = runtime->domains;
        yoke_domain_destroy(&domain);
    }
    transfer_close(runtime);
    engine_stop(runtime);
    kernels_free(runtime);
    job_free_draft(&runtime->draft);
    machine_close(&runtime->machine);
    pthread_cond_destroy(&runtime->progress);
    pthread_mutex_destroy(&runtime->lock);
    free(runtime->devices);
    free(runtime->workers);
    free(runtime->described);
    free(runtime);
}

void yoke_stop(yoke_runtime **runtime)
{
    if (*runtime)
        stop(*runtime);
    *runtime = NULL;
}

void runtime_wait_for(yoke_runtime *runtime, const int64_t *pending, int64_t most)
{
    /* Some of StarPU's policies hold tasks back until they are told that no more are coming. */
    if (runtime->scheduler.starpu)
        starpu_do_schedule();
    pthread_mutex_lock(&runtime->lock);
    while (*pending > most)
        pthread_cond_wait(&runtime->progress, &runtime->lock);
    pthread_mutex_unlock(&runtime->lock);
}

yoke_status yoke_wait(yoke_runtime *runtime)
{
    runtime_wait_for(runtime, &runtime->pending, 0);
    return runtime_status(runtime);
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

yoke_status yoke_describe(yoke_runtime *runtime, yoke_run_info *out)
{
    YOKE_TRY(yoke_wait(runtime));
    collect_traffic(runtime);
    double work = 0;
    for (int d = 0; d < runtime->device_count; d++)
        work += runtime->devices[d].work;

    const yoke_domain *latest = runtime->latest;
    for (int d = 0; d < runtime->device_count; d++) {
        const struct device *device = &runtime->devices[d];
        yoke_device_info *info = &runtime->described[d];
        *info = device->info;
        info->work_share = work > 0 ? device->work / work : 0;
        info->final_share = latest && !latest->tiled
                                ? (double)latest->cut[d].count / (double)latest->spec.count
                                : NAN;
        info->busy_seconds = device->busy / device->workers;
    }
    *out = (yoke_run_info){.scheduler = runtime->scheduler.name,
                           .notice = runtime->notice[0] ? runtime->notice : NULL,
                           .started = runtime->first_submit,
                           .seconds = fmax(0, runtime->last_end - runtime->first_submit),
                           .tasks = runtime->finished,
                           .moves = runtime->moves,
                           .device_count = runtime->device_count,
                           .devices = runtime->described};
    return YOKE_OK;
}
