#include "codelets/neighbours/neighbours.h"

#include "codelets/common/variant.h"

DECLARE_KERNEL(neighbours_sort)
DECLARE_KERNEL(neighbours_list)
DECLARE_KERNEL(neighbours_copy)

/* Outputs are updated, because the unused part of a layer keeps what it held. */
const struct neighbour_codelets VARIANT(neighbours) = {
    .sort = {KERNEL_FIELDS(neighbours_sort), .args_size = sizeof(struct grid),
             .access = {YOKE_HALO, YOKE_HALO, YOKE_UPDATE, YOKE_UPDATE, YOKE_UPDATE, YOKE_SCRATCH}},
    .list = {KERNEL_FIELDS(neighbours_list), .sliced = true, .args_size = sizeof(struct grid),
             .access = {YOKE_HALO, YOKE_UPDATE, YOKE_UPDATE}},
    .copy = {KERNEL_FIELDS(neighbours_copy),
             .access = {YOKE_READ, YOKE_READ, YOKE_WRITE, YOKE_WRITE, YOKE_WRITE}},
};
