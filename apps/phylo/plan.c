#include "apps/phylo/plan.h"

#include <string.h>

/* The first slots hold a message while its sibling's is computed. The larger subtree goes first, so
 * each more that is needed halves the tips. */
static int waiting_slots(int taxa)
{
    return 32 - __builtin_clz((unsigned)taxa);
}

int plan_slots(int taxa, bool keeping)
{
    return waiting_slots(taxa) + (keeping ? taxa - 2 : 0);
}

void plan_compare(const struct shape *before, const struct shape *after, bool changed[])
{
    for (int i = tree_branches(after->taxa) - 1; i >= 0; i--) {
        const int node = after->order[i];
        const struct hanging *old = &before->nodes[node];
        const struct hanging *new = &after->nodes[node];
        changed[node] =
            node == before->root || old->length != new->length ||
            (node >= after->taxa && (old->kids[0] != new->kids[0] || old->kids[1] != new->kids[1] ||
                                     changed[new->kids[0]] || changed[new->kids[1]]));
    }
}

struct planner {
    struct pruning_plan *plan;
    const struct shape *shape;
    const bool *changed;
    bool *stale;
};

static bool is_changed(const struct planner *planner, int node)
{
    return !planner->changed || planner->changed[node];
}

static bool needs_step(const struct planner *planner, int node)
{
    return node >= planner->shape->taxa && (is_changed(planner, node) || planner->stale[node]);
}

/* Add the steps that a node's message needs, and return its source. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than the taxa, which are limited */
static int add_steps(const struct planner *planner, int node, int waiting)
{
    struct pruning_plan *plan = planner->plan;
    const struct shape *shape = planner->shape;
    const int own_slot = waiting_slots(shape->taxa) + node - shape->taxa;
    if (!needs_step(planner, node))
        return node < shape->taxa ? node : PRUNING_SLOT(own_slot);

    const int *kids = shape->nodes[node].kids;
    int first = add_steps(planner, kids[0], waiting);
    if (first == PRUNING_LAST && needs_step(planner, kids[1])) {
        int32_t *slot = &plan->steps[plan->count - 1].slot;
        *slot = *slot == PRUNING_NOWHERE ? waiting++ : *slot;
        first = PRUNING_SLOT(*slot);
    }
    const int second = add_steps(planner, kids[1], waiting);
    const bool keep = !is_changed(planner, node);
    plan->steps[plan->count++] = (struct pruning_step){
        second == PRUNING_LAST ? second : first,
        second == PRUNING_LAST ? first : second,
        keep ? own_slot : PRUNING_NOWHERE,
        {shape->nodes[kids[0]].length, shape->nodes[kids[1]].length, shape->nodes[node].length}};
    if (keep)
        planner->stale[node] = false;
    return PRUNING_LAST;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is written through the planner */
void plan_make(struct pruning_plan *plan, const struct shape *shape,
               const struct pruning_model *model, const bool changed[], bool stale[])
{
    memcpy(&plan->model, model, sizeof *model);
    plan->count = 0;
    plan->root = shape->root;
    plan->last = add_steps(&(struct planner){plan, shape, changed, stale}, shape->order[0], 0);
}
