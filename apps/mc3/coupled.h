/* One run: a cold chain and its heated ones, which swap temperatures. */
#ifndef MC3_COUPLED_H
#define MC3_COUPLED_H

#include "apps/mc3/chain.h"

/** What all runs share. */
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

struct coupled {
    const struct recipe *recipe;
    int number;
    struct chain *chains;
    struct tuning *tunings; /**< for each temperature and move */
    double swaps_tried, swaps_made;
    int64_t generation; /**< that its chains are at */
    bool scored;        /**< their likelihoods are known */
    struct shape drawn; /**< work space */
};

yoke_status recipe_create(struct recipe *recipe, struct pool *pool, const struct settings *settings,
                          const struct alignment *alignment);

yoke_status coupled_create(struct coupled *run, struct pool *pool, const struct recipe *recipe,
                           int number);

/** Make each chain's proposal for the next generation, unless their states need scoring first. */
void coupled_propose(struct coupled *run, struct parsimony *parsimony);

/** Finish that, given each chain's log-likelihood. */
void coupled_decide(struct coupled *run, const double lnls[]);

/** Between generations: have the next plans compute every node anew. */
void coupled_forget_scores(struct coupled *run);

/** Write the cold chain's lines of a .p and a .t file. */
void coupled_print(struct coupled *run, FILE *parameters, FILE *trees);

/** Between generations, its whole state is this many doubles. */
size_t coupled_state_size(const struct recipe *recipe);
void coupled_save(struct coupled *run, double state[]);
void coupled_restore(struct coupled *run, double state[], int64_t generation);

#endif
