/* A comparison: the schedulers' rates, and the curve of a sweep. */
#include "apps/page/sections.h"

#include <math.h>

enum { ROW = 30 };

/* A bar is divided as the work was, and its whisker spans the runs. */
static void put_bar(FILE *page, const struct plot *plot, double middle, const json_t *entry)
{
    plot_label(page, plot, middle, text_at(entry, "name"));
    plot_stack(page, plot, middle, member(entry, "work_share"), 1, number_at(entry, "rate.median"),
               " of the work");
    const double most = plot_x(plot, number_at(entry, "rate.most"));
    if (number_at(entry, "rate.most") > number_at(entry, "rate.least"))
        html(page, "<path class=line d='M%.1f %.1fv10m0 -5H%.1fm0 -5v10'/>",
             plot_x(plot, number_at(entry, "rate.least")), middle - 5, most);
    html(page, "<text x=%.1f y=%.1f>%s, %.2f×</text>\n", most + 8, middle + 4,
         figure_scaled(number_at(entry, "seconds.median"), "s").text, number_at(entry, "speedup"));
}

void put_rates(FILE *page, const json_t *entries, const char *unit)
{
    json_t *devices = json_object();
    EACH (entry, entries)
        json_object_update(devices, member(entry, "work_share"));
    put_device_keys(page, devices);
    json_decref(devices);
    const struct plot plot = {150, 4, 610, ROW * (double)json_array_size(entries),
                              .x_to =
                                  number_at(entry_with_most(entries, "rate.most"), "rate.most")};
    plot_begin(page, &plot, "The rate of each way of running, divided by device");
    plot_x_axis(page, &plot, "", unit);
    EACH (entry, entries)
        put_bar(page, &plot, plot.top + ROW * ((double)entry_index + 0.5), entry);
    plot_end(page);
}

static void put_sweep(FILE *page, const json_t *summary, const json_t *adaptive)
{
    const json_t *points = member(summary, "sweep");
    const json_t *best = entry_with_most(points, "rate.median");
    const json_t *swept = member(summary, "swept");
    const double landed = number_at(summary, "adaptive_share");
    const double rate = number_at(adaptive, "rate.median");
    if (!best)
        return;
    html(page, "<h3>Splits by hand, in %s</h3>\n<p>The best was %s. <b>adaptive</b> ended at %s",
         text_at(summary, "unit"), figure_percent(number_at(best, "share")).text,
         figure_percent(landed).text);
    if (adaptive)
        html(page, ", and ran at %s of that one's rate, learning included",
             figure_percent(ratio(rate, number_at(best, "rate.median"))).text);
    html(page, ".</p>\n");
    const struct plot plot = {
        70,
        24,
        800,
        200,
        0,
        1,
        1.05 * fmax(rate, number_at(entry_with_most(points, "rate.most"), "rate.most"))};
    char title[128];
    snprintf(title, sizeof title, "of the work on %.64s",
             json_array_size(swept) == 1 ? json_string_value(json_array_get(swept, 0)) ?: ""
                                         : "the cores");
    plot_begin(page, &plot, "The rate at each hand split");
    plot_x_axis(page, &plot, "%", title);
    plot_y_axis(page, &plot, "");
    html(page, "<polyline class=line points='");
    EACH (point, points)
        html(page, "%.1f,%.1f ", plot_x(&plot, number_at(point, "share")),
             plot_y(&plot, number_at(point, "rate.median")));
    html(page, "'/>\n");
    EACH (point, points) {
        const double x = plot_x(&plot, number_at(point, "share"));
        html(page,
             "<path class=line d='M%.1f %.1fV%.1f'/><circle class=point cx=%.1f cy=%.1f "
             "r=3.5><title>%s: %s</title></circle>\n",
             x, plot_y(&plot, number_at(point, "rate.least")),
             plot_y(&plot, number_at(point, "rate.most")), x,
             plot_y(&plot, number_at(point, "rate.median")),
             figure_percent(number_at(point, "share")).text,
             figure_rate(number_at(point, "rate.median"), text_at(summary, "unit")).text);
    }
    const double x = plot_x(&plot, landed);
    html(page,
         "<path class=mark d='M%.1f %.1fv%.1f'/><text class=mid x=%.1f y=14>adaptive</text>\n", x,
         plot.top - 4, plot.height + 4, x);
    if (adaptive)
        html(page, "<circle class=landed cx=%.1f cy=%.1f r=5 />\n", x, plot_y(&plot, rate));
    plot_end(page);
}

static void put_findings(FILE *page, const json_t *summary)
{
    const json_t *fastest = entry_with_most(member(summary, "runs"), "rate.median");
    html(page, "<ul class=verdict><li><b>%s was fastest,</b> at %s, or %.2f times %s.",
         text_at(fastest, "name"),
         figure_rate(number_at(fastest, "rate.median"), text_at(summary, "unit")).text,
         number_at(fastest, "speedup"), text_at(summary, "baseline"));
    int overlaps = 0;
    EACH (entry, member(summary, "runs"))
        if (entry != fastest && number_at(entry, "rate.most") >= number_at(fastest, "rate.least"))
            html(page, overlaps++ ? " and %s" : " Its runs overlap those of %s",
                 text_at(entry, "name"));
    html(page, "%s", overlaps ? "." : "");
    if (member(summary, "over_sum") && entry_named(member(summary, "runs"), "gpu"))
        html(page,
             "<li>adaptive reached %s of the sum of the rates under cpu and gpu, and %s of the "
             "better one.",
             figure_percent(number_at(summary, "over_sum")).text,
             figure_percent(number_at(summary, "over_best")).text);
    if (member(summary, "best_policy"))
        html(page, "<li>StarPU's best policy was %s.", text_at(summary, "best_policy"));
    if (member(summary, "disagreement"))
        html(page, "<li><b>The answers differ:</b> %s.", text_at(summary, "disagreement"));
    else if (number_at(summary, "answers_compared") > 0)
        html(page, "<li>The answers agree.");
    const char *slow = slow_option(summary);
    if (slow[0])
        html(page, "<li>Speeds are emulated, with --slow %s.", slow);
    html(page, "</ul>\n");
}

void put_comparison(FILE *page, const json_t *summary)
{
    const json_t *runs = member(summary, "runs");
    const json_t *adaptive = entry_named(runs, "adaptive");
    html(page, "<p class=lead>%s under %zu schedulers</p>\n", text_at(summary, "app"),
         json_array_size(runs));
    put_findings(page, summary);
    const size_t repeats = json_array_size(member(json_array_get(runs, 0), "reports"));
    if (repeats == 1)
        html(page, "<h3>Schedulers: one run of each</h3>\n");
    else
        html(page, "<h3>Schedulers: medians of %zu runs, with their spread</h3>\n", repeats);
    put_rates(page, runs, text_at(summary, "unit"));
    put_sweep(page, summary, adaptive);
    EACH (entry, runs) {
        html(page, "<details %s><summary>The median run of %s</summary>\n",
             entry == (adaptive ?: json_array_get(runs, 0)) ? "open" : "", text_at(entry, "name"));
        put_run(page, typical_report(entry));
        html(page, "</details>\n");
    }
}
