#include "codelets/gravity/gravity_math.h"

#include "codelets/common/pairs_cuda.cuh"

CUDA_KERNEL(gravity_force)
{
    pull_all<false>(call);
}

CUDA_KERNEL(gravity_potential)
{
    pull_all<true>(call);
}
