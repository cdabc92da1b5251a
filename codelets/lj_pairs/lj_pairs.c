#include "codelets/lj_pairs/lj_pairs.h"

#include "codelets/common/variant.h"

DECLARE_KERNEL(lj_pairs_force)
DECLARE_KERNEL(lj_pairs_measure)
DECLARE_KERNEL(lj_pairs_move)

#define PAIRS                                                                                      \
    .args_size = sizeof(struct lj_pairs_args), .access = {YOKE_READ, YOKE_PAIRS, YOKE_WRITE}

const struct lj_pairs_codelets VARIANT(lj_pairs) = {
    .force = {KERNEL_FIELDS(lj_pairs_force), PAIRS},
    .measure = {KERNEL_FIELDS(lj_pairs_measure), PAIRS},
    .move = {KERNEL_FIELDS(lj_pairs_move), .args_size = sizeof(struct lj_mover),
             .access = {YOKE_UPDATE, YOKE_UPDATE, YOKE_READ}},
};
