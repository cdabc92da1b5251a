/* The parameters that an analysis's settings call for, besides the tree. A chain holds their values
 * in one vector. */
#ifndef MC3_MODEL_H
#define MC3_MODEL_H

#include "apps/mc3/settings.h"
#include "apps/phylo/substitution.h"
#include "apps/phylo/tree.h"

/** A shape or a proportion is one value. The rest are shares that add up to 1: of transitions among
 *  changes, of each exchange or base, or of each division in all the change. Under nst=mixed, the
 *  shares of the groups of equal exchanges are followed by each exchange's group. */
struct parameter {
    enum parameter_kind kind;
    struct prior prior;
    bool mixed;
    int first, count; /**< in the vector, without the groups */
    const struct division *example;
};

struct model {
    const struct settings *settings;
    int taxa;
    struct parameter *parameters;
    int count, value_count;
    int categories; /**< the most of any division */
    double *start;  /**< the first values */
    struct part {
        int parameters[PARAMETER_KINDS]; /**< or -1 */
        int rate;                        /**< its share in the vector */
        double sites;                    /**< as a part of all those whose rate varies */
    } *parts;                            /**< for each division */
};

yoke_status model_create(struct model *model, struct pool *pool, const struct settings *settings,
                         const struct alignment *alignment);

static inline bool parameter_is_free(const struct parameter *parameter)
{
    return parameter->prior.kind != FIXED && parameter->prior.kind != EMPIRICAL;
}

/** How many shares it has now. `values`, here and below, is the whole vector. */
int parameter_shares(const struct parameter *parameter, const double values[]);

/** The exchanges in one group of a mixed parameter. */
int parameter_group_size(const struct parameter *parameter, const double values[], int group);

struct substitution_values model_substitution(const struct model *model, const double values[],
                                              int division);

/** Write the free parameters as MrBayes does, each after a tab: their names, or their values. */
void model_print_names(FILE *file, const struct model *model);
void model_print_values(FILE *file, const struct model *model, const double values[]);

#endif
