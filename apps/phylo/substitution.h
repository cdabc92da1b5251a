/* The general time-reversible model with gamma rates and invariable sites; the rest are cases of
 * it. */
#ifndef PHYLO_SUBSTITUTION_H
#define PHYLO_SUBSTITUTION_H

#include "codelets/pruning/pruning.h"

enum { EXCHANGES = 6 };

struct substitution_values {
    double exchanges[EXCHANGES]; /**< AC, AG, AT, CG, CT, GT; on any scale */
    double frequencies[PRUNING_STATES];
    double shape;
    double pinvar;
    double rate; /**< the mean, in changes per unit of branch length */
    int64_t categories;
};

/** All zero at first. */
struct substitution {
    struct substitution_values values;
    double eigenvalues[PRUNING_MODES];
    double category_rates[PRUNING_MOST_CATEGORIES];
    struct pruning_model model;
};

/** Give it new values, recomputing only what depends on those that changed. */
void substitution_set(struct substitution *substitution, const struct substitution_values *values);

/** Whether `count` doubles are equal. */
bool values_equal(const double a[], const double b[], int count);

#endif
