#include "apps/mc3/moves.h"

#include <math.h>

static const double SPLIT_WIDTH =
    0.4; /* the scale of the log ratio of two groups' rates, when they part */

static double *own_values(const struct proposal *proposal)
{
    return proposal->values + proposal->parameter->first;
}

/* The moves on shares are symmetric in their log ratios, whose Jacobian is the shares' product. */

double move_all_shares(const struct proposal *proposal)
{
    const int count = parameter_shares(proposal->parameter, proposal->values);
    double *shares = own_values(proposal);
    double sum = 0;
    double log_ratio = 0;
    for (int i = 0; i < count; i++) {
        const double log_factor = draw_log_factor(proposal->draws, proposal->step);
        sum += shares[i] *= exp(log_factor);
        log_ratio += log_factor;
    }
    for (int i = 0; i < count; i++)
        shares[i] /= sum;
    return count > 1 ? log_ratio - count * log(sum) : -INFINITY;
}

static double shift_between(const struct proposal *proposal, double *a, double *b)
{
    const double log_factor = draw_log_factor(proposal->draws, proposal->step);
    const double scale = (*a + *b) / (*a * exp(log_factor) + *b);
    *a *= exp(log_factor) * scale;
    *b *= scale;
    return log_factor + 2 * log(scale);
}

static void draw_pair(struct draws *draws, int count, int *a, int *b)
{
    *a = draw_below(draws, count);
    *b = (*a + 1 + draw_below(draws, count - 1)) % count;
}

double move_two_shares(const struct proposal *proposal)
{
    const int count = parameter_shares(proposal->parameter, proposal->values);
    int a = 0;
    int b = 0;
    if (count < 2)
        return -INFINITY;
    draw_pair(proposal->draws, count, &a, &b);
    return shift_between(proposal, own_values(proposal) + a, own_values(proposal) + b);
}

double move_shape(const struct proposal *proposal)
{
    const double log_factor = draw_log_factor(proposal->draws, proposal->step);
    *own_values(proposal) *= exp(log_factor);
    return log_factor;
}

double move_proportion(const struct proposal *proposal)
{
    double rest = 1 - *own_values(proposal);
    return shift_between(proposal, own_values(proposal), &rest);
}

/* ---- Reversible jumps between groupings of the exchanges ---- */

/* The ways to split one group in two, or any if `group` is -1. */
static int count_splits(const struct proposal *proposal, int group)
{
    int count = 0;
    for (int g = parameter_shares(proposal->parameter, proposal->values) - 1; g >= 0; g--)
        if (group < 0 || g == group)
            count +=
                (1 << (parameter_group_size(proposal->parameter, proposal->values, g) - 1)) - 1;
    return count;
}

/* The ratio of a split that gave groups `a` and `b`, out of `splits` that were possible. The log
 * ratio of their rates was drawn from a logistic distribution. */
static double split_ratio(const struct proposal *proposal, int a, int b, int splits)
{
    const double *shares = own_values(proposal);
    const int groups = parameter_shares(proposal->parameter, proposal->values);
    const double gap =
        log(shares[a] / parameter_group_size(proposal->parameter, proposal->values, a) / shares[b] *
            parameter_group_size(proposal->parameter, proposal->values, b));
    const double density = 1 / (4 * SPLIT_WIDTH * pow(cosh(gap / SPLIT_WIDTH / 2), 2));
    const double jacobian = shares[a] * shares[b] / (shares[a] + shares[b]);
    return log(splits * jacobian / (groups * (groups - 1) / 2.0 * density));
}

static double split_group(const struct proposal *proposal, int fresh)
{
    double *shares = own_values(proposal);
    double *groups = shares + EXCHANGES;
    const int splits = count_splits(proposal, -1);
    int choice = draw_below(proposal->draws, splits);
    int group = 0;
    for (; choice >= count_splits(proposal, group); group++)
        choice -= count_splits(proposal, group);
    /* The bits of choice + 1 say which members leave; the last never does. */
    double sizes[2] = {0, 0};
    for (int i = 0, leaving = choice + 1; i < EXCHANGES; i++)
        if (groups[i] == group) {
            groups[i] = leaving & 1 ? fresh : group;
            sizes[leaving & 1]++;
            leaving >>= 1;
        }
    const double uniform = draw_uniform(proposal->draws);
    const double odds = sizes[1] / sizes[0] * pow(uniform / (1 - uniform), SPLIT_WIDTH);
    shares[fresh] = shares[group] * odds / (1 + odds);
    shares[group] /= 1 + odds;
    return split_ratio(proposal, group, fresh, splits);
}

static double merge_groups(const struct proposal *proposal, int count)
{
    double *shares = own_values(proposal);
    double *groups = shares + EXCHANGES;
    int a = 0;
    int b = 0;
    draw_pair(proposal->draws, count, &a, &b);
    const double ratio = split_ratio(proposal, a, b, 1);
    /* The last group takes the place that falls empty. */
    shares[a] += shares[b];
    shares[b] = shares[count - 1];
    shares[count - 1] = 0;
    for (int i = 0; i < EXCHANGES; i++) {
        groups[i] = groups[i] == b ? a : groups[i];
        groups[i] = groups[i] == count - 1 ? b : groups[i];
    }
    return -ratio - log(count_splits(proposal, -1));
}

double move_grouping(const struct proposal *proposal)
{
    const int count = parameter_shares(proposal->parameter, proposal->values);
    if (draw_below(proposal->draws, 2))
        return count < EXCHANGES ? split_group(proposal, count) : -INFINITY;
    return count > 1 ? merge_groups(proposal, count) : -INFINITY;
}
