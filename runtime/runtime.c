/* The runtime's life: start, wait, stop. */
#include "runtime/runtime.h"

#include "runtime/devices.h"
#include "runtime/domain.h"
#include "runtime/engine.h"
#include "runtime/kernel.h"
#include "runtime/link.h"
#include "runtime/mail.h"
#include "runtime/record.h"
#include "runtime/sharing.h"
#include "runtime/transfer.h"

#include <stdlib.h>
#include <time.h>

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static yoke_status start(yoke_runtime *runtime, const yoke_options *options)
{
    YOKE_TRY(world_agree(ALL_RANKS, machine_open(&runtime->machine)));
    world_divide(runtime->groups = 1);
    YOKE_TRY(share_cores(&runtime->machine));
    YOKE_TRY(devices_plan(runtime, options));
    YOKE_TRY(world_agree(ALL_RANKS, record_open(runtime)));
    YOKE_TRY(world_agree(ALL_RANKS, engine_start(runtime)));
    YOKE_TRY(link_open(runtime));
    YOKE_TRY(mail_open(runtime));
    transfer_open(runtime);
    return YOKE_OK;
}

yoke_status yoke_start(const yoke_options *options, yoke_runtime **out)
{
    *out = nullptr;
    YOKE_REQUIRE(!starpu_is_initialized(), YOKE_ERR_INPUT,
                 "a runtime is already running in this process");
    YOKE_TRY(yoke_join());
    yoke_runtime *runtime = calloc(1, sizeof *runtime);
    REQUIRE_MEMORY(runtime);
    world_occupy(true);
    pthread_mutex_init(&runtime->lock, nullptr);
    pthread_cond_init(&runtime->progress, nullptr);
    if (options)
        runtime->options = *options;

    const yoke_status status = start(runtime, &runtime->options);
    runtime->options.scheduler = runtime->options.split = runtime->options.slow = nullptr;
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
    mail_close(runtime);
    link_close(runtime);
    engine_stop(runtime);
    kernels_free(runtime);
    job_free_draft(&runtime->draft);
    machine_close(&runtime->machine);
    pthread_cond_destroy(&runtime->progress);
    pthread_mutex_destroy(&runtime->lock);
    free(runtime->devices);
    free(runtime->workers);
    free(runtime->peers);
    record_close(runtime);
    free(runtime);
    world_occupy(false);
}

/* Messages that a failed rank dropped leave jobs that can never run, on it and on others. */
bool runtime_stranded(const yoke_runtime *runtime)
{
    return runtime->failed && runtime->link;
}

void yoke_stop(yoke_runtime **runtime)
{
    if (*runtime && (*runtime)->link)
        runtime_wait_for(*runtime, &(*runtime)->pending, 0);
    if (*runtime && !runtime_stranded(*runtime))
        stop(*runtime);
    *runtime = nullptr;
}

void runtime_count_down(yoke_runtime *runtime, int64_t *pending)
{
    if (--*pending == 0 || *pending == MOST_PENDING / 2)
        pthread_cond_broadcast(&runtime->progress);
}

void runtime_wait_for(yoke_runtime *runtime, const int64_t *pending, int64_t most)
{
    /* Some of StarPU's policies hold tasks back until they are told that no more are coming. */
    if (runtime->scheduler.starpu)
        starpu_do_schedule();
    pthread_mutex_lock(&runtime->lock);
    while (*pending > most && !runtime_stranded(runtime))
        pthread_cond_wait(&runtime->progress, &runtime->lock);
    pthread_mutex_unlock(&runtime->lock);
}

yoke_status yoke_divide(yoke_runtime *runtime, int groups, int *group)
{
    YOKE_REQUIRE(groups >= 1 && groups <= yoke_ranks(), YOKE_ERR_INPUT,
                 "%d ranks cannot form %d groups", yoke_ranks(), groups);
    for (const yoke_domain *domain = runtime->domains; domain; domain = domain->next)
        YOKE_REQUIRE(domain->spec.whole, YOKE_ERR_INPUT,
                     "ranks can be divided only while no domain is split among them");
    *group = world_divide(runtime->groups = groups);
    return YOKE_OK;
}

yoke_status yoke_wait(yoke_runtime *runtime)
{
    runtime_wait_for(runtime, &runtime->pending, 0);
    return runtime_status(runtime);
}
