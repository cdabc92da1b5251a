#include "apps/common/report.h"

#include "apps/common/figures.h"
#include "apps/common/output.h"
#include "apps/common/trace.h"
#include "codelets/common/simd_level.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { SHOWN_SPANS = 256 };

static double rate_of(const struct run *run, const yoke_run_info *info)
{
    return info->seconds > 0 ? run->work / info->seconds : 0;
}

static void print_device(const yoke_device_info *device)
{
    printf("%-7s%7.1f%%", device->name, 100 * device->work_share);
    if (isnan(device->final_share))
        printf("%9s", "-");
    else
        printf("%8.1f%%", 100 * device->final_share);
    printf("%9.3f s", device->busy_seconds);
    printf("%10s%10s", figure_scaled((double)device->bytes_in, "B").text,
           figure_scaled((double)device->bytes_out, "B").text);
    if (device->gpu)
        printf("  %s", device->model);
    else
        printf("  %d core%s", device->threads, device->threads == 1 ? "" : "s");
    if (yoke_ranks() > 1)
        printf(", rank %d", device->rank);
    if (device->spilled > 0)
        printf(", streaming %s", figure_scaled((double)device->spilled, "B").text);
    if (device->slowdown > 1)
        printf(", slowed %gx by --slow", device->slowdown);
    printf("\n");
}

void report_print(const struct run *run, const yoke_run_info *info)
{
    printf("%s under %s: %.3f s, %s\n", run->app, info->scheduler, info->seconds,
           figure_rate(rate_of(run, info), run->unit).text);
    if (run->first_step > 0)
        printf("  %-18s%" PRId64 "\n", "resumed at step", run->first_step);
    for (void *entry = json_object_iter(run->result); entry;
         entry = json_object_iter_next(run->result, entry))
        printf("  %-18s%s\n", json_object_iter_key(entry),
               figure_result(json_object_iter_value(entry)).text);

    printf("\n%-7s%8s%9s%11s%10s%10s\n", "device", "work", "at end", "busy", "in", "out");
    for (int d = 0; d < info->device_count; d++)
        print_device(&info->devices[d]);
    for (int d = 0; d < info->device_count; d++)
        if (info->devices[d].idle[0] && info->devices[d].memory > 0)
            printf("%s ended idle: %s\n", info->devices[d].name, info->devices[d].idle);
    if (run->options.verify)
        printf("%d codelet%s passed --verify, whose checks are in these figures\n", info->verified,
               info->verified == 1 ? "" : "s");
}

static json_t *device_json(const yoke_device_info *device)
{
    return json_pack(
        "{ss ss si sf so? sf sI sI so? ss si sI sf sI ss?}", "name", device->name, "kind",
        device->gpu ? "gpu" : "cpu", "rank", device->rank, "work_share", device->work_share,
        "final_share", json_real(device->final_share), "busy_seconds", device->busy_seconds,
        "bytes_in", (json_int_t)device->bytes_in, "bytes_out", (json_int_t)device->bytes_out,
        "model", json_string(device->model), "cores", device->cores, "threads", device->threads,
        "memory", (json_int_t)device->memory, "slowdown", device->slowdown, "bytes_spilled",
        (json_int_t)device->spilled, "idle", device->idle[0] ? device->idle : nullptr);
}

/* A number that was given, or null for the default. */
static json_t *setting(json_int_t value)
{
    return value ? json_integer(value == YOKE_NONE ? 0 : value) : json_null();
}

static json_t *options_json(const yoke_options *options)
{
    return json_pack("{ss? ss? so so so so so sb sb ss}", "split", options->split, "slow",
                     options->slow, "tiles", setting(options->tiles), "gpus",
                     setting(options->gpus), "cpus", setting(options->cpus), "cpu_teams",
                     setting(options->cpu_teams), "gpu_memory",
                     setting((json_int_t)options->gpu_memory), "no_cache", options->no_cache,
                     "verify", options->verify, "simd", simd_name(simd_level()));
}

static json_t *progress_json(const struct progress *progress, double started)
{
    json_t *list = json_array();
    for (int i = 0; i < progress->count; i++)
        json_array_append_new(list, json_pack("[If]", (json_int_t)progress->kept[i].step,
                                              progress->kept[i].clock - started));
    return list;
}

static json_t *codelets_json(const yoke_run_info *info)
{
    json_t *codelets = json_object();
    for (const yoke_work *work = info->work; work < info->work + info->work_count; work++) {
        json_t *name = trace_name(work->codelet);
        json_t *devices = json_object_get(codelets, json_string_value(name));
        if (!devices)
            json_object_set_new(codelets, json_string_value(name), devices = json_object());
        const double before = json_number_value(json_object_get(devices, work->device));
        json_object_set_new(devices, work->device, json_real(before + work->items));
        json_decref(name);
    }
    return codelets;
}

static json_t *history_json(const yoke_run_info *info)
{
    json_t *shares = json_object();
    const int periods = (int)fmin(YOKE_PERIODS, floor(info->seconds / info->period) + 1);
    for (int d = 0; d < info->device_count; d++) {
        json_t *list = json_array();
        for (int p = 0; p < periods; p++)
            json_array_append_new(list, json_real(info->devices[d].history[p]));
        json_object_set_new(shares, info->devices[d].name, list);
    }
    return json_pack("{sf so}", "period", info->period, "work_share", shares);
}

static yoke_status add_timeline(const yoke_run_info *info, int rank, json_t *timeline)
{
    const yoke_device_info *devices = info->devices;
    while (devices->rank != rank)
        devices++;
    yoke_span *spans = nullptr;
    int count = SHOWN_SPANS;
    YOKE_TRY(trace_share(info, rank, &spans, &count));
    for (const yoke_span *span = spans; span < spans + count; span++)
        json_array_append_new(timeline,
                              json_pack("[ooII]",
                                        span->device < 0 ? json_sprintf("rank %d", rank)
                                                         : json_string(devices[span->device].name),
                                        trace_name(span->name), (json_int_t)(1e9 * span->start),
                                        (json_int_t)(1e9 * span->end)));
    free(spans);
    return YOKE_OK;
}

yoke_status report_write(const struct run *run, const yoke_run_info *info)
{
    json_object_update(run->parameters, run->problem);
    json_t *devices = json_array();
    for (int d = 0; d < info->device_count; d++)
        json_array_append_new(devices, device_json(&info->devices[d]));
    json_t *seconds =
        json_pack("{sf sf sf sf}", "setup", fmax(0, info->started - run->began), "compute",
                  info->seconds, "total", run_clock() - run->began, "moving", info->moving_seconds);
    json_t *report = json_pack(
        "{si ss ss ss so s{sf ss} so sO sO sO so sI sI sb si sI so so so s[]}", "format",
        REPORT_FORMAT, "version", YOKE_VERSION, "app", run->app, "scheduler", info->scheduler,
        "seconds", seconds, "rate", "value", rate_of(run, info), "unit", run->unit, "devices",
        devices, "result", run->result, "tolerance", run->tolerance, "parameters", run->parameters,
        "options", options_json(&run->options), "tasks", (json_int_t)info->tasks, "moves",
        (json_int_t)info->moves, "recalled", info->recalled, "ranks", yoke_ranks(), "first_step",
        (json_int_t)run->first_step, "codelets", codelets_json(info), "progress",
        progress_json(&run->progress, info->started), "history", history_json(info), "timeline");
    YOKE_REQUIRE(report, YOKE_ERR_RUN, "out of memory");
    json_object_set_new(report, "array_bytes", json_integer((json_int_t)info->array_bytes));
    yoke_status status = YOKE_OK;
    for (int rank = 0; status == YOKE_OK && rank < yoke_ranks() && rank < SHOWN_RANKS; rank++)
        status = add_timeline(info, rank, json_object_get(report, "timeline"));
    if (status == YOKE_OK)
        status = output_json(run->report, report);
    json_decref(report);
    return status;
}
