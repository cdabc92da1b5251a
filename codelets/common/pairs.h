/* What the loops over all pairs share. They are in pairs_cpu.h, pairs_cuda.cuh and mutual_cuda.cuh,
 * and a call has bodies, the bodies that pull on them, and pulls, as quads. Before either, a force
 * defines:
 *
 *   struct source, a body made ready for the inner loop, and pair_source(), which makes one
 *   pair_nobody(), a body that exerts no force
 *   struct targets, with a body and its SUMS in each lane, and pair_seat(), which puts one there
 *   struct law, the force's constants, and pair_law(), which finds them in a call
 *   pair_needs_guard(), pair_pull(), pair_meet() and pair_collect(), as gravity_math.h describes
 * them
 */
#ifndef CODELETS_PAIRS_H
#define CODELETS_PAIRS_H

#include "codelets/common/lanes.h"
#include "codelets/common/quad.h"

enum { POTENTIAL = 3, COINCIDENT, SUMS };

/** What a run computes. With GUARDED_POTENTIAL, sources at a distance of 0 are set apart. */
enum pulling { FORCE_ONLY, PLAIN_POTENTIAL, GUARDED_POTENTIAL };

/** The call's first body, in a view that may be of a whole array. */
static inline const struct quad *pair_bodies(const yoke_call *call)
{
    return (const struct quad *)call->views[0].data + (call->first - call->views[0].first);
}

#endif
