#include "codelets/gravity/gravity.h"

#include "codelets/common/variant.h"

DECLARE_KERNEL(gravity_force)
DECLARE_KERNEL(gravity_potential)

/* Mixed precision keeps floats' errors in doubles. */
#define TOLERANCE (sizeof(fast) < sizeof(real) ? 1e-4 : 0)

const struct gravity_codelets VARIANT(gravity) = {
    .real_size = sizeof(real),
    .grain = 128 / sizeof(fast),
    .force = {KERNEL_FIELDS(gravity_force), .args_size = sizeof(struct gravity_args),
              .access = {YOKE_READ, YOKE_PAIRS, YOKE_WRITE}, .tolerance = TOLERANCE},
    .potential = {KERNEL_FIELDS(gravity_potential), .args_size = sizeof(struct gravity_args),
                  .access = {YOKE_READ, YOKE_PAIRS, YOKE_WRITE}, .tolerance = TOLERANCE},
    .sample = {KERNEL_FIELDS(gravity_force), .args_size = sizeof(struct gravity_args),
               .access = {YOKE_READ, YOKE_READ, YOKE_WRITE}, .tolerance = TOLERANCE},
};
