#include "codelets/pruning/pruning.h"

#include "codelets/common/variant.h"

DECLARE_KERNEL(pruning)

const yoke_codelet VARIANT(pruning) = {KERNEL_FIELDS(pruning),
                                       .args_size = sizeof(struct pruning_args),
                                       .access = {YOKE_READ, YOKE_UPDATE, YOKE_READ, YOKE_SUM}};
