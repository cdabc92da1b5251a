/* Giving a domain's arrays memory under a cut, and moving the cut.
 *
 * All ranks make these calls together, but for a move among one rank's devices. */
#ifndef YOKE_LAYOUT_H
#define YOKE_LAYOUT_H

#include "runtime/domain.h"

/** Whose cut: that among this rank's devices, or that among the ranks. */
enum scope { AMONG_DEVICES, AMONG_RANKS, SCOPES };

/** Refuse arrays that no cut can fit into the devices. */
yoke_status layout_check_fit(yoke_domain *domain);

/** Whether the arrays have memory, and only on devices of `kinds`. All ranks get one answer. */
bool layout_ready(const yoke_domain *domain, enum kinds kinds);

/** Make that so, by the first guess at a cut if the present one will not do. */
yoke_status layout_settle(yoke_domain *domain, enum kinds kinds);

/** Note that the domain has a task with pairs, and let GPUs that are short of memory take more. */
yoke_status layout_expect_pairs(yoke_domain *domain, enum kinds kinds);

/** Put memory behind some items of one rank's slab. No job may be using it. */
void layout_hold(yoke_array *array, int part, struct range items);

/** The tasks that a move is for. Arrays that they overwrite unread are not copied. */
struct upcoming {
    const yoke_task *tasks;
    int count;
    enum kinds kinds;
};

/** Wait for all jobs, and move this rank's cut to `grains`. */
yoke_status layout_move(yoke_domain *domain, int64_t grains[], const struct upcoming *next);

/** Likewise move to the spread's proposal. Each rank's devices keep their proportions. */
yoke_status layout_migrate(yoke_domain *domain, const struct upcoming *next);

#endif
