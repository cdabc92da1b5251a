#include "partition/stretches.h"

#include <stdlib.h>

void stretches_add(struct stretches *list, struct range range)
{
    if (range.count == 0)
        return;
    if (list->count == list->room) {
        struct range *larger = reallocarray(list->at, 2 * (size_t)list->room + 16, sizeof range);
        list->failed |= !larger;
        if (!larger)
            return;
        list->at = larger;
        list->room = 2 * list->room + 16;
    }
    list->at[list->count++] = range;
}

static int by_start(const void *a, const void *b)
{
    const int64_t gap = ((const struct range *)a)->first - ((const struct range *)b)->first;
    return (gap > 0) - (gap < 0);
}

void stretches_join(struct stretches *list)
{
    if (list->count == 0)
        return;
    qsort(list->at, (size_t)list->count, sizeof *list->at, by_start);
    struct range *last = list->at;
    for (const struct range *next = last + 1; next < list->at + list->count; next++) {
        if (next->first > last->first + last->count)
            *++last = *next;
        else if (next->first + next->count > last->first + last->count)
            last->count = next->first + next->count - last->first;
    }
    list->count = last + 1 - list->at;
}

int64_t stretches_find(const struct stretches *list, int64_t number)
{
    int64_t low = 0;
    int64_t high = list->count;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (list->at[middle].first + list->at[middle].count > number)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}
