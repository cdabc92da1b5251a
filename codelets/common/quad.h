#ifndef CODELETS_QUAD_H
#define CODELETS_QUAD_H

#include "codelets/common/variant.h"

#include <stdalign.h>

/** One particle's entry in an array: a vector and one more value. */
struct quad {
    alignas(16) real at[4];
};

#endif
