/* yoke report: reading reports and comparisons, and the frame of the page that shows them. */
#include "apps/commands.h"
#include "apps/common/document.h"
#include "apps/common/options.h"
#include "apps/common/output.h"
#include "apps/common/report.h"
#include "apps/common/text.h"
#include "apps/page/sections.h"

static const char STYLE[] = {
#embed "style.css" suffix(, 0)
};

enum { MOST_FILES = 256, MOST_BYTES = 64 << 20, KEY_OUTPUT = 0x100 };

struct sources {
    const char *output;
    const char *paths[MOST_FILES];
    json_t *reports[MOST_FILES];
    int count;
};

static const struct argp_option OPTIONS[] = {
    {"output", KEY_OUTPUT, "FILE", 0, "The page to write (report.html)", 0}, {0}};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp's signature */
static error_t parse(int key, char *text, struct argp_state *state)
{
    struct sources *sources = state->input;
    if (key == KEY_OUTPUT)
        sources->output = text;
    else if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    else if (sources->count == MOST_FILES)
        return OPTION_ERROR("a page shows at most %d files", MOST_FILES);
    else
        sources->paths[sources->count++] = text;
    return 0;
}

static bool is_run(const json_t *report)
{
    return json_is_array(member(report, "devices")) &&
           json_is_number(member(report, "seconds.compute")) &&
           json_is_number(member(report, "rate.value"));
}

static yoke_status load(const char *path, json_t **out)
{
    struct pool pool = {};
    const char *text = nullptr;
    const yoke_status status =
        text_read_all(&pool, path, MOST_BYTES, &text) ?: document_parse(path, text, out);
    pool_free(&pool);
    YOKE_TRY(status);
    const json_t *report = *out;
    YOKE_REQUIRE(!member(report, "traceEvents"), YOKE_ERR_INPUT,
                 "%s is from --trace, which Perfetto opens; give the file from --report", path);
    YOKE_REQUIRE(number_at(report, "format") <= REPORT_FORMAT, YOKE_ERR_INPUT,
                 "%s has format %g, which needs a newer Yoke", path, number_at(report, "format"));
    bool valid = is_run(report) || json_array_size(member(report, "runs")) > 0;
    EACH (entry, member(report, "runs"))
        valid &= is_run(typical_report(entry));
    YOKE_REQUIRE(valid, YOKE_ERR_INPUT, "%s is not from --report or 'yoke compare'", path);
    return YOKE_OK;
}

/* Runs of one kind of work, in the form of a comparison's entries. */
static void put_side_by_side(FILE *page, const struct sources *sources)
{
    json_t *entries = json_array();
    const json_t *first = nullptr;
    for (int i = 0; i < sources->count; i++) {
        const json_t *report = sources->reports[i];
        first = first || !is_run(report) ? first : report;
        if (!is_run(report) || !json_equal(member(report, "rate.unit"), member(first, "rate.unit")))
            continue;
        const double rate = number_at(report, "rate.value");
        json_array_append_new(entries,
                              json_pack("{so s{sf sf sf} s{sf} sf so}", "name",
                                        json_sprintf("%d: %s", i + 1, text_at(report, "scheduler")),
                                        "rate", "median", rate, "least", rate, "most", rate,
                                        "seconds", "median", number_at(report, "seconds.compute"),
                                        "speedup", ratio(rate, number_at(first, "rate.value")),
                                        "work_share", work_shares(report)));
    }
    if (json_array_size(entries) > 1) {
        html(page, "<h3>The runs side by side</h3>\n");
        put_rates(page, entries, text_at(first, "rate.unit"));
    }
    json_decref(entries);
}

static void put_page(FILE *page, const struct sources *sources)
{
    html(page,
         "<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
         "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
         "<title>Yoke: %s</title>\n<style>\n",
         text_at(sources->reports[0], "app"));
    fputs(STYLE, page);
    html(page, "</style>\n<h1>Yoke report</h1>\n");
    put_side_by_side(page, sources);
    for (int i = 0; i < sources->count; i++) {
        html(page, "<h2>%zu: %s</h2>\n", (size_t)i + 1, sources->paths[i]);
        (is_run(sources->reports[i]) ? put_run : put_comparison)(page, sources->reports[i]);
    }
    html(page, "</html>\n");
}

static yoke_status make_page(struct run *run, struct sources *sources)
{
    YOKE_REQUIRE(sources->count > 0, YOKE_ERR_INPUT, "name a file from --report or 'yoke compare'");
    YOKE_TRY(run_claim(run, "--output", sources->output));
    for (int i = 0; i < sources->count; i++) {
        YOKE_TRY(run_protect(run, sources->paths[i]));
        YOKE_TRY(load(sources->paths[i], &sources->reports[i]));
    }
    struct output output;
    YOKE_TRY(output_open(&output, sources->output));
    if (output.file)
        put_page(output.file, sources);
    YOKE_TRY(output_close(&output, YOKE_OK));
    if (!run->quiet && output.temporary[0])
        printf("Wrote %s\n", sources->output);
    return YOKE_OK;
}

yoke_status page_main(struct run *run, int argc, char **argv)
{
    struct sources sources = {.output = "report.html"};
    const struct argp argp = {.options = OPTIONS,
                              .parser = parse,
                              .args_doc = "RUN.json...",
                              .doc = "Draws the files of --report and 'yoke compare' as one web "
                                     "page, which needs no other file."};
    YOKE_TRY(options_parse_tool(run, &argp, &sources, argc, argv));
    const yoke_status status = run->helped ? YOKE_OK : make_page(run, &sources);
    for (int i = 0; i < sources.count; i++)
        json_decref(sources.reports[i]);
    return status;
}
