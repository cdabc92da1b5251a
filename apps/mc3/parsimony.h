/* Fitch parsimony on a sample of the sites, to guide proposals. Any sample gives a valid move. */
#ifndef MC3_PARSIMONY_H
#define MC3_PARSIMONY_H

#include "apps/phylo/patterns.h"
#include "apps/phylo/tree.h"

/** A branch on which a pruned subtree could be put. */
struct place {
    int near, far; /**< its nodes, as seen from where the subtree is */
    int way;       /**< 0 or 1: the first branch there is the pruned one's port + 1 + way */
    int changes;   /**< that the subtree would add */
    double weight; /**< for the caller */
};

/** The tips' states, and work space: it serves one caller at a time. */
struct parsimony {
    int vectors; /**< of sites */
    struct state_sets *below, *above;
    struct place *places;
};

yoke_status parsimony_create(struct parsimony *parsimony, struct pool *pool,
                             const struct patterns *patterns);

/** List the places for the subtree at a port of an inner node, and return their number. The first
 *  is where it is. They are valid until the next call. */
int parsimony_score(struct parsimony *parsimony, const struct tree *tree, int node, int port,
                    struct place **places);

#endif
