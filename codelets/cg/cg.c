#include "codelets/cg/cg.h"

#include "codelets/common/variant.h"

DECLARE_KERNEL(cg_start)
DECLARE_KERNEL(cg_product)
DECLARE_KERNEL(cg_update)
DECLARE_KERNEL(cg_direction)
DECLARE_KERNEL(cg_copy)
DECLARE_KERNEL(cg_measure)
DECLARE_KERNEL(cg_normalize)

#define CODELET(kernel, ...)                                                                       \
    {                                                                                              \
        KERNEL_FIELDS(kernel), .args_size = sizeof(struct cg_args), .access = { __VA_ARGS__ }      \
    }

const struct cg_codelets VARIANT(cg) = {
    .start = CODELET(cg_start, YOKE_READ, YOKE_READ, YOKE_WRITE, YOKE_WRITE, YOKE_WRITE, YOKE_SUM),
    .product = CODELET(cg_product, YOKE_READ, YOKE_READ, YOKE_READ, YOKE_GATHER, YOKE_UPDATE,
                       YOKE_READ, YOKE_SUM),
    .update = CODELET(cg_update, YOKE_READ, YOKE_READ, YOKE_UPDATE, YOKE_READ, YOKE_READ, YOKE_SUM),
    .direction = CODELET(cg_direction, YOKE_READ, YOKE_READ, YOKE_UPDATE, YOKE_UPDATE, YOKE_READ,
                         YOKE_READ, YOKE_READ),
    .copy = CODELET(cg_copy, YOKE_READ, YOKE_WRITE),
    .measure = CODELET(cg_measure, YOKE_READ, YOKE_READ, YOKE_READ, YOKE_SUM),
    .normalize = CODELET(cg_normalize, YOKE_READ, YOKE_READ, YOKE_WRITE),
};
