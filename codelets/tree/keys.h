/* The bodies' places on the curve.
 *
 * The frame comes from quantiles of a sample, so that far outliers take no bits from the rest. No
 * product here is added to anything, so no device can round one differently. */
#ifndef CODELETS_TREE_KEYS_H
#define CODELETS_TREE_KEYS_H

#include "codelets/tree/growth.h"

#include <string.h>

/* The even part of the frame, in radii that hold nine tenths of the bodies. A power of two would
 * put the scout that gave the radius on a border between cells. */
constexpr double FRAME_RADII = 61;

HOST_DEVICE int scout_count(const struct growth *growth)
{
    return growth->sorting.count < SCOUTS ? growth->sorting.count : SCOUTS;
}

HOST_DEVICE double scout_at(const struct growth *growth, int scout, int axis)
{
    const double at =
        growth->positions[tree_sampled(scout, scout_count(growth), growth->sorting.count)].at[axis];
    return at == at ? at : 0;
}

HOST_DEVICE double scout_distance(const struct growth *growth, int scout, const double centre[3])
{
    double distance = 0;
    for (int k = 0; k < 3; k++)
        distance = fmax(distance, fabs(scout_at(growth, scout, k) - centre[k]));
    return distance;
}

/** Set `*out` to a scout's value, if so many tenths of all come before it. */
HOST_DEVICE void offer_quantile(const double values[], int count, int scout, int tenths,
                                double *out)
{
    int before = 0;
    for (int other = 0; other < count; other++)
        before +=
            (values[other] < values[scout]) | ((values[other] == values[scout]) & (other < scout));
    if (before == (count - 1) * tenths / 10)
        *out = values[scout];
}

/** If nearly all the scouts coincide, they tell nothing of the others' spread. */
HOST_DEVICE double frame_scale(double radius)
{
    return 1 / (radius > 0x1p-200 ? FRAME_RADII * radius : (double)GRAVITY_EXTENT);
}

/* Half of the values are for the even part. Beyond it, 64 doublings of distance share the rest. */
HOST_DEVICE uint32_t key_coordinate(double offset)
{
    const double size = fabs(offset);
    uint32_t steps = INT32_MAX;
    if (size < 1) {
        steps = (uint32_t)(size * 0x1p30);
    } else if (size < 0x1p64) {
        uint64_t bits = 0;
        memcpy(&bits, &size, sizeof bits);
        steps = (UINT32_C(1) << 30) + (uint32_t)((bits - (UINT64_C(1023) << 52)) >> 28);
    }
    return offset < 0 ? INT32_MAX - steps : (UINT32_C(1) << 31) + steps;
}

/* Two zeros go before each of 16 bits. */
HOST_DEVICE uint64_t thin_out(uint64_t bits)
{
    bits = (bits | bits << 16) & UINT64_C(0x0000ff0000ff);
    bits = (bits | bits << 8) & UINT64_C(0x00f00f00f00f);
    bits = (bits | bits << 4) & UINT64_C(0x0c30c30c30c3);
    return (bits | bits << 2) & UINT64_C(0x249249249249);
}

HOST_DEVICE void make_key(const struct growth *growth, int32_t body)
{
    const struct frame frame = *growth->frame;
    const struct quad position = growth->positions[body];
    uint64_t coarse = 0;
    uint64_t fine = 0;
    for (int k = 0; k < 3; k++) {
        const uint32_t at = key_coordinate((position.at[k] - frame.centre[k]) * frame.scale);
        coarse |= thin_out(at >> 16) << k;
        fine |= thin_out(at & 0xffff) << k;
    }
    const struct key key = {coarse << 16 | fine >> 32, fine << 32 | (uint32_t)body};
    growth->sorting.keys[body] = key;
}

/** Fill place `i` of the sorted arrays, padding included, and clear what climbing needs. */
HOST_DEVICE void put_in_order(const struct growth *growth, int32_t i)
{
    const int32_t count = growth->sorting.count;
    const struct key *keys = growth->sorting.keys;
    const struct quad none = {};
    growth->sorted_positions[i] = i < count ? growth->positions[(uint32_t)keys[i].low] : none;
    growth->sorted_velocities[i] = i < count ? growth->velocities[(uint32_t)keys[i].low] : none;
    if (i < growth->samples)
        growth->sample[i] =
            growth->positions[(uint32_t)keys[tree_sampled(i, growth->samples, count)].low];
    if (i < growth->most_leaves)
        growth->waiting[i] = -1;
    if (i < growth->padded / TREE_ITEM)
        growth->groups[i] = i == 0;
}

#endif
