/* One Markov chain: its state, and the proposal that is being scored. */
#ifndef MC3_CHAIN_H
#define MC3_CHAIN_H

#include "apps/mc3/moves.h"
#include "apps/phylo/likelihood.h"

/** Each pair is the present one and the proposed one. */
struct chain {
    const struct model *model;
    struct tree trees[2];
    struct shape shapes[2];
    double *values[2];
    struct substitution *substitutions[2]; /**< for each division */
    double tree_prior[2], parameter_prior[2];
    double lnl;
    int heat; /**< 0 for the cold chain */

    const struct move *move; /**< of the proposal; nullptr while the present state is scored */
    double log_hastings;     /**< -INFINITY if it is rejected unscored */
    bool *changed_nodes, *changed_divisions;
    bool *stale;        /**< for each division and node */
    int64_t *distances; /**< work space */
    struct draws draws;
};

/** With a random tree. */
yoke_status chain_create(struct chain *chain, struct pool *pool, const struct model *model,
                         struct draws draws);

/** Take up a tree and values that were put in place, and forget all kept messages. */
void chain_refresh(struct chain *chain);

/** Between proposals: hang the tree from near its centre, so that paths to the root are short. */
void chain_centre(struct chain *chain);

void chain_propose(struct chain *chain, const struct move *move, double step,
                   struct parsimony *parsimony);

/** Plan the scoring of the proposal, or of the state if there is none, as tree `number`. Unless it
 * is `wanted`, the plan is empty. */
void chain_plan(struct chain *chain, bool wanted, const struct forest *forest, void *plans,
                int number);

/** Accept or reject it, where it has this log-likelihood and the posterior is raised to `power`. */
bool chain_decide(struct chain *chain, double lnl, double power);

static inline double chain_log_posterior(const struct chain *chain)
{
    return chain->lnl + chain->tree_prior[0] + chain->parameter_prior[0];
}

#endif
