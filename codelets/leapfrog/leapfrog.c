#include "codelets/leapfrog/leapfrog.h"

#include "codelets/common/variant.h"

DECLARE_KERNEL(leapfrog_leap)
DECLARE_KERNEL(leapfrog_energy)

const struct leapfrog_codelets VARIANT(leapfrog) = {
    .leap = {KERNEL_FIELDS(leapfrog_leap), .args_size = sizeof(struct leapfrog_args),
             .access = {YOKE_UPDATE, YOKE_UPDATE, YOKE_READ}},
    .energy = {KERNEL_FIELDS(leapfrog_energy),
               .access = {YOKE_READ, YOKE_READ, YOKE_READ, YOKE_SUM}},
};
