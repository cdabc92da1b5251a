#include "apps/common/figures.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct figure figure_scaled(double value, const char *unit)
{
    static const char *const PREFIXES[] = {"n", "µ", "m", "", "k", "M", "G", "T", "P"};
    enum { NONE = 3, LAST = 8 };
    const bool time = strcmp(unit, "s") == 0;
    int prefix = NONE;
    for (; !time && value >= 999.5 && prefix < LAST; prefix++)
        value /= 1000;
    for (; time && value > 0 && value < 0.9995 && prefix > 0; prefix--)
        value *= 1000;
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%.*g %s%s", value >= 999.5 ? 5 : 3, value,
             PREFIXES[prefix], unit);
    return figure;
}

static struct figure figure_list(const json_t *list)
{
    enum { LONGEST_ENTRY = 20 };
    struct figure figure = {""};
    char *next = figure.text;
    size_t i = 0;
    for (; i < json_array_size(list) && figure.text + sizeof figure.text - next > LONGEST_ENTRY;
         i++) {
        const json_t *value = json_array_get(list, i);
        next = stpcpy(next, i ? " " : "");
        next += json_is_number(value) ? sprintf(next, "%.6g", json_number_value(value))
                                      : sprintf(next, "-");
    }
    stpcpy(next, i < json_array_size(list) ? " ..." : "");
    return figure;
}

struct figure figure_result(const json_t *value)
{
    struct figure figure;
    if (json_is_boolean(value))
        snprintf(figure.text, sizeof figure.text, "%s", json_is_true(value) ? "true" : "false");
    else if (json_is_array(value))
        figure = figure_list(value);
    else
        snprintf(figure.text, sizeof figure.text, "%.12g", json_number_value(value));
    return figure;
}

struct figure figure_percent(double part)
{
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%.1f%%", 100 * part);
    return figure;
}

struct figure figure_rate(double value, const char *unit)
{
    struct figure figure = figure_scaled(value, "");
    if (strcmp(unit, "Mop/s") == 0) /* It has its prefix. */
        snprintf(figure.text, sizeof figure.text, "%.0f", value);
    const size_t used = strlen(figure.text);
    snprintf(figure.text + used, sizeof figure.text - used, "%s%s",
             figure.text[used - 1] == ' ' ? "" : " ", unit);
    return figure;
}

void listing_add(struct listing *listing, const char *joint, const char *word)
{
    const size_t used = strlen(listing->text);
    snprintf(listing->text + used, sizeof listing->text - used, "%s%s", used ? joint : "", word);
}

struct listing listing_of_choices(const char *const words[])
{
    struct listing listing = {};
    for (; *words; words++)
        listing_add(&listing, words[1] ? ", " : " or ", *words);
    return listing;
}

double ratio(double a, double b)
{
    return b != 0 && isfinite(a / b) ? a / b : 0;
}

int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}
