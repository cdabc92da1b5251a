#include "apps/page/html.h"

#include "apps/common/output.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

enum { AXIS_HEIGHT = 44, LETTER_WIDTH = 8 };

static void put_text(FILE *page, const char *text)
{
    output_escaped(page, text, strlen(text), "<>&\"'");
}

void html(FILE *page, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    for (; *format; format++) {
        if (*format != '%') {
            fputc(*format, page);
            continue;
        }
        const int digits = format[1] == '.' ? (int)strtol(format + 2, nullptr, 10) : 6;
        format += 1 + strspn(format + 1, ".0123456789z");
        if (*format == 's')
            put_text(page, va_arg(args, const char *));
        else if (*format == 'u')
            fprintf(page, "%zu", va_arg(args, size_t));
        else if (*format == 'f' || *format == 'g')
            fprintf(page, *format == 'f' ? "%.*f" : "%.*g", digits, va_arg(args, double));
        else
            fputc('%', page);
    }
    va_end(args);
}

const char *device_colour(const char *name)
{
    static const char *const COLOURS[][4] = {{"#2f6fb7", "#7db4e6", "#1d4477", "#52b3c4"},
                                             {"#e0812a", "#f2bb5c", "#b1501c", "#d9a08a"}};
    return COLOURS[name[0] == 'g'][strtoul(name + strcspn(name, "0123456789"), nullptr, 10) % 4];
}

const char *series_colour(size_t index)
{
    static const char *const COLOURS[] = {"#3a9b7a", "#8a6bbf", "#c9a227",
                                          "#4b8fc9", "#c76a9b", "#7a9a3a"};
    return COLOURS[index % (sizeof COLOURS / sizeof *COLOURS)];
}

void put_key(FILE *page, const char *colour, const char *name)
{
    html(page, "<span class=key><i style='background:%s'></i>%s</span> ", colour, name);
}

void put_device_keys(FILE *page, json_t *devices)
{
    const char *name = nullptr;
    json_t *unused = nullptr;
    int count = 0;
    html(page, "<p>");
    json_object_foreach (devices, name, unused)
        if (count++ < MOST_KEYS)
            put_key(page, device_colour(name), name);
    html(page, "</p>\n");
}

void plot_begin(FILE *page, const struct plot *plot, const char *description)
{
    html(page, "<svg viewBox='0 0 %g %g' role=img aria-label='%s'>\n", (double)CHART_WIDTH,
         plot->top + plot->height + AXIS_HEIGHT, description);
}

void plot_end(FILE *page)
{
    html(page, "</svg>\n");
}

static double within(double part)
{
    return fmax(0, fmin(1, part));
}

double plot_x(const struct plot *plot, double value)
{
    return plot->left +
           plot->width * within(ratio(value - plot->x_from, plot->x_to - plot->x_from));
}

double plot_y(const struct plot *plot, double value)
{
    return plot->top + plot->height * (1 - within(ratio(value, plot->y_to)));
}

/* 1, 2 or 5 times a power of ten, which gives a range 4 to 10 ticks; or 0 if none does. */
static double tick_step(double range)
{
    const double power = pow(10, floor(log10(range)));
    const double step = power * (range / power < 2 ? 0.2 : range / power < 5 ? 0.5 : 1);
    return isnormal(step) && step > 0 ? step : 0;
}

static struct figure tick_text(double value, const char *unit)
{
    struct figure figure = figure_scaled(value, unit);
    if (value == 0 || strcmp(unit, "%") == 0)
        snprintf(figure.text, sizeof figure.text, value == 0 ? "%.3g" : "%.3g%%", 100 * value);
    return figure;
}

void plot_x_axis(FILE *page, const struct plot *plot, const char *unit, const char *title)
{
    const double range = plot->x_to - plot->x_from;
    const double step = tick_step(range);
    const double bottom = plot->top + plot->height;
    for (int tick = 0; step > 0 && tick <= range / step * (1 + 1e-9); tick++) {
        const double x = plot_x(plot, plot->x_from + tick * step);
        html(page,
             "<path class=grid d='M%.1f %.1fV%.1f'/><text class=mid x=%.1f y=%.1f>%s</text>\n", x,
             plot->top, bottom + 4, x, bottom + 18, tick_text(tick * step, unit).text);
    }
    html(page, "<text class=mid x=%.1f y=%.1f>%s</text>\n", plot->left + plot->width / 2,
         bottom + 37, title);
}

void plot_y_axis(FILE *page, const struct plot *plot, const char *unit)
{
    const double step = unit[0] == '%' ? 0.25 : 2 * tick_step(plot->y_to);
    for (int tick = 0; step > 0 && tick <= plot->y_to / step * (1 + 1e-9); tick++) {
        const double y = plot_y(plot, tick * step);
        html(page, "<path class=grid d='M%.1f %.1fh%.1f'/>", plot->left - 4, y, plot->width + 4);
        plot_label(page, plot, y, tick_text(tick * step, unit).text);
    }
}

void plot_stack(FILE *page, const struct plot *plot, double middle, json_t *parts, double whole,
                double length, const char *note)
{
    const char *name = nullptr;
    json_t *part = nullptr;
    double before = 0;
    json_object_foreach (parts, name, part) {
        const double share = ratio(json_number_value(part), whole);
        const double x = plot_x(plot, before);
        before += length * share;
        html(page,
             "<rect x=%.1f y=%.1f width=%.1f height=20 fill='%s'><title>%s: %s%s</title></rect>\n",
             x, middle - 10, fmax(0, plot_x(plot, before) - x), device_colour(name), name,
             figure_percent(share).text, note);
    }
}

void plot_label(FILE *page, const struct plot *plot, double y, const char *name)
{
    char shown[64];
    int length = (int)strnlen(name, (size_t)(plot->left / LETTER_WIDTH) - 2);
    while (length > 0 && (name[length] & 0xc0) == 0x80) /* Cut between characters. */
        length--;
    snprintf(shown, sizeof shown, "%.*s%s", length, name, name[length] ? "…" : "");
    html(page, "<text class=end x=%.1f y=%.1f>%s<title>%s</title></text>\n", plot->left - 8, y + 4,
         shown, name);
}
