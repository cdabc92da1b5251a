#include "codelets/lj/lj.h"

#include "codelets/common/variant.h"

DECLARE_KERNEL(lj_step)
DECLARE_KERNEL(lj_measure)

/* A lattice's forces cancel to rounding, and a travel is a float. */
const struct lj_codelets VARIANT(lj) = {
    .step = {KERNEL_FIELDS(lj_step), .sliced = true, .args_size = sizeof(struct lj_args),
             .access = {YOKE_HALO, YOKE_READ, YOKE_UPDATE, YOKE_UPDATE}, .tolerance = 1e-5},
    .measure = {KERNEL_FIELDS(lj_measure), .sliced = true, .args_size = sizeof(struct lj_args),
                .access = {YOKE_HALO, YOKE_READ, YOKE_READ, YOKE_UPDATE, YOKE_SUM}},
};
