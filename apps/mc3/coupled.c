#include "apps/mc3/coupled.h"

#include "apps/mc3/prior.h"

#include <inttypes.h>
#include <math.h>

static const double TARGET_ACCEPTANCE = 0.3;
static const double WIDEST_STEP = 20, NARROWEST_STEP = 1e-5;
enum { TUNING_BATCH = 50, CENTRE_EVERY = 64 };

static const struct settings *settings_of(const struct coupled *run)
{
    return run->recipe->model.settings;
}

/* Generation 0 has the draws of the start. */
static struct draws draws_of(const struct coupled *run, int64_t generation, int chain)
{
    return draws_for(run->recipe->seed, (uint64_t)generation,
                     (uint32_t)(run->number * MOST_CHAINS + chain));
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

yoke_status coupled_create(struct coupled *run, struct pool *pool, const struct recipe *recipe,
                           int number)
{
    *run = (struct coupled){.recipe = recipe, .number = number};
    const int chains = (int)settings_of(run)->chains;
    POOL_NEW(pool, run->chains, chains);
    POOL_NEW(pool, run->tunings, chains * recipe->move_count);
    for (int c = 0; c < chains; c++) {
        YOKE_TRY(chain_create(&run->chains[c], pool, &recipe->model, draws_of(run, 0, c)));
        run->chains[c].heat = c;
    }
    return shape_create(&run->drawn, pool, recipe->model.taxa);
}

static struct tuning *tuning_of(const struct coupled *run, const struct chain *chain,
                                const struct move *move)
{
    return &run->tunings[(ptrdiff_t)chain->heat * run->recipe->move_count +
                         (move - run->recipe->moves)];
}

void coupled_propose(struct coupled *run, struct parsimony *parsimony)
{
    const struct recipe *recipe = run->recipe;
    for (int c = 0; run->scored && c < settings_of(run)->chains; c++) {
        struct chain *chain = &run->chains[c];
        if (run->generation % CENTRE_EVERY == 0)
            chain_centre(chain);
        chain->draws = draws_of(run, run->generation + 1, c);
        const struct move *move = recipe->moves;
        for (double left = recipe->all_weights * draw_uniform(&chain->draws);
             move + 1 < recipe->moves + recipe->move_count && left > move->weight; move++)
            left -= move->weight;
        chain_propose(chain, move, move->step * exp(tuning_of(run, chain, move)->log_step),
                      parsimony);
    }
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

static double power_of(const struct coupled *run, const struct chain *chain)
{
    return 1 / (1 + settings_of(run)->temperature * chain->heat);
}

static void try_swaps(struct coupled *run)
{
    const int chains = (int)settings_of(run)->chains;
    struct draws draws = draws_for(run->recipe->swap_seed, (uint64_t)run->generation,
                                   (uint32_t)(MOST_RUNS * MOST_CHAINS + run->number));
    for (int attempt = 0; chains > 1 && attempt < settings_of(run)->swaps; attempt++) {
        const int first = draw_below(&draws, chains);
        struct chain *a = &run->chains[first];
        struct chain *b = &run->chains[(first + 1 + draw_below(&draws, chains - 1)) % chains];
        run->swaps_tried++;
        if (log(draw_uniform(&draws)) < (power_of(run, a) - power_of(run, b)) *
                                            (chain_log_posterior(b) - chain_log_posterior(a))) {
            const int heat = a->heat;
            a->heat = b->heat;
            b->heat = heat;
            run->swaps_made++;
        }
    }
}

void coupled_decide(struct coupled *run, const double lnls[])
{
    for (int c = 0; c < settings_of(run)->chains; c++) {
        struct chain *chain = &run->chains[c];
        const struct move *move = chain->move;
        const bool accepted = chain_decide(chain, lnls[c], power_of(run, chain));
        if (move)
            tune(tuning_of(run, chain, move), move, accepted);
    }
    if (run->scored && ++run->generation % settings_of(run)->swap_every == 0)
        try_swaps(run);
    run->scored = true;
}

void coupled_forget_scores(struct coupled *run)
{
    for (int c = 0; c < settings_of(run)->chains; c++)
        chain_refresh(&run->chains[c]);
    run->scored = false;
}

void coupled_print(struct coupled *run, FILE *parameters, FILE *trees)
{
    const struct chain *cold = run->chains;
    while (cold->heat != 0)
        cold++;
    tree_hang(&cold->trees[0], settings_of(run)->outgroup, &run->drawn);
    fprintf(parameters, "%" PRId64 "\t%.9e\t%.6e\t%.6e", run->generation, cold->lnl,
            run->recipe->tree_prior + cold->tree_prior[0] + cold->parameter_prior[0],
            shape_length(&run->drawn));
    model_print_values(parameters, cold->model, cold->values[0]);
    fputc('\n', parameters);
    fprintf(trees, "   tree gen.%" PRId64 " = [&U] ", run->generation);
    shape_print(trees, &run->drawn);
    fputs(";\n", trees);
}

/* ---- The state, in the order that docs/mc3.md gives ---- */

size_t coupled_state_size(const struct recipe *recipe)
{
    const struct model *model = &recipe->model;
    const size_t chain = 1 + 6 * (size_t)tree_nodes(model->taxa) + (size_t)model->value_count +
                         4 * (size_t)recipe->move_count;
    return 2 + (size_t)model->settings->chains * chain;
}

struct copier {
    double *at;
    bool saving;
};

static void copy_reals(struct copier *copier, double values[], int count)
{
    for (int i = 0; i < count; i++, copier->at++)
        *(copier->saving ? copier->at : &values[i]) = copier->saving ? values[i] : *copier->at;
}

static void copy_integers(struct copier *copier, int values[], int count)
{
    for (int i = 0; i < count; i++) {
        double value = values[i];
        copy_reals(copier, &value, 1);
        values[i] = (int)value;
    }
}

static void copy_state(struct coupled *run, struct copier copier)
{
    const struct recipe *recipe = run->recipe;
    copy_reals(&copier, &run->swaps_tried, 1);
    copy_reals(&copier, &run->swaps_made, 1);
    for (struct chain *chain = run->chains; chain < run->chains + settings_of(run)->chains;
         chain++) {
        copy_integers(&copier, &chain->heat, 1);
        for (int n = 0; n < tree_nodes(recipe->model.taxa); n++) {
            copy_integers(&copier, chain->trees[0].nodes[n].next, 3);
            copy_reals(&copier, chain->trees[0].nodes[n].lengths, 3);
        }
        copy_reals(&copier, chain->values[0], recipe->model.value_count);
    }
    for (struct tuning *tuning = run->tunings;
         tuning < run->tunings + settings_of(run)->chains * recipe->move_count; tuning++) {
        double *fields[] = {&tuning->log_step, &tuning->tries, &tuning->accepted, &tuning->batches};
        for (int i = 0; i < 4; i++)
            copy_reals(&copier, fields[i], 1);
    }
}

void coupled_save(struct coupled *run, double state[])
{
    copy_state(run, (struct copier){state, true});
}

void coupled_restore(struct coupled *run, double state[], int64_t generation)
{
    copy_state(run, (struct copier){state, false});
    coupled_forget_scores(run);
    run->generation = generation;
}
