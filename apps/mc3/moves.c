#include "apps/mc3/moves.h"

#include <string.h>

static const struct move ON_TREE[] = {
    {"NNI", move_nni, 5, 0, nullptr},
    {"extending SPR", move_extending_spr, 5, 0, nullptr},
    {"extending TBR", move_extending_tbr, 5, 0, nullptr},
    {"parsimony SPR", move_parsimony_spr, 5, 0, nullptr},
    {"branch", move_branch, 20, 1.4, nullptr},
    {"node", move_node, 7, 0.5, nullptr},
    {"tree length", move_tree_length, 3, 0.5, nullptr},
};
enum { TREE_MOVES = sizeof ON_TREE / sizeof *ON_TREE, MOST_PER_PARAMETER = 3 };

yoke_status moves_choose(const struct model *model, struct pool *pool, struct move **out,
                         int *count)
{
    POOL_NEW(pool, *out, TREE_MOVES + MOST_PER_PARAMETER * model->count);
    struct move *next = (struct move *)memcpy(*out, ON_TREE, sizeof ON_TREE) + TREE_MOVES;
    for (const struct parameter *parameter = model->parameters;
         parameter < model->parameters + model->count; parameter++) {
        if (!parameter_is_free(parameter))
            continue;
        if (parameter->kind == SHAPE) {
            *next++ = (struct move){"shape", move_shape, 1, 0.8, parameter};
        } else if (parameter->kind == PINVAR) {
            *next++ = (struct move){"proportion", move_proportion, 1, 0.8, parameter};
        } else {
            const double weight = parameter->kind == RATE ? 0.75 : 0.5;
            *next++ = (struct move){"all shares", move_all_shares, weight, 0.3, parameter};
            *next++ = (struct move){"two shares", move_two_shares, weight, 0.8, parameter};
        }
        if (parameter->mixed)
            *next++ = (struct move){"grouping", move_grouping, 2, 0, parameter};
    }
    *count = (int)(next - *out);
    return YOKE_OK;
}
