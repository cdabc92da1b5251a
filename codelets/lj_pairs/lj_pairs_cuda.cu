#include "codelets/lj_pairs/lj_pairs_math.h"

#include "codelets/common/pairs_cuda.cuh"

CUDA_KERNEL(lj_pairs_force)
{
    pull_all<false>(call);
}

CUDA_KERNEL(lj_pairs_measure)
{
    pull_all<true>(call);
}

static __global__ void move_atoms(int64_t count, quad *places, atom_motion *motions,
                                  const quad *pushes, lj_mover mover)
{
    const int64_t i = (int64_t)blockIdx.x * THREADS + threadIdx.x;
    if (i < count)
        move_atom(&mover, &places[i], &motions[i], pushes[i]);
}

CUDA_KERNEL(lj_pairs_move)
{
    move_atoms<<<(unsigned)divide_up(call->count, THREADS), THREADS, 0, stream_of(call)>>>(
        call->count, view_of<quad>(call, 0), view_of<atom_motion>(call, 1), view_of<quad>(call, 2),
        args_of<lj_mover>(call));
}
