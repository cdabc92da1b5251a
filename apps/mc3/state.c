#include "apps/mc3/state.h"

#include "apps/common/checkpoint.h"
#include "apps/mc3/prior.h"

enum { COUNTS = 2, NODE_SIZE = 6, TUNING_SIZE = 4 };

static int64_t chain_size(const struct model *model)
{
    return 1 + NODE_SIZE * (int64_t)tree_nodes(model->taxa) + model->value_count;
}

size_t run_state_size(const struct recipe *recipe)
{
    return (size_t)(COUNTS +
                    recipe->model.settings->chains *
                        (chain_size(&recipe->model) + (int64_t)TUNING_SIZE * recipe->move_count));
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

/* NOLINTNEXTLINE(readability-non-const-parameter): it is written through the copier */
static void copy_state(struct walker *walker, double state[], bool saving)
{
    const struct recipe *recipe = walker->recipe;
    struct chain *chain = &walker->chain;
    struct copier copier = {state + COUNTS + walker->index * chain_size(&recipe->model), saving};
    copy_integers(&copier, &chain->heat, 1);
    for (int n = 0; n < tree_nodes(recipe->model.taxa); n++) {
        copy_integers(&copier, chain->trees[0].nodes[n].next, 3);
        copy_reals(&copier, chain->trees[0].nodes[n].lengths, 3);
    }
    copy_reals(&copier, chain->values[0], recipe->model.value_count);

    copier.at = state + COUNTS + recipe->model.settings->chains * chain_size(&recipe->model) +
                (int64_t)chain->heat * TUNING_SIZE * recipe->move_count;
    for (struct tuning *tuning = walker->tunings; tuning < walker->tunings + recipe->move_count;
         tuning++) {
        double *fields[] = {&tuning->log_step, &tuning->tries, &tuning->accepted, &tuning->batches};
        for (int i = 0; i < TUNING_SIZE; i++)
            copy_reals(&copier, fields[i], 1);
    }
}

void walker_save(struct walker *walker, double state[])
{
    state[0] += walker->swaps_tried;
    state[1] += walker->swaps_made;
    copy_state(walker, state, true);
}

void walker_restore(struct walker *walker, double state[], int64_t generation)
{
    walker->swaps_tried = walker->index == 0 ? state[0] : 0;
    walker->swaps_made = walker->index == 0 ? state[1] : 0;
    copy_state(walker, state, false);
    walker_forget_score(walker);
    walker->generation = generation;
}

/* ---- Checking ---- */

typedef double saved_node[NODE_SIZE];

/* The one port of a node that leads to another; or -1. */
static int port_to(const saved_node nodes[], int taxa, int from, int to)
{
    int found = -1;
    for (int port = 0; port < (from < taxa ? 1 : 3); port++)
        if (nodes[from][port] == to)
            found = found == -1 ? port : -2;
    return found < 0 ? -1 : found;
}

static bool ends_agree(const saved_node nodes[], int taxa)
{
    for (int node = 0; node < tree_nodes(taxa); node++)
        for (int port = 0; port < 3; port++) {
            if (!is_whole(nodes[node][port], 0, tree_nodes(taxa) - 1))
                return false;
            if (node < taxa && port > 0)
                continue;
            const int other = (int)nodes[node][port];
            const int back = port_to(nodes, taxa, other, node);
            if (other == node || back < 0 || nodes[node][3 + port] <= 0 ||
                nodes[other][3 + back] != nodes[node][3 + port])
                return false;
        }
    return true;
}

/* Turning the same way at each node, a walk from a tip passes every branch of a tree twice before
 * it is back. With these numbers of nodes and branches, it does so in no other graph. */
static bool is_tree(const saved_node nodes[], int taxa)
{
    if (!ends_agree(nodes, taxa))
        return false;
    int passed = 1;
    for (int last = 0, node = (int)nodes[0][0]; node != 0; passed++) {
        const int port = node < taxa ? 0 : (port_to(nodes, taxa, node, last) + 1) % 3;
        last = node;
        node = (int)nodes[node][port];
    }
    return passed == 2 * tree_branches(taxa);
}

/* Each exchange is in a group that has a share, and the groups that have none come last. */
static bool is_grouped(const struct parameter *parameter, const double values[])
{
    const double *shares = values + parameter->first;
    const int groups = parameter_shares(parameter, values);
    for (int i = 0; i < EXCHANGES; i++)
        if (!is_whole(shares[EXCHANGES + i], 0, groups - 1) ||
            (i < groups ? parameter_group_size(parameter, values, i) == 0 : shares[i] != 0))
            return false;
    return true;
}

static bool are_possible(const struct model *model, const double values[])
{
    for (const struct parameter *parameter = model->parameters;
         parameter < model->parameters + model->count; parameter++) {
        const double *own = values + parameter->first;
        double sum = 0;
        for (int i = 0; i < parameter->count; i++)
            sum += own[i];
        if ((parameter->mixed && !is_grouped(parameter, values)) ||
            !isfinite(prior_of_parameter(parameter, values)) ||
            (parameter->kind != SHAPE && parameter->kind != PINVAR && !(fabs(sum - 1) < 1e-6)) ||
            (!parameter_is_free(parameter) &&
             !values_equal(own, model->start + parameter->first, parameter->count)))
            return false;
    }
    return true;
}

bool run_state_is_sound(const struct recipe *recipe, const double state[])
{
    const struct model *model = &recipe->model;
    const int64_t chains = model->settings->chains;
    for (size_t i = 0; i < run_state_size(recipe); i++)
        if (!isfinite(state[i]))
            return false;
    bool taken[MOST_CHAINS] = {};
    for (int64_t c = 0; c < chains; c++) {
        const double *chain = state + COUNTS + c * chain_size(model);
        if (!is_whole(chain[0], 0, (double)chains - 1) || taken[(int)chain[0]] ||
            !is_tree((const saved_node *)(chain + 1), model->taxa) ||
            !are_possible(model, chain + chain_size(model) - model->value_count))
            return false;
        taken[(int)chain[0]] = true;
    }
    return true;
}
