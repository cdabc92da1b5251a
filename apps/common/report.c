#include "apps/common/report.h"

#include "apps/common/output.h"
#include "codelets/common/simd_level.h"

#include <inttypes.h>
#include <math.h>

enum { REPORT_FORMAT = 1 };

static double rate_of(const struct run *run, const yoke_run_info *info)
{
    return info->seconds > 0 ? run->work / info->seconds : 0;
}

/* Three digits and a prefix, such as "4.72 M". */
static void print_scaled(int width, double value, const char *unit)
{
    static const char *const PREFIXES[] = {"", "k", "M", "G", "T", "P"};
    int prefix = 0;
    for (; value >= 999.5 && prefix < 5; prefix++)
        value /= 1000;
    char text[64];
    snprintf(text, sizeof text, "%.3g %s%s", value, PREFIXES[prefix], unit);
    printf("%*s", width, text);
}

static void print_device(const yoke_device_info *device)
{
    printf("%-7s%7.1f%%", device->name, 100 * device->work_share);
    if (isnan(device->final_share))
        printf("%9s", "-");
    else
        printf("%8.1f%%", 100 * device->final_share);
    printf("%9.3f s", device->busy_seconds);
    print_scaled(10, (double)device->bytes_in, "B");
    print_scaled(10, (double)device->bytes_out, "B");
    if (device->gpu)
        printf("  %s", device->model);
    else
        printf("  %d core%s", device->threads, device->threads == 1 ? "" : "s");
    if (yoke_ranks() > 1)
        printf(", rank %d", device->rank);
    if (device->spilled > 0) {
        printf(", streaming ");
        print_scaled(0, (double)device->spilled, "B");
    }
    if (device->slowdown > 1)
        printf(", slowed %gx by --slow", device->slowdown);
    printf("\n");
}

void report_print(const struct run *run, const yoke_run_info *info)
{
    printf("%s under %s: %.3f s, ", run->app, info->scheduler, info->seconds);
    print_scaled(0, rate_of(run, info), "");
    printf(" %s\n", run->unit);
    if (run->first_step > 0)
        printf("  %-18s%" PRId64 "\n", "resumed at step", run->first_step);
    for (void *entry = json_object_iter(run->result); entry;
         entry = json_object_iter_next(run->result, entry))
        printf("  %-18s%.12g\n", json_object_iter_key(entry),
               json_number_value(json_object_iter_value(entry)));

    printf("\n%-7s%8s%9s%11s%10s%10s\n", "device", "work", "at end", "busy", "in", "out");
    for (int d = 0; d < info->device_count; d++)
        print_device(&info->devices[d]);
}

static json_t *device_json(const yoke_device_info *device)
{
    return json_pack("{ss ss si sf so? sf sI sI so? ss si sf sI}", "name", device->name, "kind",
                     device->gpu ? "gpu" : "cpu", "rank", device->rank, "work_share",
                     device->work_share, "final_share", json_real(device->final_share),
                     "busy_seconds", device->busy_seconds, "bytes_in", (json_int_t)device->bytes_in,
                     "bytes_out", (json_int_t)device->bytes_out, "model",
                     json_string(device->model), "cores", device->cores, "threads", device->threads,
                     "slowdown", device->slowdown, "bytes_spilled", (json_int_t)device->spilled);
}

/* A number that was given, or null for the default. */
static json_t *setting(json_int_t value)
{
    return value ? json_integer(value == YOKE_NONE ? 0 : value) : json_null();
}

static json_t *options_json(const yoke_options *options)
{
    return json_pack("{ss? ss? so so so so so sb ss}", "split", options->split, "slow",
                     options->slow, "tiles", setting(options->tiles), "gpus",
                     setting(options->gpus), "cpus", setting(options->cpus), "cpu_teams",
                     setting(options->cpu_teams), "gpu_memory",
                     setting((json_int_t)options->gpu_memory), "no_cache", options->no_cache,
                     "simd", simd_name(simd_level()));
}

static json_t *progress_json(const struct progress *progress, double started)
{
    json_t *list = json_array();
    for (int i = 0; i < progress->count; i++)
        json_array_append_new(list, json_pack("[If]", (json_int_t)progress->kept[i].step,
                                              progress->kept[i].clock - started));
    return list;
}

static yoke_status write_json(const char *path, const json_t *report)
{
    struct output output;
    YOKE_TRY(output_open(&output, path));
    if (output.file) {
        json_dumpf(report, output.file, JSON_INDENT(2));
        fputc('\n', output.file);
    }
    return output_close(&output, YOKE_OK);
}

yoke_status report_write(const struct run *run, const yoke_run_info *info)
{
    json_object_update(run->parameters, run->problem);
    json_t *devices = json_array();
    for (int d = 0; d < info->device_count; d++)
        json_array_append_new(devices, device_json(&info->devices[d]));
    json_t *seconds = json_pack("{sf sf sf}", "setup", info->started - run->began, "compute",
                                info->seconds, "total", run_clock() - run->began);
    json_t *report =
        json_pack("{si ss ss ss so s{sf ss} so sO sO so sI sI so si sI}", "format", REPORT_FORMAT,
                  "version", YOKE_VERSION, "app", run->app, "scheduler", info->scheduler, "seconds",
                  seconds, "rate", "value", rate_of(run, info), "unit", run->unit, "devices",
                  devices, "result", run->result, "parameters", run->parameters, "options",
                  options_json(&run->options), "tasks", (json_int_t)info->tasks, "moves",
                  (json_int_t)info->moves, "progress", progress_json(&run->progress, info->started),
                  "ranks", yoke_ranks(), "first_step", (json_int_t)run->first_step);
    YOKE_REQUIRE(report, YOKE_ERR_RUN, "out of memory");
    const yoke_status status = write_json(run->report, report);
    json_decref(report);
    return status;
}
