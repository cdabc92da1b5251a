/* Cutting items of unequal weight.
 *
 * Each grain is given a length in proportion to its weight, and the balancers divide those lengths
 * as they would grains. A cut must then be moved to the nearest marks, which lie between grains. */
#ifndef YOKE_RULER_H
#define YOKE_RULER_H

#include "partition/split.h"

struct ruler {
    int64_t items, grain, grains;
    int64_t longest; /**< grain */
    int64_t marks[]; /**< `grains + 1`, rising from 0 */
};

/** nullptr if out of memory. Free it with free(). */
struct ruler *ruler_create(const double weights[], int64_t items, int64_t grain);

/** The mark before an item that begins a grain; or the last mark, for `items`. */
int64_t ruler_mark(const struct ruler *ruler, int64_t item);

/** The item after the mark that is nearest to a position. */
int64_t ruler_item(const struct ruler *ruler, int64_t position);

/** Round lengths, which are laid end to end from an item, to whole grains. */
void ruler_round(const struct ruler *ruler, int64_t item, int count, int64_t lengths[]);

/** Part number `part` of some items, divided into `parts` of about equal weight. */
struct range ruler_part(const struct ruler *ruler, struct range items, int part, int parts);

#endif
