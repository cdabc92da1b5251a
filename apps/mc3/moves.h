/* The proposals of a chain. Each changes a copy of the state, and returns the logarithm of its
 * Hastings ratio, with any Jacobian; or -INFINITY if it found nothing to do. */
#ifndef MC3_MOVES_H
#define MC3_MOVES_H

#include "apps/mc3/model.h"
#include "apps/mc3/parsimony.h"

struct proposal {
    struct draws *draws;
    double step; /**< the move's tuned width */
    struct tree *tree;
    struct parsimony *parsimony;
    const struct parameter *parameter;
    double *values; /**< the whole vector */
};

typedef double move_function(const struct proposal *proposal);

/** On the tree. */
move_function move_nni, move_extending_spr, move_extending_tbr, move_parsimony_spr, move_branch,
    move_node, move_tree_length;

/** On a parameter. */
move_function move_all_shares, move_two_shares, move_grouping, move_shape, move_proportion;

struct move {
    const char *name;
    move_function *propose;
    double weight;
    double step;                       /**< to start with; 0 if it is not tuned */
    const struct parameter *parameter; /**< nullptr for one on the tree */
};

/** The moves for a model, in about MrBayes's proportions. */
yoke_status moves_choose(const struct model *model, struct pool *pool, struct move **out,
                         int *count);

/** The logarithm of a factor, up to half of `width` either way. */
static inline double draw_log_factor(struct draws *draws, double width)
{
    return width * (draw_uniform(draws) - 0.5);
}

#endif
