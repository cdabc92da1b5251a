// A thread takes one voxel, and finds the planes beside its own in the L2 cache.
#include "codelets/calcium/calcium_math.h"
#include "codelets/common/launch.cuh"

enum { THREADS = 256, PLANE_THREADS = 1024 };

template <bool FULL>
static __global__ void __launch_bounds__(THREADS)
    advance(const __grid_constant__ views views, const __grid_constant__ calcium_args args,
            int64_t done, unsigned first_z)
{
    const int voxel = (int)(blockIdx.x * THREADS + threadIdx.x);
    const plane plane = plane_of(&views, &args, done + blockIdx.y,
                                 (int)((first_z + blockIdx.y) % (unsigned)args.nz));
    if (voxel < args.pitch && !plane.idle)
        advance_voxels(&plane, &args, voxel, FULL, false, false);
}

template <bool FULL> static void launch_step(const yoke_call *call)
{
    const calcium_args &args = args_of<calcium_args>(call);
    for (int64_t done = 0; done < call->count; done += MOST_LAYERS) {
        const dim3 grid((unsigned)divide_up(args.pitch, THREADS),
                        (unsigned)clamp(call->count - done, 1, MOST_LAYERS));
        advance<FULL><<<grid, THREADS, 0, stream_of(call)>>>(
            views_of(call), args, done, (unsigned)((call->first + done) % args.nz));
    }
}

CUDA_KERNEL(calcium_fast)
{
    launch_step<false>(call);
}

CUDA_KERNEL(calcium_full)
{
    launch_step<true>(call);
}

// In the rest, a block takes a plane.

static __global__ void gate(const __grid_constant__ views views,
                            const __grid_constant__ calcium_gating args, int64_t first)
{
    calcium_plane *plane = VIEW_ITEM(calcium_plane, &views, 1, blockIdx.x);
    for (int c = (int)threadIdx.x; is_gating(&args, plane, first + blockIdx.x) && c < args.channels;
         c += THREADS)
        gate_channel(&args, plane, VIEW_ITEM(const double, &views, FAST, blockIdx.x),
                     VIEW_ITEM(const int32_t, &views, 2, 0), c);
    __syncthreads();
    if (threadIdx.x == 0)
        plane->steps++;
}

CUDA_KERNEL(calcium_gate)
{
    gate<<<(unsigned)call->count, THREADS, 0, stream_of(call)>>>(
        views_of(call), args_of<calcium_gating>(call), call->first);
}

static __global__ void begin(const __grid_constant__ views views,
                             const __grid_constant__ calcium_gating args, int64_t first)
{
    for (int voxel = (int)threadIdx.x; is_beginning(&views, blockIdx.x) && voxel < args.pitch;
         voxel += PLANE_THREADS)
        rest_voxel(&views, &args, blockIdx.x, (first + blockIdx.x) % args.nz, voxel);
}

CUDA_KERNEL(calcium_begin)
{
    begin<<<(unsigned)call->count, PLANE_THREADS, 0, stream_of(call)>>>(
        views_of(call), args_of<calcium_gating>(call), call->first);
}

static __global__ void survey(const __grid_constant__ views views, int pitch)
{
    __shared__ calcium_sums of_warps[PLANE_THREADS / WARP];
    const auto reduce = [](calcium_sums own) {
        const auto add = [](double a, double b) { return a + b; };
        return calcium_sums{warp_reduce(own.cytosol, add), warp_reduce(own.sr, add),
                            warp_reduce(own.fluo, add)};
    };
    calcium_sums sums = {};
    for (int voxel = (int)threadIdx.x; voxel < pitch; voxel += PLANE_THREADS)
        survey_voxel(&views, pitch, blockIdx.x, voxel, &sums);
    sums = reduce(sums);
    if (threadIdx.x % WARP == 0)
        of_warps[threadIdx.x / WARP] = sums;
    __syncthreads();
    sums = reduce(of_warps[threadIdx.x % WARP]);
    if (threadIdx.x == 0)
        *VIEW_ITEM(calcium_sums, &views, HELD_OTHER, blockIdx.x) = sums;
}

CUDA_KERNEL(calcium_survey)
{
    survey<<<(unsigned)call->count, PLANE_THREADS, 0, stream_of(call)>>>(
        views_of(call), args_of<calcium_args>(call).pitch);
}
