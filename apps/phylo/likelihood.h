/* An alignment's patterns on the devices, and the arrays that its trees are scored with. */
#ifndef PHYLO_LIKELIHOOD_H
#define PHYLO_LIKELIHOOD_H

#include "apps/phylo/patterns.h"
#include "codelets/pruning/pruning.h"

/** Trees that are scored by one task; at most YOKE_MAX_SCALAR. */
struct forest {
    struct pruning_args args;
    yoke_array *plans; /**< one item */
    yoke_array *results;
    yoke_task task;
};

struct likelihood {
    int group, groups; /**< of the devices, as for a domain */
    yoke_domain *domain;
    size_t bytes; /**< that its arrays take */
};

/** Each forest comes with its `trees`, `slots` and `categories` set, and must stay in place. Once
 * the domain is destroyed, this may be called again. */
yoke_status likelihood_create(struct likelihood *likelihood, yoke_runtime *runtime,
                              const struct patterns *patterns, struct forest forests[], int count);

/** The bytes of a forest's plans, and one of them. */
size_t forest_plan_bytes(const struct forest *forest);
struct pruning_plan *forest_plan(const struct forest *forest, void *plans, int tree, int partition);

#endif
