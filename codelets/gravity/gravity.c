#include "codelets/gravity/gravity.h"

#include "codelets/common/variant.h"

DECLARE_KERNEL(gravity_force)
DECLARE_KERNEL(gravity_potential)

const struct gravity_codelets VARIANT(gravity) = {
    .real_size = sizeof(real),
    .grain = 128 / sizeof(fast),
    .force = {KERNEL_FIELDS(gravity_force), .args_size = sizeof(struct gravity_args),
              .access = {YOKE_READ, YOKE_PAIRS, YOKE_WRITE}},
    .potential = {KERNEL_FIELDS(gravity_potential), .args_size = sizeof(struct gravity_args),
                  .access = {YOKE_READ, YOKE_PAIRS, YOKE_WRITE}},
};
