#include "codelets/common/launch.cuh"
#include "codelets/leapfrog/leapfrog_math.h"

enum { THREADS = 128, MOST_WARPS = 4096 };

static __global__ void leap(int64_t count, quad *positions, quad *velocities, const quad *pulls,
                            leapfrog_args args)
{
    const int64_t i = (int64_t)blockIdx.x * THREADS + threadIdx.x;
    if (i >= count)
        return;
    quad position = positions[i];
    quad velocity = velocities[i];
    leapfrog_move(&position, &velocity, pulls[i], args);
    positions[i] = position;
    velocities[i] = velocity;
}

static __device__ leapfrog_energy warp_sum(leapfrog_energy energy)
{
    const auto add = [](double a, double b) { return a + b; };
    return {warp_reduce(energy.kinetic, add), warp_reduce(energy.potential, add)};
}

// Two kernels and no atomics, so that the sum is the same in every run. A block is one warp.
static __global__ void sum_energies(int64_t count, const quad *positions, const quad *velocities,
                                    const quad *pulls, leapfrog_energy *partials)
{
    leapfrog_energy energy = {};
    for (int64_t i = blockIdx.x * WARP + threadIdx.x; i < count; i += (int64_t)gridDim.x * WARP)
        leapfrog_add_energy(&energy, positions[i], velocities[i], pulls[i]);
    energy = warp_sum(energy);
    if (threadIdx.x == 0)
        partials[blockIdx.x] = energy;
}

static __global__ void sum_partials(unsigned count, const leapfrog_energy *partials,
                                    leapfrog_energy *total)
{
    leapfrog_energy energy = threadIdx.x == 0 ? *total : leapfrog_energy{};
    for (unsigned i = threadIdx.x; i < count; i += WARP) {
        energy.kinetic += partials[i].kinetic;
        energy.potential += partials[i].potential;
    }
    energy = warp_sum(energy);
    if (threadIdx.x == 0)
        *total = energy;
}

CUDA_KERNEL(leapfrog_leap)
{
    leap<<<(unsigned)divide_up(quads_in(call, 0), THREADS), THREADS, 0, stream_of(call)>>>(
        quads_in(call, 0), view_of<quad>(call, 0), view_of<quad>(call, 1), view_of<quad>(call, 2),
        args_of<leapfrog_args>(call));
}

CUDA_KERNEL(leapfrog_energy)
{
    const auto warps = (unsigned)clamp(divide_up(quads_in(call, 0), WARP), 1, MOST_WARPS);
    auto *partials = static_cast<leapfrog_energy *>(call->scratch);
    sum_energies<<<warps, WARP, 0, stream_of(call)>>>(quads_in(call, 0), view_of<quad>(call, 0),
                                                      view_of<quad>(call, 1),
                                                      view_of<quad>(call, 2), partials);
    sum_partials<<<1, WARP, 0, stream_of(call)>>>(warps, partials,
                                                  view_of<leapfrog_energy>(call, 3));
}
