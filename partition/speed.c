#include "partition/speed.h"

#include <math.h>

enum {
    MOST_KNOTS = 4,
    /* A neighbouring point taken during a disturbance would otherwise be a cliff for good. */
    NEIGHBOUR_LIFETIME = 256
};

/* Sizes closer than this ratio differ by less than timing noise, so they share a series. */
static const double NEAR = 1.2;

struct speed speed_guess(double items, double seconds)
{
    return (struct speed){.items = items, .seconds = {.value = seconds}};
}

/* Strictly rising points, from the time of an empty piece. Returns their number. */
static int knots(const struct speed *speed, struct speed_point out[MOST_KNOTS])
{
    const double here = speed->seconds.value;
    int count = 1;
    if (speed->below.items > 0)
        out[count++] =
            (struct speed_point){speed->below.items, fmin(speed->below.seconds, here * 0.999)};
    out[count++] = (struct speed_point){speed->items, here};
    if (speed->above.items > 0)
        out[count++] =
            (struct speed_point){speed->above.items, fmax(speed->above.seconds, here * 1.001)};

    out[0] = (struct speed_point){0, 0};
    if (count > 2) {
        const double slope = (out[2].seconds - out[1].seconds) / (out[2].items - out[1].items);
        out[0].seconds = fmax(0, out[1].seconds - slope * out[1].items);
    }
    return count;
}

static double between(double at, double from, double to, double from_value, double to_value)
{
    return from_value + (to_value - from_value) * (at - from) / (to - from);
}

double speed_seconds(const struct speed *speed, double items)
{
    if (items <= 0)
        return 0;
    struct speed_point at[MOST_KNOTS];
    const int count = knots(speed, at);
    for (int i = 1; i < count; i++)
        if (items <= at[i].items)
            return between(items, at[i - 1].items, at[i].items, at[i - 1].seconds, at[i].seconds);
    /* Past what was measured, assume no further economy of scale. */
    return at[count - 1].seconds * items / at[count - 1].items;
}

double speed_items(const struct speed *speed, double seconds)
{
    struct speed_point at[MOST_KNOTS];
    const int count = knots(speed, at);
    if (seconds <= at[0].seconds)
        return 0;
    for (int i = 1; i < count; i++)
        if (seconds <= at[i].seconds)
            return between(seconds, at[i - 1].seconds, at[i].seconds, at[i - 1].items, at[i].items);
    return at[count - 1].items * seconds / at[count - 1].seconds;
}

static void change_size(struct speed *speed, double items)
{
    const struct speed_point left = {speed->items, speed->seconds.value};
    const bool measured = speed->seconds.count > 0;
    if (measured && items < left.items * NEAR && items > left.items / NEAR) {
        series_scale(&speed->seconds, speed_seconds(speed, items) / left.seconds);
        speed->seconds.weight = fmin(speed->seconds.weight, 4);
    } else {
        speed->seconds = (struct series){.noise = speed->seconds.noise};
        if (measured)
            *(items > left.items ? &speed->below : &speed->above) = left;
        speed->age = 0;
    }
    speed->items = items;
    if (speed->below.items >= items)
        speed->below.items = 0;
    if (speed->above.items <= items)
        speed->above.items = 0;
}

static void scale_neighbours(struct speed *speed, double factor)
{
    speed->below.seconds *= factor;
    speed->above.seconds *= factor;
}

double speed_observe(struct speed *speed, double items, double seconds)
{
    if (items != speed->items)
        change_size(speed, items);
    if (++speed->age > NEIGHBOUR_LIFETIME)
        speed->below.items = speed->above.items = 0;
    const double drift = series_add(&speed->seconds, seconds);
    scale_neighbours(speed, drift);
    return drift;
}

void speed_scale(struct speed *speed, double factor)
{
    series_scale(&speed->seconds, factor);
    scale_neighbours(speed, factor);
}
