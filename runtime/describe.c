#include "runtime/describe.h"

#include "runtime/capacity.h"
#include "runtime/engine.h"
#include "runtime/pacer.h"
#include "runtime/record.h"

#include <stdlib.h>

static const char *why_idle(const yoke_domain *domain, int d)
{
    const yoke_runtime *runtime = domain->runtime;
    const struct learner *learner = pacer_main_learner(domain->pacer, AMONG_DEVICES);
    if (runtime->hand_split)
        return runtime->devices[d].share > 0
                   ? "its share in --split is less than the smallest piece"
                   : "--split gives it none of the work";
    if (!domain_admits(domain, d, KIND_ANY))
        return "the program gives its group none of the work";
    if (domain->pieces == 0)
        return "the job is too small to repay the messages to its rank";
    if (learner && !device_is(&runtime->devices[d], learner->kinds))
        return "a codelet has no function for it";
    int64_t capacity[MOST_DEVICES];
    capacity_for(domain, KIND_ANY, 0, capacity);
    if (capacity[d] == 0)
        return "it has no room for the smallest piece";
    if (runtime->scheduler.custom)
        return "the scheduler gives it none of the work";
    if (domain->pieces == domain_item_grains(domain))
        return "the domain has too few items to give it a piece";
    if (!learner || balancer_item_seconds(learner->balancer, d) == 0)
        return "the run was too short to repay trying it";
    return balancer_shuns(learner->balancer)
               ? "while the work was shared, stalls cost more than it added"
               : "it was timed, and sharing the work costs more than it adds";
}

/* The latest domain; or, if that lies on a group of the devices, its like that has device `d`. */
static const yoke_domain *latest_for(const yoke_runtime *runtime, int d)
{
    const int groups = runtime->latest->spec.groups;
    for (const yoke_domain *domain = runtime->domains; groups > 1 && domain; domain = domain->next)
        if (domain->spec.groups == groups && domain_admits(domain, d, KIND_ANY))
            return domain;
    return runtime->latest;
}

void describe_cut(yoke_runtime *runtime)
{
    for (int d = 0; runtime->latest && d < runtime->device_count; d++) {
        const yoke_domain *latest = latest_for(runtime, d);
        yoke_device_info *info = &runtime->devices[d].info;
        const double all =
            (double)latest->spec.count * runtime->groups * (latest->spec.groups ?: 1);
        info->final_share = latest->tiled ? NAN : domain_weigh(latest, latest->cut[d]) / all;
        snprintf(info->idle, sizeof info->idle, "%s",
                 info->final_share == 0 ? why_idle(latest, d) : "");
    }
}

/* Main memory's traffic is put down to the last team, whose piece borders the GPUs'. */
static yoke_device_info *device_at_node(yoke_runtime *runtime, int node)
{
    for (int d = runtime->device_count - 1; d >= 0; d--)
        if ((int)engine_node(&runtime->devices[d]) == node)
            return &runtime->devices[d].info;
    return nullptr;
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
    for (int p = 0; all_work > 0 && p < YOKE_PERIODS; p++)
        info.history[p] /= all_work;
    info.busy_seconds = device->busy / device->workers;
    info.spilled = device->spilled;
    if (runtime->helper && !info.gpu)
        snprintf(info.idle, sizeof info.idle, "it is kept for the program's own steps");
    else if (isnan(info.final_share) && all_work > 0 && device->work == 0)
        snprintf(info.idle, sizeof info.idle, "the scheduler gave it no task");
    return info;
}

static yoke_status gather_devices(yoke_runtime *runtime, double all_work, yoke_run_info *out)
{
    out->device_count = runtime->device_count;
    yoke_device_info *own = calloc((size_t)out->device_count, sizeof *own);
    REQUIRE_MEMORY(own);
    for (int d = 0; d < out->device_count; d++)
        own[d] = describe_device(runtime, d, all_work);
    free(runtime->described);
    out->devices = runtime->described =
        world_join_lists(ALL_RANKS, own, sizeof *own, &out->device_count);
    free(own);
    REQUIRE_MEMORY(out->devices);
    return YOKE_OK;
}

static yoke_status gather_work(yoke_runtime *runtime, yoke_run_info *out)
{
    size_t most = 1;
    for (const struct account *account = runtime->accounts; account; account = account->next)
        most += (size_t)runtime->device_count;
    yoke_work *own = calloc(most, sizeof *own);
    REQUIRE_MEMORY(own);
    for (const struct account *account = runtime->accounts; account; account = account->next) {
        out->verified += account->verified;
        for (int d = 0; d < runtime->device_count; d++) {
            if (account->items[d] == 0)
                continue;
            yoke_work *work = &own[out->work_count++];
            snprintf(work->codelet, sizeof work->codelet, "%s", account->codelet->name);
            snprintf(work->device, sizeof work->device, "%s", runtime->devices[d].info.name);
            work->items = account->items[d];
        }
    }
    free(runtime->described_work);
    out->work = runtime->described_work =
        world_join_lists(ALL_RANKS, own, sizeof *own, &out->work_count);
    free(own);
    REQUIRE_MEMORY(out->work);
    return YOKE_OK;
}

yoke_status yoke_describe(yoke_runtime *runtime, yoke_run_info *out)
{
    YOKE_TRY(yoke_wait(runtime));
    collect_traffic(runtime);
    describe_cut(runtime);
    enum { WORK, TASKS, MOVES, SUMS };
    double sums[SUMS] = {[TASKS] = (double)runtime->finished, [MOVES] = (double)runtime->moves};
    for (int d = 0; d < runtime->device_count; d++)
        sums[WORK] += runtime->devices[d].work;
    yoke_combine(sums, SUMS, YOKE_SUM);
    enum { SECONDS, MOVING, PERIOD, RECALLED, MAXIMA };
    double most[MAXIMA] = {[SECONDS] = fmax(0, runtime->last_end - runtime->first_submit),
                           [MOVING] = runtime->moving_seconds,
                           [PERIOD] = runtime->period,
                           [RECALLED] = runtime->recalled};
    yoke_combine(most, MAXIMA, YOKE_MAX);
    while (runtime->period < most[PERIOD])
        record_coarsen(runtime);

    *out = (yoke_run_info){.scheduler = runtime->scheduler.name,
                           .notice = runtime->notice[0] ? runtime->notice : nullptr,
                           .started = runtime->first_submit,
                           .seconds = most[SECONDS],
                           .tasks = (int64_t)sums[TASKS],
                           .moves = (int64_t)sums[MOVES],
                           .span_count = runtime->span_count,
                           .spans = runtime->spans,
                           .period = runtime->period,
                           .moving_seconds = most[MOVING],
                           .recalled = most[RECALLED] > 0,
                           .array_bytes = runtime->most_array_bytes};
    YOKE_TRY(gather_devices(runtime, sums[WORK], out));
    return gather_work(runtime, out);
}
