/* Choosing the nodes to recompute.
 *
 * Most proposals are rejected, so a node that one has changed is computed but not kept. If it is
 * accepted, those nodes become stale. A stale node is kept when a later proposal needs it
 * unchanged. So each node has one slot, and nothing ever has to be undone. */
#ifndef PHYLO_PLAN_H
#define PHYLO_PLAN_H

#include "apps/phylo/tree.h"
#include "codelets/pruning/pruning.h"

/** The slots that plans use. Without `keeping`, every node must be a changed one. */
int plan_slots(int taxa, bool keeping);

/** Flag each node whose message under `after` may differ from that under `before`. */
void plan_compare(const struct shape *before, const struct shape *after, bool changed[]);

/** If `changed` is nullptr, every node is. Flags in `stale` are
 *  cleared for the nodes that the plan keeps. */
void plan_make(struct pruning_plan *plan, const struct shape *shape,
               const struct pruning_model *model, const bool changed[], bool stale[]);

#endif
