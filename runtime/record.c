#include "runtime/record.h"

#include <stdlib.h>
#include <string.h>

static const double FIRST_PERIOD = 0x1p-16;
enum { RECENT_SPANS = 512 };

yoke_status record_open(yoke_runtime *runtime)
{
    runtime->period = FIRST_PERIOD;
    runtime->spans =
        calloc(runtime->options.trace ? YOKE_MAX_SPANS : RECENT_SPANS, sizeof(yoke_span));
    REQUIRE_MEMORY(runtime->spans);
    return YOKE_OK;
}

void record_close(yoke_runtime *runtime)
{
    while (runtime->accounts) {
        struct account *next = runtime->accounts->next;
        free(runtime->accounts);
        runtime->accounts = next;
    }
    free(runtime->described);
    free(runtime->described_work);
    free(runtime->spans);
}

struct account *record_account(yoke_runtime *runtime, const yoke_codelet *codelet)
{
    static struct account stand_in;
    struct account **link = &runtime->accounts;
    while (*link && (*link)->codelet != codelet)
        link = &(*link)->next;
    if (!*link && (*link = calloc(1, sizeof **link)))
        (*link)->codelet = codelet;
    if (!*link)
        runtime_fail(runtime, "out of memory");
    return *link ?: &stand_in;
}

void record_span(yoke_runtime *runtime, const char *name, int device, double start, double end)
{
    if (runtime->first_submit == 0 || runtime->span_count == YOKE_MAX_SPANS)
        return;
    if (!runtime->options.trace && runtime->span_count == RECENT_SPANS) {
        runtime->span_count /= 2;
        memcpy(runtime->spans, runtime->spans + RECENT_SPANS / 2,
               RECENT_SPANS / 2 * sizeof(yoke_span));
    }
    yoke_span *span = &runtime->spans[runtime->span_count++];
    *span = (yoke_span){.device = device,
                        .start = start - runtime->first_submit,
                        .end = end - runtime->first_submit};
    memcpy(span->name, name, strnlen(name, sizeof span->name - 1));
}

void record_move(yoke_runtime *runtime, double start, bool own)
{
    const double end = clock_seconds();
    runtime->moves += own;
    runtime->moving_seconds += runtime->first_submit > 0 ? end - start : 0;
    pthread_mutex_lock(&runtime->lock);
    record_span(runtime, "move", -1, start, end);
    pthread_mutex_unlock(&runtime->lock);
}

void record_coarsen(yoke_runtime *runtime)
{
    runtime->period *= 2;
    for (int d = 0; d < runtime->device_count; d++) {
        double *history = runtime->devices[d].info.history;
        for (size_t p = 0; p < YOKE_PERIODS; p++)
            history[p] = p < YOKE_PERIODS / 2 ? history[2 * p] + history[2 * p + 1] : 0;
    }
}

void record_work(yoke_runtime *runtime, struct device *device, double items, double start,
                 double end)
{
    device->busy += end - start;
    if (items == 0)
        return;
    device->work += items;
    while (end - runtime->first_submit >= YOKE_PERIODS * runtime->period)
        record_coarsen(runtime);
    const double from = (start - runtime->first_submit) / runtime->period;
    const double to = (end - runtime->first_submit) / runtime->period;
    double left = items;
    for (int p = (int)from; p < (int)to; p++) {
        const double part = items * (p + 1 - fmax(from, p)) / (to - from);
        device->info.history[p] += part;
        left -= part;
    }
    device->info.history[(int)to] += fmax(0, left);
}
