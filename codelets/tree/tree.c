#include "codelets/tree/growth.h"

DECLARE_KERNEL(tree_grow)

static size_t cell_bytes(int64_t items)
{
    return (size_t)((2 * most_leaves(items) - 1) / items + 1) * sizeof(struct cell);
}

static size_t scratch_bytes(int64_t items)
{
    struct growth growth;
    return (lay_out_scratch(&growth, items, 0) / (size_t)items / 64 + 1) * 64;
}

/* Unused cells keep what they held. A moment comes from differences of rounded centres. */
const struct tree_codelets VARIANT(tree) = {
    cell_bytes,
    scratch_bytes,
    {KERNEL_FIELDS(tree_grow), .args_size = sizeof(struct tree_args),
     .access = {YOKE_READ, YOKE_READ, YOKE_WRITE, YOKE_WRITE, YOKE_UPDATE, YOKE_WRITE, YOKE_SCRATCH,
                YOKE_WRITE},
     .tolerance = sizeof(real) < sizeof(double) ? 1e-2 : 0, .threaded = true}};
