/* Sources are taken in short runs. Within a run the sums are in `fast`, and between runs in `real`,
 * which keeps the rounding of long sums small. */
#ifndef CODELETS_GRAVITY_MATH_H
#define CODELETS_GRAVITY_MATH_H

#include "codelets/common/pairs.h"
#include "codelets/gravity/gravity.h"

#include <string.h>

/* Mixed precision holds a coordinate as the sum of two floats, so that separations keep their
 * digits far from the origin. */
enum { PARTS = sizeof(real) > sizeof(fast) ? 2 : 1 };

/** A body made ready for the inner loop. `at[0][3]` is its mass. */
struct source {
    alignas(16) fast at[PARTS][4];
};

/** Bodies being pulled, one in each lane. */
struct targets {
    lanes at[PARTS][3], mass;
    lanes sums[SUMS];
};

struct law {
    double softening;
    fast softening2;
};

/** The floor keeps 1 / r^3 finite at r = 0, where it is multiplied by a separation of 0. */
static inline struct law pair_law(const yoke_call *call)
{
    const double softening = ((const struct gravity_args *)call->args)->softening;
    const double floor = sizeof(fast) == sizeof(double) ? 0x1p-600 : 0x1p-80;
    const struct law law = {softening, (fast)fmax(softening * softening, floor)};
    return law;
}

/** A body's own term may dwarf the rest, and without softening so may that of one coincident with
 *  it. `own` is where the first of `targets` lies, counted from the first of a run's `sources`. */
HOST_DEVICE bool pair_needs_guard(struct law law, int64_t own, int targets, int sources)
{
    return law.softening < 0x1p-30 || (own < sources && own + targets > 0);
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

HOST_DEVICE struct source pair_source(struct quad body)
{
    struct source source;
    for (int k = 0; k < 4; k++) {
        const real leading = PARTS > 1 && k < 3 ? (real)leading_bits(body.at[k]) : body.at[k];
        source.at[PARTS - 1][k] = (fast)(body.at[k] - leading);
        source.at[0][k] = (fast)leading;
    }
    return source;
}

HOST_DEVICE struct quad pair_nobody(void)
{
    const struct quad massless = {};
    return massless;
}

HOST_DEVICE void pair_seat(struct targets *targets, int lane, struct source body)
{
    (void)lane;
    for (int part = 0; part < PARTS; part++)
        for (int k = 0; k < 3; k++)
            LANE(targets->at[part][k], lane) = body.at[part][k];
    LANE(targets->mass, lane) = body.at[0][3];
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

/** Puts the separations in `d`, and returns their softened square. */
HOST_DEVICE lanes gravity_separate(const struct targets *targets, const struct source *source,
                                   struct law law, lanes d[3])
{
    for (int k = 0; k < 3; k++) {
        d[k] = source->at[0][k] - targets->at[0][k];
        for (int part = 1; part < PARTS; part++)
            d[k] += source->at[part][k] - targets->at[part][k];
    }
    return law.softening2 + d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
}

/** Add one source's pull to the targets' sums. */
HOST_DEVICE void pair_pull(struct targets *targets, const struct source *source, struct law law,
                           enum pulling pulling)
{
    lanes d[3];
    const lanes r2 = gravity_separate(targets, source, law, d);
    const fast mass = source->at[0][3];
    const lanes strength = gravity_strength(r2, mass);
    for (int k = 0; k < 3; k++)
        targets->sums[k] += strength * d[k];
    if (pulling == PLAIN_POTENTIAL)
        targets->sums[POTENTIAL] -= strength * r2;
    if (pulling == GUARDED_POTENTIAL) {
        const lanes zero = {};
        const lanes distance2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
        targets->sums[POTENTIAL] -= lanes_if_zero(distance2, zero, strength * r2);
        targets->sums[COINCIDENT] += lanes_if_zero(distance2, zero + mass, zero);
    }
}

/** Likewise for the force alone, and add the targets' pull on the source to `reaction`. */
HOST_DEVICE void pair_meet(struct targets *targets, const struct source *source, struct law law,
                           lanes reaction[3])
{
    lanes d[3];
    const lanes strength = gravity_strength(gravity_separate(targets, source, law, d), 1);
    const lanes forth = strength * source->at[0][3];
    const lanes back = strength * targets->mass;
    for (int k = 0; k < 3; k++) {
        targets->sums[k] += forth * d[k];
        reaction[k] -= back * d[k];
    }
}

/** Add one target's sums over a run to its pull. `met` says whether it was itself in the run. */
HOST_DEVICE void pair_collect(struct quad *pull, const fast sums[SUMS], const struct quad *body,
                              bool met, struct law law, bool potential)
{
    const double softening = law.softening;
    const fast own_mass = potential && met ? (fast)body->at[3] : 0;
    for (int k = 0; k < 3; k++)
        pull->at[k] += sums[k];
    if (potential)
        pull->at[POTENTIAL] += sums[POTENTIAL];
    if (potential && softening > 0 && sums[COINCIDENT] != own_mass)
        pull->at[POTENTIAL] -= (real)((sums[COINCIDENT] - own_mass) / softening);
}

#endif
