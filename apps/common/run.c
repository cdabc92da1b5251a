#include "apps/common/run.h"

#include "apps/common/guard.h"
#include "apps/common/output.h"
#include "apps/common/report.h"

#include <math.h>
#include <time.h>

double run_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

struct run run_begin(void)
{
    return (struct run){.began = run_clock(), .result = json_object()};
}

void run_end(struct run *run)
{
    yoke_stop(&run->runtime);
    json_decref(run->parameters);
    json_decref(run->result);
}

static void on_progress(void *context, int64_t done, int64_t total)
{
    struct run *run = context;
    const struct milestone now = {done, run_clock()};
    progress_record(&run->progress, now);
    if (!run->quiet)
        progress_show(&run->progress, run->app, now, total);
}

yoke_status run_start(struct run *run)
{
    if (run->report)
        YOKE_TRY(output_check(run->report));
    run->options.progress = on_progress;
    run->options.progress_context = run;
    YOKE_TRY(yoke_start(&run->options, &run->runtime));
    yoke_run_info info;
    YOKE_TRY(yoke_describe(run->runtime, &info));
    if (info.notice)
        guard_say(info.notice);
    return YOKE_OK;
}

yoke_status run_result(struct run *run, const char *key, double value)
{
    YOKE_REQUIRE(isfinite(value), YOKE_ERR_RUN, "the run's %s is not finite", key);
    json_object_set_new(run->result, key, json_real(value));
    return YOKE_OK;
}

yoke_status run_finish(struct run *run)
{
    yoke_run_info info;
    YOKE_TRY(yoke_describe(run->runtime, &info));
    guard_show_progress(NULL);
    if (!run->quiet)
        report_print(run, &info);
    return run->report ? report_write(run, &info) : YOKE_OK;
}
