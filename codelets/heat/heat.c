#include "codelets/heat/heat.h"

#include "codelets/common/variant.h"

DECLARE_KERNEL(heat_fill)
DECLARE_KERNEL(heat_step)
DECLARE_KERNEL(heat_stride)
DECLARE_KERNEL(heat_compare)

/* A piece may be a single plane, so it is sliced within its planes. */
const struct heat_codelets VARIANT(heat) = {
    .cell_size = sizeof(real),
    .fill = {KERNEL_FIELDS(heat_fill), .sliced = true, .args_size = sizeof(struct heat_args),
             .access = {YOKE_WRITE, YOKE_READ}},
    .step = {KERNEL_FIELDS(heat_step), .sliced = true, .args_size = sizeof(struct heat_args),
             .access = {YOKE_HALO, YOKE_WRITE}},
    .stride = {KERNEL_FIELDS(heat_stride), .sliced = true, .args_size = sizeof(struct heat_args),
               .access = {YOKE_HALO, YOKE_WRITE}},
    .compare = {KERNEL_FIELDS(heat_compare), .sliced = true, .args_size = sizeof(struct heat_args),
                .access = {YOKE_READ, YOKE_READ, YOKE_MAX}},
};
