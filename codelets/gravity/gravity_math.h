/* Sources are taken in short runs. Within a run the sums are in `fast`, and between runs in `real`,
 * which keeps the rounding of long sums small. */
#ifndef CODELETS_GRAVITY_MATH_H
#define CODELETS_GRAVITY_MATH_H

#include "codelets/common/lanes.h"
#include "codelets/common/quad.h"
#include "codelets/gravity/gravity.h"

#include <string.h>

/* Mixed precision holds a coordinate as the sum of two floats, so that separations keep their
 * digits far from the origin. */
enum { PARTS = sizeof(real) > sizeof(fast) ? 2 : 1 };

enum { POTENTIAL = 3, COINCIDENT_MASS, SUMS };

/** What a run computes. With GUARDED_POTENTIAL, sources at a distance of 0 are set apart. */
enum pulling { FORCE_ONLY, PLAIN_POTENTIAL, GUARDED_POTENTIAL };

/** A body made ready for the inner loop. `at[0][3]` is its mass. */
struct source {
    alignas(16) fast at[PARTS][4];
};

/** Bodies being pulled, one in each lane. */
struct targets {
    lanes at[PARTS][3];
    lanes sums[SUMS];
};

/** The floor keeps 1 / r^3 finite at r = 0, where it is multiplied by a separation of 0. */
static inline fast gravity_softening_squared(double softening)
{
    return (fast)fmax(softening * softening, sizeof(fast) == sizeof(double) ? 0x1p-600 : 0x1p-80);
}

/** A body's own term may dwarf the rest, and without softening so may that of one coincident with
 *  it. `own` is where the first of `targets` lies, counted from the first of a run's `sources`. */
HOST_DEVICE bool gravity_needs_guard(double softening, int64_t own, int targets, int sources)
{
    return softening < 0x1p-30 || (own < sources && own + targets > 0);
}

/* The 24 bits that a float holds. GCC 12 can vectorise a cast to float and back into nothing. */
HOST_DEVICE double leading_bits(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    bits &= ~UINT64_C(0) << 29;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

HOST_DEVICE struct source gravity_source(struct quad body)
{
    struct source source;
    for (int k = 0; k < 4; k++) {
        const real leading = PARTS > 1 && k < 3 ? (real)leading_bits(body.at[k]) : body.at[k];
        source.at[PARTS - 1][k] = (fast)(body.at[k] - leading);
        source.at[0][k] = (fast)leading;
    }
    return source;
}

/* mass / r^3. With y near 1 / r and e = 1 - r^2 y^2, that is mass y^3 (1 - e)^(-3/2), and as many
 * terms of the binomial series are taken as y's missing bits call for. */
HOST_DEVICE lanes gravity_strength(lanes r2, fast mass)
{
    const int wanted_bits = sizeof(fast) == sizeof(double) ? 52 : 22;
    const int terms = (wanted_bits + RSQRT_BITS - 1) / RSQRT_BITS;
    const lanes y = lanes_rsqrt(r2);
    const lanes y2 = y * y;
    const lanes strength = mass * y * y2;
    if (terms == 1)
        return strength;
    const lanes e = 1 - r2 * y2;
    if (terms == 2)
        return strength * (1 + e * (fast)1.5);
    if (terms == 3)
        return strength * (1 + e * ((fast)1.5 + e * (fast)1.875));
    return strength * (1 + e * ((fast)1.5 + e * ((fast)1.875 + e * (fast)2.1875)));
}

HOST_DEVICE void gravity_pull(struct targets *targets, const struct source *source, fast softening2,
                              enum pulling pulling)
{
    lanes d[3];
    for (int k = 0; k < 3; k++) {
        d[k] = source->at[0][k] - targets->at[0][k];
        for (int part = 1; part < PARTS; part++)
            d[k] += source->at[part][k] - targets->at[part][k];
    }
    const fast mass = source->at[0][3];
    const lanes r2 = softening2 + d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
    const lanes strength = gravity_strength(r2, mass);
    for (int k = 0; k < 3; k++)
        targets->sums[k] += strength * d[k];
    if (pulling == PLAIN_POTENTIAL)
        targets->sums[POTENTIAL] -= strength * r2;
    if (pulling == GUARDED_POTENTIAL) {
        const lanes zero = {0};
        const lanes distance2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
        targets->sums[POTENTIAL] -= lanes_if_zero(distance2, zero, strength * r2);
        targets->sums[COINCIDENT_MASS] += lanes_if_zero(distance2, zero + mass, zero);
    }
}

/** Add one target's sums over a run to its pull. `own_mass` is 0 unless it was in the run. */
HOST_DEVICE void gravity_collect(struct quad *pull, const fast sums[SUMS], fast own_mass,
                                 double softening, bool potential)
{
    for (int k = 0; k < 3; k++)
        pull->at[k] += sums[k];
    if (potential)
        pull->at[POTENTIAL] += sums[POTENTIAL];
    if (potential && softening > 0 && sums[COINCIDENT_MASS] != own_mass)
        pull->at[POTENTIAL] -= (real)((sums[COINCIDENT_MASS] - own_mass) / softening);
}

#endif
