#include "partition/split.h"

#include <math.h>

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t items_by(double deadline, const struct speed *speed, int64_t limit)
{
    return (int64_t)fmin(speed_items(speed, deadline), (double)limit);
}

static bool enough_by(double deadline, int64_t total, int devices, const struct speed speeds[],
                      const int64_t capacity[])
{
    for (int d = 0; d < devices && total > 0; d++)
        total -= items_by(deadline, &speeds[d], least(capacity[d], total));
    return total == 0;
}

bool split(int64_t total, int devices, const struct speed speeds[], const int64_t capacity[],
           int64_t out[])
{
    double early = 0;
    double late = 0;
    for (int d = 0; d < devices; d++)
        late = fmax(late, 2 * speed_seconds(&speeds[d], (double)least(capacity[d], total)));
    if (!enough_by(late, total, devices, speeds, capacity))
        return false;

    while (late - early > late * 1e-9) {
        const double middle = (early + late) / 2;
        *(enough_by(middle, total, devices, speeds, capacity) ? &late : &early) = middle;
    }

    /* What is left after the early deadline goes to devices that can do it by the late one. */
    int64_t left = total;
    for (int d = 0; d < devices; d++) {
        out[d] = items_by(early, &speeds[d], least(capacity[d], total));
        left -= out[d];
    }
    for (int d = devices - 1; d >= 0; d--) {
        const int64_t more = items_by(late, &speeds[d], least(capacity[d], out[d] + left)) - out[d];
        out[d] += more;
        left -= more;
    }
    return true;
}

bool split_by_rates(int64_t total, int devices, const double rates[], const int64_t capacity[],
                    struct speed speeds[], int64_t out[])
{
    for (int d = 0; d < devices; d++)
        speeds[d] = speed_guess(fmax(rates[d], 1e-15), 1);
    return split(total, devices, speeds, capacity, out);
}

int64_t cut_grains(int64_t items, int64_t grain)
{
    return items < grain ? 1 : items / grain;
}

void cut_ranges(int64_t items, int64_t grain, int devices, const int64_t grains[],
                struct range out[])
{
    const int64_t all = cut_grains(items, grain);
    int64_t laid = 0;
    int64_t first = 0;
    for (int d = 0; d < devices; d++) {
        laid += grains[d];
        const int64_t end = laid == all ? items : laid * grain;
        out[d] = (struct range){first, end - first};
        first = end;
    }
}

int cut_largest(int devices, const int64_t items[])
{
    int largest = 0;
    for (int d = 1; d < devices; d++)
        if (items[d] > items[largest])
            largest = d;
    return largest;
}

int64_t cut_distance(int devices, const int64_t from[], const int64_t to[])
{
    struct range before = {};
    struct range after = {};
    int64_t moved = 0;
    for (int d = 0; d < devices; d++) {
        before = (struct range){before.first + before.count, from[d]};
        after = (struct range){after.first + after.count, to[d]};
        moved += after.count - range_overlap(before, after).count;
    }
    return moved;
}

struct range range_overlap(struct range a, struct range b)
{
    const int64_t first = a.first > b.first ? a.first : b.first;
    const int64_t end = least(a.first + a.count, b.first + b.count);
    return (struct range){first, end > first ? end - first : 0};
}

struct range range_elements(const int64_t starts[], struct range items)
{
    if (!starts)
        return items;
    return (struct range){starts[items.first],
                          starts[items.first + items.count] - starts[items.first]};
}
