#include "apps/common/trace.h"

#include "apps/common/output.h"
#include "apps/common/run.h"

#include <stdlib.h>
#include <string.h>

/* A rank is a process. Its thread 0 is its messages and moves, and the rest are its devices. */
struct writer {
    FILE *file;
    const char *separator;
};

static void put_event(struct writer *writer, json_t *event)
{
    fputs(writer->separator, writer->file);
    json_dumpf(event, writer->file, JSON_COMPACT | JSON_REAL_PRECISION(12));
    json_decref(event);
    writer->separator = ",\n";
}

static void put_name(struct writer *writer, const char *kind, int rank, int thread, json_t *name)
{
    put_event(writer, json_pack("{ss ss si si s{so}}", "ph", "M", "name", kind, "pid", rank, "tid",
                                thread, "args", "name", name));
}

static void put_names(struct writer *writer, const yoke_run_info *info)
{
    for (int d = 0, thread = 0; d < info->device_count; d++) {
        const int rank = info->devices[d].rank;
        if (d == 0 || rank != info->devices[d - 1].rank) {
            put_name(writer, "process_name", rank, 0, json_sprintf("rank %d", rank));
            put_name(writer, "thread_name", rank, thread = 0, json_string("messages and moves"));
        }
        put_name(writer, "thread_name", rank, ++thread, json_string(info->devices[d].name));
    }
}

json_t *trace_name(const char *name)
{
    return json_string(name) ?: json_string("task");
}

static void put_span(struct writer *writer, int rank, const yoke_span *span)
{
    put_event(writer,
              json_pack("{ss so si si sf sf}", "ph", span->end == span->start ? "i" : "X", "name",
                        trace_name(span->name), "pid", rank, "tid", span->device + 1, "ts",
                        1e6 * span->start, "dur", 1e6 * (span->end - span->start)));
}

yoke_status trace_share(const yoke_run_info *info, int rank, yoke_span **out, int *count)
{
    *count = info->span_count < *count ? info->span_count : *count;
    yoke_broadcast(rank, count, sizeof *count);
    const size_t bytes = (size_t)*count * sizeof **out;
    YOKE_REQUIRE(*out = malloc(bytes + 1), YOKE_ERR_RUN, "out of memory");
    if (rank == yoke_rank())
        memcpy(*out, info->spans + info->span_count - *count, bytes);
    yoke_broadcast(rank, *out, bytes);
    return YOKE_OK;
}

static yoke_status put_rank(struct writer *writer, int rank, const yoke_run_info *info)
{
    yoke_span *spans = nullptr;
    int count = YOKE_MAX_SPANS;
    YOKE_TRY(trace_share(info, rank, &spans, &count));
    if (count == YOKE_MAX_SPANS)
        run_note("the timeline has only the first %d tasks and messages of rank %d", count, rank);
    for (int i = 0; writer->file && i < count; i++)
        put_span(writer, rank, &spans[i]);
    free(spans);
    return YOKE_OK;
}

yoke_status trace_write(const char *path, const yoke_run_info *info)
{
    struct output output;
    YOKE_TRY(output_open(&output, path));
    struct writer writer = {output.file, "{\"traceEvents\":[\n"};
    if (writer.file)
        put_names(&writer, info);
    yoke_status status = YOKE_OK;
    for (int rank = 0; status == YOKE_OK && rank < yoke_ranks(); rank++)
        status = put_rank(&writer, rank, info);
    if (writer.file)
        fputs("\n]}\n", writer.file);
    return output_close(&output, status);
}
