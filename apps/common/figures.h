/* Numbers and lists as people read them. The text lives until the end of the expression that asks
 * for it. */
#ifndef APPS_FIGURES_H
#define APPS_FIGURES_H

#include <jansson.h>

struct figure {
    char text[128];
};

/** Three digits and a prefix, such as "4.72 MB" or "13 µs". */
struct figure figure_scaled(double value, const char *unit);

/** A number of a report's result, or true or false. */
struct figure figure_result(const json_t *value);

/** A part of 1, such as "2.5%". */
struct figure figure_percent(double part);

/** A rate, such as "4.72 G updates/s". */
struct figure figure_rate(double value, const char *unit);

struct listing {
    char text[512];
};

/** Add a word, with `joint` before it unless it is the first. */
void listing_add(struct listing *listing, const char *joint, const char *word);

/** "a, b or c", of words that end with nullptr. */
struct listing listing_of_choices(const char *const words[]);

/** `a / b`, or 0 where that is not finite. */
double ratio(double a, double b);

/** The order of two doubles, for qsort. */
int ascending(const void *left, const void *right);

#endif
