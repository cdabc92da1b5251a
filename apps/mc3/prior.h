/* Logarithms of prior densities. Each is -INFINITY outside the range that the sampler keeps to. */
#ifndef MC3_PRIOR_H
#define MC3_PRIOR_H

#include "apps/mc3/model.h"

double prior_of_parameter(const struct parameter *parameter, const double values[]);

/** Without the part that all trees have, which prior_of_any_tree() gives. */
double prior_of_tree(const struct prior *prior, const struct shape *shape);
double prior_of_any_tree(const struct prior *prior, int taxa);

double shape_length(const struct shape *shape);

#endif
