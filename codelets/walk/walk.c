#include "codelets/walk/walk.h"

#include "codelets/common/variant.h"

DECLARE_KERNEL(walk_step)
DECLARE_KERNEL(walk_potential)

/* In floats, rounding now and then decides whether a cell is opened. */
#define TOLERANCE (sizeof(fast) < sizeof(double) ? 1e-2 : 0)
#define FIELDS .sliced = true, .args_size = sizeof(struct walk_args), .tolerance = TOLERANCE
#define TREE YOKE_READ, YOKE_READ, YOKE_READ, YOKE_READ

const struct walk_codelets VARIANT(walk) = {
    .step = {KERNEL_FIELDS(walk_step), FIELDS,
             .access = {YOKE_WRITE, TREE, YOKE_WRITE, YOKE_WRITE}},
    .potential = {KERNEL_FIELDS(walk_potential), FIELDS, .access = {YOKE_WRITE, TREE, YOKE_WRITE}},
};
