#include "apps/mc3/chain.h"

#include "apps/mc3/prior.h"
#include "apps/phylo/plan.h"

#include <math.h>
#include <string.h>

enum { NOW, NEXT };

static const double FIRST_LENGTH = 0.02;

#define SWAP(pair)                                                                                 \
    do {                                                                                           \
        const typeof((pair)[0]) first = (pair)[0];                                                 \
        (pair)[0] = (pair)[1];                                                                     \
        (pair)[1] = first;                                                                         \
    } while (0)

static int divisions_of(const struct chain *chain)
{
    return chain->model->settings->division_count;
}

static bool *stale_of(const struct chain *chain, int division)
{
    return chain->stale + (ptrdiff_t)division * tree_nodes(chain->model->taxa);
}

yoke_status chain_create(struct chain *chain, struct pool *pool, const struct model *model,
                         struct draws draws)
{
    *chain = (struct chain){.model = model};
    for (int i = NOW; i <= NEXT; i++) {
        YOKE_TRY(tree_create(&chain->trees[i], pool, model->taxa));
        YOKE_TRY(shape_create(&chain->shapes[i], pool, model->taxa));
        POOL_NEW(pool, chain->values[i], model->value_count);
        POOL_NEW(pool, chain->substitutions[i], divisions_of(chain));
    }
    POOL_NEW(pool, chain->changed_nodes, tree_nodes(model->taxa));
    POOL_NEW(pool, chain->distances, tree_nodes(model->taxa));
    POOL_NEW(pool, chain->changed_divisions, divisions_of(chain));
    POOL_NEW(pool, chain->stale, (size_t)divisions_of(chain) * (size_t)tree_nodes(model->taxa));

    const struct prior *prior = &model->settings->lengths;
    const bool outside = prior->kind == UNIFORM &&
                         !(FIRST_LENGTH > prior->values[0] && FIRST_LENGTH < prior->values[1]);
    tree_randomize(&chain->trees[NOW], &draws,
                   outside ? (prior->values[0] + prior->values[1]) / 2 : FIRST_LENGTH);
    memcpy(chain->values[NOW], model->start, (size_t)model->value_count * sizeof(double));
    chain_refresh(chain);
    return YOKE_OK;
}

/* Summed afresh each time, so that a resumed chain has the same bits. */
static double all_parameters_prior(const struct model *model, const double values[])
{
    double sum = 0;
    for (int p = 0; p < model->count; p++)
        sum += prior_of_parameter(&model->parameters[p], values);
    return sum;
}

void chain_refresh(struct chain *chain)
{
    const struct model *model = chain->model;
    tree_hang(&chain->trees[NOW], 0, &chain->shapes[NOW]);
    chain->tree_prior[NOW] = prior_of_tree(&model->settings->lengths, &chain->shapes[NOW]);
    chain->parameter_prior[NOW] = all_parameters_prior(model, chain->values[NOW]);
    for (int d = 0; d < divisions_of(chain); d++) {
        const struct substitution_values values = model_substitution(model, chain->values[NOW], d);
        substitution_set(&chain->substitutions[NOW][d], &values);
        memset(stale_of(chain, d), true, (size_t)tree_nodes(model->taxa));
    }
    chain->move = nullptr;
}

static void mark_stale(struct chain *chain, int division, bool all)
{
    bool *stale = stale_of(chain, division);
    for (int node = chain->model->taxa; node < tree_nodes(chain->model->taxa); node++)
        stale[node] |= chain->changed_nodes[node] || all;
}

void chain_centre(struct chain *chain)
{
    tree_hang(&chain->trees[NOW], shape_central_tip(&chain->shapes[NOW], chain->distances),
              &chain->shapes[NEXT]);
    plan_compare(&chain->shapes[NOW], &chain->shapes[NEXT], chain->changed_nodes);
    SWAP(chain->shapes);
    for (int d = 0; d < divisions_of(chain); d++)
        mark_stale(chain, d, false);
}

static double propose_tree(struct chain *chain, struct proposal *proposal)
{
    tree_copy(proposal->tree, &chain->trees[NOW]);
    const double log_hastings = chain->move->propose(proposal);
    if (!isfinite(log_hastings))
        return -INFINITY;
    tree_hang(proposal->tree, chain->shapes[NOW].root, &chain->shapes[NEXT]);
    plan_compare(&chain->shapes[NOW], &chain->shapes[NEXT], chain->changed_nodes);
    chain->tree_prior[NEXT] = prior_of_tree(&chain->model->settings->lengths, &chain->shapes[NEXT]);
    return isfinite(chain->tree_prior[NEXT]) ? log_hastings : -INFINITY;
}

static double propose_parameter(struct chain *chain, struct proposal *proposal)
{
    const struct model *model = chain->model;
    memcpy(proposal->values, chain->values[NOW], (size_t)model->value_count * sizeof(double));
    const double log_hastings = chain->move->propose(proposal);
    chain->parameter_prior[NEXT] = all_parameters_prior(model, proposal->values);
    if (!isfinite(log_hastings) || !isfinite(chain->parameter_prior[NEXT]))
        return -INFINITY;
    for (int d = 0; model->settings->data && d < divisions_of(chain); d++) {
        const int used = model->parts[d].parameters[proposal->parameter->kind];
        if (used < 0 || &model->parameters[used] != proposal->parameter)
            continue;
        const struct substitution_values values = model_substitution(model, proposal->values, d);
        const struct substitution *now = &chain->substitutions[NOW][d];
        chain->changed_divisions[d] =
            proposal->parameter->kind != RATE || values.rate != now->values.rate;
        chain->substitutions[NEXT][d] = *now;
        substitution_set(&chain->substitutions[NEXT][d], &values);
    }
    return log_hastings;
}

void chain_propose(struct chain *chain, const struct move *move, double step,
                   struct parsimony *parsimony)
{
    struct proposal proposal = {
        &chain->draws, step, &chain->trees[NEXT], parsimony, move->parameter, chain->values[NEXT]};
    chain->move = move;
    chain->tree_prior[NEXT] = chain->tree_prior[NOW];
    chain->parameter_prior[NEXT] = chain->parameter_prior[NOW];
    memset(chain->changed_nodes, false, (size_t)tree_nodes(chain->model->taxa));
    memset(chain->changed_divisions, false, (size_t)divisions_of(chain));
    chain->log_hastings = (move->parameter ? propose_parameter : propose_tree)(chain, &proposal);
}

void chain_plan(struct chain *chain, bool wanted, const struct forest *forest, void *plans,
                int number)
{
    const bool on_tree = chain->move && !chain->move->parameter;
    const bool skipped =
        !wanted || !chain->model->settings->data || (chain->move && isinf(chain->log_hastings));
    if (!chain->move)
        memset(chain->changed_nodes, false, (size_t)tree_nodes(chain->model->taxa));
    for (int d = 0; d < divisions_of(chain); d++) {
        struct pruning_plan *plan = forest_plan(forest, plans, number, d);
        const bool changed = chain->move && chain->changed_divisions[d];
        if (skipped)
            plan->count = plan->last = 0;
        else
            plan_make(plan, &chain->shapes[on_tree], &chain->substitutions[changed][d].model,
                      changed ? nullptr : chain->changed_nodes, stale_of(chain, d));
    }
}

static void accept(struct chain *chain)
{
    if (chain->move->parameter) {
        double *values = chain->values[NOW];
        chain->values[NOW] = chain->values[NEXT];
        chain->values[NEXT] = values;
    } else {
        SWAP(chain->trees);
        SWAP(chain->shapes);
    }
    chain->tree_prior[NOW] = chain->tree_prior[NEXT];
    chain->parameter_prior[NOW] = chain->parameter_prior[NEXT];
    for (int d = 0; d < divisions_of(chain); d++) {
        mark_stale(chain, d, chain->changed_divisions[d]);
        if (chain->changed_divisions[d])
            chain->substitutions[NOW][d] = chain->substitutions[NEXT][d];
    }
}

bool chain_decide(struct chain *chain, double lnl, double power)
{
    const double gain =
        lnl + chain->tree_prior[NEXT] + chain->parameter_prior[NEXT] - chain_log_posterior(chain);
    const bool accepted =
        !chain->move || (isfinite(chain->log_hastings) && isfinite(lnl) &&
                         log(draw_uniform(&chain->draws)) < power * gain + chain->log_hastings);
    if (accepted && chain->move)
        accept(chain);
    chain->lnl = accepted ? lnl : chain->lnl;
    chain->move = nullptr;
    return accepted;
}
