/* The unit that shared mathematics computes on: a vector of `fast` on a CPU, and one on a GPU. */
#ifndef CODELETS_LANES_H
#define CODELETS_LANES_H

#include "codelets/common/variant.h"

#ifdef __CUDACC__
#include "codelets/common/lanes_cuda.cuh"
#else
#include "codelets/common/lanes_cpu.h"
#endif

#endif
