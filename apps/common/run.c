#include "apps/common/run.h"

#include "apps/common/guard.h"
#include "apps/common/output.h"
#include "apps/common/report.h"
#include "apps/common/trace.h"

#include <math.h>
#include <stdarg.h>
#include <time.h>

double run_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

struct run run_begin(void)
{
    return (struct run){.began = run_clock(), .result = json_object(), .tolerance = json_object()};
}

void run_end(struct run *run)
{
    yoke_stop(&run->runtime);
    json_decref(run->problem);
    json_decref(run->parameters);
    json_decref(run->result);
    json_decref(run->tolerance);
}

static void on_progress(void *context, int64_t done, int64_t total)
{
    struct run *run = context;
    const struct milestone now = {run->loop_step + done, run_clock()};
    progress_record(&run->progress, now);
    if (!run->quiet && yoke_rank() == 0)
        progress_show(&run->progress, run->app, now, run->last_step ?: total);
}

yoke_status run_protect(const struct run *run, const char *path)
{
    for (const struct claimed *claim = run->claims; claim < run->claims + run->claim_count; claim++)
        YOKE_REQUIRE(!output_same_file(claim->path, path), YOKE_ERR_INPUT,
                     "%s would replace %s; choose another name", claim->option, path);
    return YOKE_OK;
}

yoke_status run_claim(struct run *run, const char *option, const char *path)
{
    if (!path)
        return YOKE_OK;
    YOKE_TRY(run_protect(run, path));
    YOKE_REQUIRE(run->claim_count < MOST_CLAIMS, YOKE_ERR_INPUT, "a run has at most %d outputs",
                 MOST_CLAIMS);
    run->claims[run->claim_count++] = (struct claimed){option, path};
    return output_check(path);
}

void run_note(const char *format, ...)
{
    char text[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (yoke_rank() == 0)
        guard_say(text);
}

yoke_status run_start(struct run *run)
{
    run->options.trace = run->trace != nullptr;
    run->options.progress = on_progress;
    run->options.progress_context = run;
    YOKE_TRY(yoke_start(&run->options, &run->runtime));
    yoke_run_info info;
    YOKE_TRY(yoke_describe(run->runtime, &info));
    if (info.notice)
        run_note("%s", info.notice);
    return YOKE_OK;
}

yoke_status run_result(struct run *run, const char *key, double value, double tolerance)
{
    YOKE_REQUIRE(isfinite(value), YOKE_ERR_RUN, "the run's %s is not finite", key);
    json_object_set_new(run->result, key, json_real(value));
    json_object_set_new(run->tolerance, key, json_real(tolerance) ?: json_null());
    return YOKE_OK;
}

yoke_status run_finish(struct run *run)
{
    yoke_run_info info;
    YOKE_TRY(yoke_describe(run->runtime, &info));
    guard_show_progress(nullptr);
    for (int w = 0; !run->unit && w < info.work_count; w++)
        run->work += info.work[w].items;
    run->unit = run->unit ?: "items/s";
    if (!run->quiet)
        report_print(run, &info);
    if (run->trace)
        YOKE_TRY(trace_write(run->trace, &info));
    return run->report ? report_write(run, &info) : YOKE_OK;
}
