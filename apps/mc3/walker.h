/* One chain of a run, from generation to generation: its choice of moves, and their tuning. */
#ifndef MC3_WALKER_H
#define MC3_WALKER_H

#include "apps/mc3/chain.h"

/** What all chains share. */
struct recipe {
    struct model model;
    struct move *moves;
    int move_count;
    double all_weights;
    double tree_prior; /**< the part that all trees have */
    uint64_t seed, swap_seed;
};

/** Of one move at one temperature. They are doubles so that a checkpoint can copy them. */
struct tuning {
    double log_step, tries, accepted, batches;
};

struct walker {
    const struct recipe *recipe;
    int run, index; /**< within its run */
    struct chain chain;
    struct tuning *tunings; /**< of each move; they belong to the temperature, and go with it */
    int64_t generation;
    bool scored;   /**< its likelihood is known */
    bool proposed; /**< it awaits a likelihood */
    bool sampling; /**< its generation's sample is still to be taken, after the swaps */

    int swaps_left; /**< of its run's attempts in this generation */
    int partner;    /**< in the next, if it has made that chain its offer; else -1 */
    bool counts;    /**< that attempt, for them both */
    double log_draw;
    struct draws swap_draws;
    double swaps_tried, swaps_made;
};

yoke_status recipe_create(struct recipe *recipe, struct pool *pool, const struct settings *settings,
                          const struct alignment *alignment);

/** Chains are numbered through the runs. */
yoke_status walker_create(struct walker *walker, struct pool *pool, const struct recipe *recipe,
                          int number);

/** Make its proposal for the next generation, unless its state needs scoring first. */
void walker_propose(struct walker *walker, struct parsimony *parsimony);

/** Finish that, given the log-likelihood. Swaps may then be due. */
void walker_decide(struct walker *walker, double lnl);

/** The power to which a chain of some heat raises the posterior. */
double recipe_power(const struct recipe *recipe, double heat);

/** Between generations: have its next plan compute every node anew. */
void walker_forget_score(struct walker *walker);

/** Write its run's number and a tab, its line of a .p file, and its line of a .t file. */
void walker_print(const struct walker *walker, struct shape *work_space, FILE *file);

#endif
