/* What pairs.h asks of a force. */
#ifndef CODELETS_LJ_PAIRS_MATH_H
#define CODELETS_LJ_PAIRS_MATH_H

#include "codelets/common/pairs.h"
#include "codelets/lj/lj_law.h"
#include "codelets/lj_pairs/lj_pairs.h"

/** A negative step marks nobody. */
struct source {
    struct quad place;
};

struct targets {
    lanes at[3];
    lanes sums[SUMS];
};

struct law {
    struct lj_pairs_args args;
    double per_box[3];
};

static inline struct law pair_law(const yoke_call *call)
{
    const struct lj_pairs_args *args = (const struct lj_pairs_args *)call->args;
    const struct law law = {*args, {1 / args->box[0], 1 / args->box[1], 1 / args->box[2]}};
    return law;
}

HOST_DEVICE bool pair_needs_guard(struct law law, int64_t own, int targets, int sources)
{
    (void)law, (void)own, (void)targets, (void)sources;
    return true;
}

HOST_DEVICE struct source pair_source(struct quad body)
{
    const struct source source = {body};
    return source;
}

HOST_DEVICE struct quad pair_nobody(void)
{
    const struct quad nobody = {{0, 0, 0, -1}};
    return nobody;
}

HOST_DEVICE void pair_seat(struct targets *targets, int lane, struct source body)
{
    (void)lane;
    for (int k = 0; k < 3; k++)
        LANE(targets->at[k], lane) = body.place.at[k];
}

/** Puts the separations in `d`, and their square in `r2`. False if all are beyond the cutoff. */
HOST_DEVICE bool lj_reaches(const struct targets *targets, const struct source *source,
                            struct law law, lanes d[3], lanes *r2)
{
    for (int k = 0; k < 3; k++) {
        d[k] = source->place.at[k] - targets->at[k];
        d[k] -= law.args.box[k] * (d[k] * law.per_box[k] + ROUNDER - ROUNDER);
    }
    *r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
    return lanes_any_under(*r2, law.args.force.cutoff2) && !(source->place.at[3] < 0);
}

HOST_DEVICE lanes lj_push_within(lanes force[3], const lanes d[3], lanes r2, struct law law)
{
    const lanes zero = lanes_all(0);
    const lanes inverse = lanes_if_under(r2, law.args.force.cutoff2, lanes_inverse(r2), zero);
    return lj_push(force, d, lanes_if_zero(r2, zero, inverse), law.args.force.bend);
}

HOST_DEVICE void pair_meet(struct targets *targets, const struct source *source, struct law law,
                           lanes reaction[3])
{
    lanes d[3];
    lanes r2;
    if (!lj_reaches(targets, source, law, d, &r2))
        return;
    const lanes back[3] = {-d[0], -d[1], -d[2]};
    lj_push_within(targets->sums, d, r2, law);
    lj_push_within(reaction, back, r2, law);
}

HOST_DEVICE void pair_pull(struct targets *targets, const struct source *source, struct law law,
                           enum pulling pulling)
{
    lanes d[3];
    lanes r2;
    if (!lj_reaches(targets, source, law, d, &r2))
        return;
    const lanes r6 = lj_push_within(targets->sums, d, r2, law);
    if (pulling != FORCE_ONLY) {
        targets->sums[POTENTIAL] += r6 * (r6 - law.args.mix);
        targets->sums[COINCIDENT] += lanes_if_zero(r2, lanes_all(1), lanes_all(0));
    }
}

HOST_DEVICE void pair_collect(struct quad *push, const fast sums[SUMS], const struct quad *body,
                              bool met, struct law law, bool potential)
{
    (void)body, (void)law;
    for (int k = 0; k < 3; k++)
        push->at[k] += sums[k];
    if (potential)
        push->at[POTENTIAL] += sums[COINCIDENT] > met ? INFINITY : sums[POTENTIAL];
}

HOST_DEVICE void move_atom(const struct lj_mover *mover, struct quad *place,
                           struct atom_motion *motion, struct quad push)
{
    if (motion->travel < INFINITY)
        lj_move(mover, (int64_t)place->at[3], push.at, place->at, motion, false);
    place->at[3] += motion->travel < INFINITY;
}

#endif
