#ifndef CODELETS_LJ_MATH_H
#define CODELETS_LJ_MATH_H

#include "codelets/lj/lj_law.h"
#include "codelets/neighbours/window.h"

/** Where place 0 of a window is, on every axis. */
#define FAR_AWAY 1e100

struct pushes {
    lanes force[3], r6, r12;
};

HOST_DEVICE void add_pair(struct pushes *pushes, const lanes d[3], struct lj_force force,
                          bool measuring)
{
    const lanes r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
    const lanes inverse = lanes_if_under(r2, force.cutoff2, lanes_inverse(r2), lanes_all(0));
    const lanes r6 = lj_push(pushes->force, d, inverse, force.bend);
    if (measuring) {
        pushes->r6 += r6;
        pushes->r12 += r6 * r6;
    }
}

HOST_DEVICE int64_t step_of(const struct layers *layers, const struct brick *brick)
{
    return *(const int64_t *)layer_item(layers, LAYER_PLACES, brick->layer);
}

/** Hand on the start of cell number `cell` of a brick; and with the layer's first, its head and
 * count. */
HOST_DEVICE void carry_over(const struct layers *layers, const struct brick *brick, int cell)
{
    char *from = layer_item(layers, LAYER_PLACES, brick->layer);
    char *to = layer_item(layers, LJ_RESULTS, brick->layer);
    layer_starts(to)[brick->first_cell + cell] = layer_starts(from)[brick->first_cell + cell];
    if (brick->first_cell + cell == 0) {
        *(int64_t *)to = step_of(layers, brick) + 1;
        *layer_count(&layers->grid, to) = *layer_count(&layers->grid, from);
    }
}

HOST_DEVICE struct atom_motion *motion_of(const struct layers *layers, const struct brick *brick,
                                          int32_t atom)
{
    return (struct atom_motion *)layer_item(layers, LJ_MOTIONS, brick->layer) + atom;
}

/** `totals` are the sums of its pushes, in their order. `sums` is nullptr for a step. */
HOST_DEVICE void finish_atom(const struct layers *layers, const struct lj_args *args,
                             const struct brick *brick, int32_t atom, struct atom_place place,
                             const double totals[5], struct lj_sums *sums)
{
    const int64_t step = step_of(layers, brick);
    struct atom_motion motion = *motion_of(layers, brick, atom);
    if (sums) {
        sums->energy += totals[4] - 2 * args->force.bend * totals[3];
        sums->virial += totals[4] - args->force.bend * totals[3];
        for (int k = 0; k < 3; k++) {
            const double velocity = motion.at[k] + lj_lag(step) * args->mover.kick * totals[k];
            sums->speed2 += velocity * velocity;
            place.at[k] = totals[k];
        }
    } else {
        lj_move(&args->mover, step, totals, place.at, &motion, args->lists_go_on);
        *motion_of(layers, brick, atom) = motion;
    }
    layer_places(&layers->grid, layer_item(layers, LJ_RESULTS, brick->layer))[atom] = place;
}

#endif
