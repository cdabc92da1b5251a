/* Writing the page's text and the parts that its charts share. */
#ifndef PAGE_HTML_H
#define PAGE_HTML_H

#include "apps/common/figures.h"
#include "apps/common/members.h"

#include <stdio.h>

/** Like fprintf, but every %s is written as text, whatever it holds. It knows %s, %zu, %f and %g.
 */
[[gnu::format(printf, 2, 3)]] void html(FILE *page, const char *format, ...);

/** By its name: blues for teams, warm ones for GPUs. */
const char *device_colour(const char *name);

/** A colour that depends only on a number. */
const char *series_colour(size_t index);

/** One entry of a chart's key. */
void put_key(FILE *page, const char *colour, const char *name);

/** The key of the devices that are an object's keys. */
void put_device_keys(FILE *page, json_t *devices);

/** A chart's plotting area, in the picture's units, and the values at its right and top edges. */
struct plot {
    double left, top, width, height;
    double x_from, x_to, y_to;
};

enum { CHART_WIDTH = 900, MOST_KEYS = 16 };

/** Open an SVG picture that ends below the plot's axis. Close it with plot_end(). */
void plot_begin(FILE *page, const struct plot *plot, const char *description);
void plot_end(FILE *page);

/** Where a value lies; values outside the plot lie on its edge. */
double plot_x(const struct plot *plot, double value);
double plot_y(const struct plot *plot, double value);

/** Draw ticks and grid lines. `unit` is "%" for parts of 1. */
void plot_x_axis(FILE *page, const struct plot *plot, const char *unit, const char *title);
void plot_y_axis(FILE *page, const struct plot *plot, const char *unit);

/** A bar that reaches the value `length`, divided among devices by their `parts` of `whole`. Each
 *  one's tooltip has its share, and then `note`. */
void plot_stack(FILE *page, const struct plot *plot, double middle, json_t *parts, double whole,
                double length, const char *note);

/** A row's name, left of the plot, and cut short if it must be. */
void plot_label(FILE *page, const struct plot *plot, double y, const char *name);

#endif
