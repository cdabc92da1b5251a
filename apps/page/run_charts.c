/* One run: its devices, its codelets, its split over time and its timeline. */
#include "apps/common/report.h"
#include "apps/page/sections.h"

#include <math.h>

enum { ROW = 26, MOST_ROWS = 64, MOST_PERIODS = 256 };

static void put_devices(FILE *page, const json_t *report)
{
    const json_t *devices = member(report, "devices");
    html(page, "<h3>Share by device</h3>\n<table><tr><th class=name>device<th class=bar "
               "colspan=2>work<th>at end"
               "<th>busy<th>in<th>out<th class=name>hardware\n");
    EACH (device, devices) {
        if (device_index == MOST_ROWS)
            html(page, "<tr><td class=name colspan=8>and %zu more",
                 json_array_size(devices) - MOST_ROWS);
        if (device_index >= MOST_ROWS)
            continue;
        const char *name = text_at(device, "name");
        const double share = number_at(device, "work_share");
        const json_t *last = member(device, "final_share");
        html(page,
             "<tr><td class=name>%s<td class=bar><i "
             "style='width:%.1f%%;background:%s'></i><td>%s<td>%s<td>%s<td>%s<td>%s<td class=name>",
             name, 100 * fmax(0, fmin(1, share)), device_colour(name), figure_percent(share).text,
             json_is_number(last) ? figure_percent(json_number_value(last)).text : "–",
             figure_scaled(number_at(device, "busy_seconds"), "s").text,
             figure_scaled(number_at(device, "bytes_in"), "B").text,
             figure_scaled(number_at(device, "bytes_out"), "B").text);
        if (!is_gpu(device))
            html(page, "%.0f × ", number_at(device, "threads"));
        html(page, "%s\n", text_at(device, "model"));
    }
    html(page, "</table>\n");
}

static void put_codelet(FILE *page, const struct plot *plot, double top, const char *codelet,
                        json_t *devices)
{
    const char *name = nullptr;
    json_t *items = nullptr;
    double all = 0;
    json_object_foreach (devices, name, items)
        all += json_number_value(items);
    plot_label(page, plot, top + ROW / 2.0, codelet);
    plot_stack(page, plot, top + ROW / 2.0, devices, all, 1, "");
    html(page, "<text x=%.1f y=%.1f>%s</text>\n", plot->left + plot->width + 8, top + ROW / 2.0 + 4,
         figure_rate(all, "items").text);
}

static void put_codelets(FILE *page, const json_t *report)
{
    json_t *codelets = member(report, "codelets");
    const double rows = fmin((double)json_object_size(codelets), MOST_ROWS);
    if (rows == 0)
        return;
    const struct plot plot = {220, 4, 570, rows * ROW, .x_to = 1};
    html(page, "<h3>Share by codelet</h3>\n");
    json_t *shares = work_shares(report);
    put_device_keys(page, shares);
    json_decref(shares);
    plot_begin(page, &plot, "Each device's share of each codelet");
    plot_x_axis(page, &plot, "%", "of the codelet's items");
    const char *name = nullptr;
    json_t *devices = nullptr;
    int row = 0;
    json_object_foreach (codelets, name, devices)
        if (row < MOST_ROWS)
            put_codelet(page, &plot, plot.top + ROW * row++, name, devices);
    plot_end(page);
}

/* Each device is a band of steps, on top of those before it. */
static void put_history(FILE *page, const json_t *report)
{
    json_t *shares = member(report, "history.work_share");
    const double period = number_at(report, "history.period");
    const char *name = nullptr;
    json_t *list = nullptr;
    double all[MOST_PERIODS] = {};
    double below[MOST_PERIODS] = {};
    json_object_foreach (shares, name, list)
        for (size_t p = 0; p < MOST_PERIODS; p++)
            all[p] += json_number_value(json_array_get(list, p));
    if (json_object_size(shares) == 0)
        return;
    const struct plot plot = {70, 10, 800, 160, 0, number_at(report, "seconds.compute"), 1};
    html(page, "<h3>The split over time</h3>\n");
    put_device_keys(page, shares);
    plot_begin(page, &plot, "Each device's share of the work done in each period");
    json_object_foreach (shares, name, list) {
        html(page, "<path fill='%s' d='", device_colour(name));
        for (size_t p = 0; p < json_array_size(list) && p < MOST_PERIODS; p++) {
            const double above =
                below[p] + ratio(json_number_value(json_array_get(list, p)), all[p]);
            html(page, "M%.1f %.1fV%.1fH%.1fV%.1fz", plot_x(&plot, (double)p * period),
                 plot_y(&plot, below[p]), plot_y(&plot, above),
                 plot_x(&plot, (double)(p + 1) * period), plot_y(&plot, below[p]));
            below[p] = above;
        }
        html(page, "'><title>%s</title></path>\n", name);
    }
    plot_x_axis(page, &plot, "s", "from the first submission");
    plot_y_axis(page, &plot, "%");
    plot_end(page);
}

/* ---- The timeline, whose spans are [row, name, start, end] in nanoseconds ---- */

static const char *span_text(const json_t *span, size_t field)
{
    return json_string_value(json_array_get(span, field)) ?: "";
}

static double span_time(const json_t *span, size_t field)
{
    return 1e-9 * json_number_value(json_array_get(span, field));
}

/* A name's place in order of appearance. */
static size_t number_of(json_t *seen, const char *name)
{
    if (!json_object_get(seen, name))
        json_object_set_new(seen, name, json_integer((json_int_t)json_object_size(seen)));
    return (size_t)json_integer_value(json_object_get(seen, name));
}

static const char *span_colour(json_t *kinds, const char *name)
{
    const size_t number = number_of(kinds, name);
    return strcmp(name, "copy") == 0   ? "#8b929b"
           : strcmp(name, "move") == 0 ? "#d2413a"
                                       : series_colour(number);
}

static void put_spans(FILE *page, const json_t *spans, json_t *rows, json_t *kinds,
                      const struct plot *plot)
{
    const char *name = nullptr;
    json_t *unused = nullptr;
    html(page, "<p>");
    json_object_foreach (kinds, name, unused)
        if (number_of(kinds, name) < MOST_KEYS)
            put_key(page, span_colour(kinds, name), name);
    html(page, "</p>\n");
    char title[192];
    snprintf(title, sizeof title, "from %s into the run", figure_scaled(plot->x_from, "s").text);
    plot_begin(page, plot, "The last tasks and copies on each device");
    plot_x_axis(page, plot, "s", title);
    json_object_foreach (rows, name, unused)
        plot_label(page, plot, plot->top + ROW * ((double)number_of(rows, name) + 0.5), name);
    EACH (span, spans) {
        const double x = plot_x(plot, span_time(span, 2));
        html(page,
             "<rect class=span x=%.2f y=%.1f width=%.2f height=20 fill='%s'><title>%s: "
             "%s</title></rect>\n",
             x, plot->top + 3 + ROW * (double)number_of(rows, span_text(span, 0)),
             fmax(1, plot_x(plot, span_time(span, 3)) - x), span_colour(kinds, span_text(span, 1)),
             span_text(span, 1), figure_scaled(span_time(span, 3) - span_time(span, 2), "s").text);
    }
    plot_end(page);
}

static void put_timeline(FILE *page, const json_t *report)
{
    const json_t *spans = member(report, "timeline");
    if (json_array_size(spans) == 0)
        return;
    json_t *rows = json_object();
    json_t *kinds = json_object();
    EACH (device, member(report, "devices"))
        if (number_at(device, "rank") < SHOWN_RANKS)
            number_of(rows, text_at(device, "name"));
    struct plot plot = {70, 4, 800, .x_from = INFINITY};
    EACH (span, spans) {
        number_of(rows, span_text(span, 0));
        number_of(kinds, span_text(span, 1));
        plot.x_from = fmin(plot.x_from, span_time(span, 2));
        plot.x_to = fmax(plot.x_to, span_time(span, 3));
    }
    plot.height = ROW * (double)json_object_size(rows);
    html(page, "<h3>The last tasks and copies</h3>\n");
    put_spans(page, spans, rows, kinds, &plot);
    json_decref(rows);
    json_decref(kinds);
}

void put_run(FILE *page, const json_t *report)
{
    html(page, "<p class=lead>%s under <b>%s</b>: %s, %s</p>\n<p class=note>",
         text_at(report, "app"), text_at(report, "scheduler"),
         figure_scaled(number_at(report, "seconds.compute"), "s").text,
         figure_rate(number_at(report, "rate.value"), text_at(report, "rate.unit")).text);
    const char *key = nullptr;
    json_t *value = nullptr;
    json_object_foreach (member(report, "result"), key, value)
        html(page, "<span class=key>%s = %s</span> ", key, figure_result(value).text);
    html(page, "</p>\n");
    put_verdict(page, report);
    put_devices(page, report);
    put_codelets(page, report);
    put_history(page, report);
    put_timeline(page, report);
}
