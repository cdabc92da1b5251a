#include "apps/mc3/walker.h"

#include "apps/mc3/prior.h"

#include <inttypes.h>
#include <math.h>

static const double TARGET_ACCEPTANCE = 0.3;
static const double WIDEST_STEP = 20, NARROWEST_STEP = 1e-5;
enum { TUNING_BATCH = 50, CENTRE_EVERY = 64 };

static const struct settings *settings_of(const struct walker *walker)
{
    return walker->recipe->model.settings;
}

/* Generation 0 has the draws of the start. */
static struct draws draws_of(const struct walker *walker, int64_t generation)
{
    return draws_for(walker->recipe->seed, (uint64_t)generation,
                     (uint32_t)(walker->run * MOST_CHAINS + walker->index));
}

yoke_status recipe_create(struct recipe *recipe, struct pool *pool, const struct settings *settings,
                          const struct alignment *alignment)
{
    *recipe = (struct recipe){.tree_prior = prior_of_any_tree(&settings->lengths, alignment->count),
                              .seed = (uint64_t)settings->seed,
                              .swap_seed = (uint64_t)settings->swap_seed};
    YOKE_TRY(model_create(&recipe->model, pool, settings, alignment));
    YOKE_TRY(moves_choose(&recipe->model, pool, &recipe->moves, &recipe->move_count));
    for (int m = 0; m < recipe->move_count; m++)
        recipe->all_weights += recipe->moves[m].weight;
    return YOKE_OK;
}

yoke_status walker_create(struct walker *walker, struct pool *pool, const struct recipe *recipe,
                          int number)
{
    const int chains = (int)recipe->model.settings->chains;
    *walker = (struct walker){recipe, number / chains, number % chains, .partner = -1};
    POOL_NEW(pool, walker->tunings, recipe->move_count);
    YOKE_TRY(chain_create(&walker->chain, pool, &recipe->model, draws_of(walker, 0)));
    walker->chain.heat = walker->index;
    return YOKE_OK;
}

void walker_propose(struct walker *walker, struct parsimony *parsimony)
{
    const struct recipe *recipe = walker->recipe;
    struct chain *chain = &walker->chain;
    walker->proposed = true;
    if (!walker->scored)
        return;
    if (walker->generation % CENTRE_EVERY == 0)
        chain_centre(chain);
    chain->draws = draws_of(walker, walker->generation + 1);
    int m = 0;
    for (double left = recipe->all_weights * draw_uniform(&chain->draws);
         m + 1 < recipe->move_count && left > recipe->moves[m].weight; m++)
        left -= recipe->moves[m].weight;
    chain_propose(chain, &recipe->moves[m],
                  recipe->moves[m].step * exp(walker->tunings[m].log_step), parsimony);
}

/* The changes shrink, so the chain still converges to the posterior. */
static void tune(struct tuning *tuning, const struct move *move, bool accepted)
{
    tuning->accepted += accepted;
    if (++tuning->tries < TUNING_BATCH || move->step == 0)
        return;
    const double change =
        2 * (tuning->accepted / tuning->tries - TARGET_ACCEPTANCE) / sqrt(++tuning->batches);
    tuning->log_step = fmax(log(NARROWEST_STEP / move->step),
                            fmin(log(WIDEST_STEP / move->step), tuning->log_step + change));
    tuning->tries = tuning->accepted = 0;
}

double recipe_power(const struct recipe *recipe, double heat)
{
    return 1 / (1 + recipe->model.settings->temperature * heat);
}

void walker_decide(struct walker *walker, double lnl)
{
    const struct recipe *recipe = walker->recipe;
    const struct settings *settings = settings_of(walker);
    const struct move *move = walker->chain.move;
    const bool accepted =
        chain_decide(&walker->chain, lnl, recipe_power(recipe, walker->chain.heat));
    if (move)
        tune(&walker->tunings[move - recipe->moves], move, accepted);
    if (walker->scored && ++walker->generation % settings->swap_every == 0 &&
        settings->chains > 1) {
        walker->swaps_left = (int)settings->swaps;
        walker->swap_draws = draws_for(recipe->swap_seed, (uint64_t)walker->generation,
                                       (uint32_t)(MOST_RUNS * MOST_CHAINS + walker->run));
    }
    /* A resumed run has sampled the generation that it starts from. */
    walker->sampling = (walker->scored || walker->generation == 0) &&
                       walker->generation % settings->sample_every == 0;
    walker->scored = true;
    walker->proposed = false;
}

void walker_forget_score(struct walker *walker)
{
    chain_refresh(&walker->chain);
    walker->scored = false;
}

void walker_print(const struct walker *walker, struct shape *work_space, FILE *file)
{
    const struct chain *chain = &walker->chain;
    tree_hang(&chain->trees[0], settings_of(walker)->outgroup, work_space);
    fprintf(file, "%d\t%" PRId64 "\t%.9e\t%.6e\t%.6e", walker->run, walker->generation, chain->lnl,
            walker->recipe->tree_prior + chain->tree_prior[0] + chain->parameter_prior[0],
            shape_length(work_space));
    model_print_values(file, chain->model, chain->values[0]);
    fprintf(file, "\n   tree gen.%" PRId64 " = [&U] ", walker->generation);
    shape_print(file, work_space);
    fputs(";\n", file);
}
