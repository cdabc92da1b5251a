#include "apps/mc3/prior.h"

#include "apps/phylo/gamma.h"

#include <math.h>

static const double LEAST_SHARE = 1e-9;
static const double SHORTEST_BRANCH = 1e-12, LONGEST_BRANCH = 1e4;
enum { GROUPINGS = 203 }; /* of six exchanges */

static double log_gamma(double x)
{
    int sign = 0;
    return x == 1 ? 0 : lgamma_r(x, &sign);
}

/* The rate of an exponential, or the bounds of a uniform. */
static double log_density(const struct prior *prior, double x)
{
    const double *given = prior->values;
    if (prior->kind == EXPONENTIAL)
        return log(given[0]) - given[0] * x;
    return x >= given[0] && x <= given[1] ? -log(given[1] - given[0]) : -INFINITY;
}

double prior_of_parameter(const struct parameter *parameter, const double values[])
{
    const double *own = values + parameter->first;
    if (!parameter_is_free(parameter))
        return 0;
    if (parameter->kind == SHAPE)
        return *own >= GAMMA_LEAST_SHAPE && *own <= GAMMA_MOST_SHAPE
                   ? log_density(&parameter->prior, *own)
                   : -INFINITY;
    if (parameter->kind == PINVAR)
        return *own >= LEAST_SHARE && *own <= 1 - LEAST_SHARE ? log_density(&parameter->prior, *own)
                                                              : -INFINITY;

    double sum = parameter->mixed ? -log(GROUPINGS) : 0;
    double all_weights = 0;
    const int shares = parameter_shares(parameter, values);
    for (int i = 0; i < shares; i++) {
        const double weight = parameter->mixed ? parameter->prior.values[0] *
                                                     parameter_group_size(parameter, values, i)
                              : parameter->kind == RATE ? 1
                                                        : parameter->prior.values[i];
        if (!(own[i] >= LEAST_SHARE))
            return -INFINITY;
        sum += weight == 1 ? 0 : (weight - 1) * log(own[i]) - log_gamma(weight);
        all_weights += weight;
    }
    return sum + log_gamma(all_weights);
}

double shape_length(const struct shape *shape)
{
    double sum = 0;
    for (int i = 0; i < tree_branches(shape->taxa); i++)
        sum += shape->nodes[shape->order[i]].length;
    return sum;
}

/* Gamma-Dirichlet: the tree's length has a gamma distribution of a shape and a rate, and is shared
 * out with a weight for each outer branch, and a multiple of that for each inner one. */
static double branch_weights(const struct prior *prior, int taxa)
{
    return prior->values[2] * (taxa + prior->values[3] * (taxa - 3));
}

double prior_of_tree(const struct prior *prior, const struct shape *shape)
{
    const double *given = prior->values;
    double total = 0;
    double sum = 0;
    for (int i = 0; i < tree_branches(shape->taxa); i++) {
        const double length = shape->nodes[shape->order[i]].length;
        const double weight =
            i == 0 || shape->order[i] < shape->taxa ? given[2] : given[2] * given[3];
        if (!(length >= SHORTEST_BRANCH && length <= LONGEST_BRANCH) ||
            (prior->kind == UNIFORM && (length < given[0] || length > given[1])))
            return -INFINITY;
        total += length;
        if (prior->kind == GAMMA_DIRICHLET && weight != 1)
            sum += (weight - 1) * log(length);
    }
    if (prior->kind != GAMMA_DIRICHLET)
        return prior->kind == EXPONENTIAL ? -given[0] * total : 0;
    return sum - given[1] * total + (given[0] - branch_weights(prior, shape->taxa)) * log(total);
}

double prior_of_any_tree(const struct prior *prior, int taxa)
{
    const double *given = prior->values;
    double topology = 0;
    for (int tips = 3; tips < taxa; tips++)
        topology -= log(tree_branches(tips));
    if (prior->kind != GAMMA_DIRICHLET)
        return topology +
               tree_branches(taxa) * log_density(prior, prior->kind == UNIFORM ? given[0] : 0);
    return topology + given[0] * log(given[1]) - log_gamma(given[0]) +
           log_gamma(branch_weights(prior, taxa)) - taxa * log_gamma(given[2]) -
           (taxa - 3) * log_gamma(given[2] * given[3]);
}
