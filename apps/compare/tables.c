/* A comparison's summary as text and as CSV. */
#include "apps/common/figures.h"
#include "apps/common/members.h"
#include "apps/common/output.h"
#include "apps/compare/comparison.h"

#include <csv.h>
#include <math.h>

enum { SHOWN_DEVICES = 8, BAR_WIDTH = 40 };

/* The names of all the devices in any run, as an object's keys. */
static json_t *devices_in(const json_t *summary)
{
    json_t *names = json_object();
    EACH (entry, member(summary, "runs"))
        json_object_update(names, member(entry, "work_share"));
    EACH (entry, member(summary, "sweep"))
        json_object_update(names, member(entry, "work_share"));
    return names;
}

/* One column for each device; or its heading, with no `entry`. */
static void print_shares(json_t *devices, const json_t *entry)
{
    const char *name = nullptr;
    json_t *unused = nullptr;
    int shown = 0;
    json_object_foreach (devices, name, unused) {
        const json_t *share = json_object_get(member(entry, "work_share"), name);
        if (shown++ < SHOWN_DEVICES)
            printf("%8s", !entry  ? name
                          : share ? figure_percent(json_number_value(share)).text
                                  : "-");
    }
    puts(shown > SHOWN_DEVICES ? " ..." : "");
}

static void print_runs(const json_t *summary)
{
    int width = 10;
    EACH (entry, member(summary, "runs"))
        width = (int)fmax(width, (double)strlen(text_at(entry, "name")) + 1);
    json_t *devices = devices_in(summary);
    printf("%-*s%9s%9s%9s%10s%10s%10s", width, "scheduler", "seconds", "least", "most", "rate",
           "speed-up", "moved");
    print_shares(devices, nullptr);
    EACH (entry, member(summary, "runs")) {
        printf("%-*s%9.4g%9.4g%9.4g%10s%10.3f%10s", width, text_at(entry, "name"),
               number_at(entry, "seconds.median"), number_at(entry, "seconds.least"),
               number_at(entry, "seconds.most"),
               figure_scaled(number_at(entry, "rate.median"), "").text, number_at(entry, "speedup"),
               figure_scaled(number_at(entry, "bytes_moved"), "B").text);
        print_shares(devices, entry);
    }
    json_decref(devices);
}

static void print_sweep(const json_t *summary)
{
    const json_t *points = member(summary, "sweep");
    const json_t *swept = member(summary, "swept");
    const double landed = number_at(summary, "adaptive_share");
    const json_t *best = entry_with_most(points, "rate.median");
    const json_t *nearest = nullptr;
    EACH (point, points)
        if (!nearest ||
            fabs(number_at(point, "share") - landed) < fabs(number_at(nearest, "share") - landed))
            nearest = point;
    printf("\nSplit by hand\n%-10s%9s%10s\n",
           json_array_size(swept) > 1 ? "cores" : json_string_value(json_array_get(swept, 0)),
           "seconds", "rate");
    EACH (point, points) {
        const int bar = (int)(BAR_WIDTH * ratio(number_at(point, "rate.median"),
                                                number_at(best, "rate.median")));
        printf("%-10s%9.4g%10s  ", figure_percent(number_at(point, "share")).text,
               number_at(point, "seconds.median"),
               figure_scaled(number_at(point, "rate.median"), "").text);
        for (int i = 0; i < bar; i++)
            putchar('#');
        printf("%s", point == best ? " best" : "");
        if (point == nearest)
            printf(" <- adaptive ended at %s", figure_percent(landed).text);
        putchar('\n');
    }
}

void tables_print(const json_t *summary)
{
    const json_t *reports = member(json_array_get(member(summary, "runs"), 0), "reports");
    printf("%s, in %s: medians of %zu run%s, and speed-up over %s\n\n", text_at(summary, "app"),
           text_at(summary, "unit"), json_array_size(reports),
           json_array_size(reports) == 1 ? "" : "s", text_at(summary, "baseline"));
    print_runs(summary);
    if (member(summary, "swept"))
        print_sweep(summary);
    putchar('\n');
    if (member(summary, "over_sum"))
        printf("H / (C + G) = %.3f, H / max(C, G) = %.3f\n", number_at(summary, "over_sum"),
               number_at(summary, "over_best"));
    if (member(summary, "best_policy"))
        printf("StarPU's best policy was %s.\n", text_at(summary, "best_policy"));
    if (slow_option(summary)[0])
        puts("Some devices were slowed by --slow.");
    if (number_at(summary, "answers_compared") == 0)
        puts("No two runs gave answers that can be compared.");
    else if (json_is_true(member(summary, "answers_agree")))
        puts("The answers agree.");
}

/* A spreadsheet would take some names for formulas. */
static void put_text(FILE *file, const char *text)
{
    char safe[256];
    snprintf(safe, sizeof safe, "%s%s", strspn(text, "=+-@\t\r") ? "'" : "", text);
    csv_fwrite(file, safe, strlen(safe));
}

static void put_cell(FILE *file, const json_t *value)
{
    fputc(',', file);
    if (json_is_number(value))
        fprintf(file, "%.12g", json_number_value(value));
}

static void put_rows(FILE *file, const json_t *summary, json_t *devices)
{
    static const char *const COLUMNS[] = {
        "share",      "seconds.median", "seconds.least", "seconds.most", "rate.median",
        "rate.least", "rate.most",      "speedup",       "bytes_moved",  nullptr};
    const char *name = nullptr;
    json_t *unused = nullptr;
    fputs("name", file);
    for (const char *const *column = COLUMNS; *column; column++)
        fprintf(file, ",%s", *column);
    json_object_foreach (devices, name, unused)
        fprintf(file, ",work_share.%s", name);
    const json_t *lists[] = {member(summary, "runs"), member(summary, "sweep")};
    for (int i = 0; i < 2; i++)
        EACH (entry, lists[i]) {
            fputc('\n', file);
            put_text(file, text_at(entry, "name"));
            for (const char *const *column = COLUMNS; *column; column++)
                put_cell(file, member(entry, *column));
            json_object_foreach (devices, name, unused)
                put_cell(file, json_object_get(member(entry, "work_share"), name));
        }
    fputc('\n', file);
}

yoke_status tables_write_csv(const char *path, const json_t *summary)
{
    struct output output;
    YOKE_TRY(output_open(&output, path));
    json_t *devices = devices_in(summary);
    put_rows(output.file, summary, devices);
    json_decref(devices);
    return output_close(&output, YOKE_OK);
}
