#ifndef CODELETS_QUAD_H
#define CODELETS_QUAD_H

#include "codelets/common/variant.h"

/** One particle's entry in an array: a vector and one more value. */
struct quad {
    alignas(16) real at[4];
};

/** An item may hold several. */
static inline int64_t quads_in(const yoke_call *call, int view)
{
    return call->views[view].count * (int64_t)(call->item_sizes[view] / sizeof(struct quad));
}

#endif
