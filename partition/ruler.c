#include "partition/ruler.h"

#include <math.h>
#include <stdlib.h>

enum { USUAL_LENGTH = 64 };

struct ruler *ruler_create(const double weights[], int64_t items, int64_t grain)
{
    const int64_t grains = cut_grains(items, grain);
    struct ruler *ruler = calloc(1, sizeof *ruler + (size_t)(grains + 1) * sizeof(int64_t));
    if (!ruler)
        return nullptr;
    *ruler = (struct ruler){items, grain, grains, 1};
    double all = 0;
    for (int64_t item = 0; item < items; item++)
        all += weights[item];
    double before = 0;
    for (int64_t g = 0, item = 0; g < grains; g++) {
        for (const int64_t end = g + 1 < grains ? item + grain : items; item < end; item++)
            before += all > 0 ? weights[item] / all : 0;
        const int64_t length = llround(before * USUAL_LENGTH * (double)grains) - ruler->marks[g];
        ruler->marks[g + 1] = ruler->marks[g] + (length > 0 ? length : 1);
        ruler->longest = length > ruler->longest ? length : ruler->longest;
    }
    return ruler;
}

int64_t ruler_mark(const struct ruler *ruler, int64_t item)
{
    return ruler->marks[item == ruler->items ? ruler->grains : item / ruler->grain];
}

int64_t ruler_item(const struct ruler *ruler, int64_t position)
{
    int64_t low = 0;
    int64_t high = ruler->grains;
    while (high - low > 1) {
        const int64_t middle = (low + high) / 2;
        *(ruler->marks[middle] <= position ? &low : &high) = middle;
    }
    const int64_t nearest =
        position - ruler->marks[low] <= ruler->marks[high] - position ? low : high;
    return nearest == ruler->grains ? ruler->items : nearest * ruler->grain;
}

void ruler_round(const struct ruler *ruler, int64_t item, int count, int64_t lengths[])
{
    int64_t position = ruler_mark(ruler, item);
    int64_t mark = position;
    for (int i = 0; i < count; i++) {
        position += lengths[i];
        lengths[i] = ruler_mark(ruler, ruler_item(ruler, position)) - mark;
        mark += lengths[i];
    }
}

struct range ruler_part(const struct ruler *ruler, struct range items, int part, int parts)
{
    const int64_t end = items.first + items.count;
    const int64_t start = ruler_mark(ruler, items.first);
    const int64_t length = ruler_mark(ruler, end) - start;
    /* The edge of a piece need not be whole grains. */
    const int64_t from = part == 0 ? items.first : ruler_item(ruler, start + length * part / parts);
    const int64_t to =
        part + 1 == parts ? end : ruler_item(ruler, start + length * (part + 1) / parts);
    return range_overlap(items, (struct range){from, to - from});
}
