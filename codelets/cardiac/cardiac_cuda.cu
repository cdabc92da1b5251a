// A warp takes an item, and a thread one node.
#include "codelets/cardiac/cardiac_math.h"
#include "codelets/common/launch.cuh"

enum { THREADS = 128, ITEMS = THREADS / CARDIAC_BLOCK, SURVEY_BLOCKS = 1024 };
static_assert((int)CARDIAC_BLOCK == (int)WARP);

// The usual solver has a kernel of its own, which needs fewer registers.
template <int MODEL, bool USUAL>
static __global__ void __launch_bounds__(THREADS, USUAL ? 4 : 2)
    advance(const __grid_constant__ views views, const __grid_constant__ cardiac_args args,
            int64_t count)
{
    const int64_t item = (int64_t)blockIdx.x * ITEMS + threadIdx.x / WARP;
    const int node = (int)threadIdx.x % WARP;
    if (item >= count)
        return;
    advance_nodes(&views, &args, item, node, VIEW_ITEM(cardiac_clock, &views, CLOCKS, item)->steps,
                  MODEL, USUAL);
    __syncwarp();
    if (node == 0)
        advance_clock(&views, &args, item);
}

CUDA_KERNEL(cardiac_step)
{
#define KERNELS_OF(name) {advance<MODEL_##name, false>, advance<MODEL_##name, true>},
    static void (*const KERNELS[][2])(views, cardiac_args, int64_t) = {EACH_MODEL(KERNELS_OF)};
    const cardiac_args &args = args_of<cardiac_args>(call);
    const auto kernel = KERNELS[args.model][args.solver == RUSH_LARSEN && args.steps == 1];
    kernel<<<(unsigned)divide_up(call->count, ITEMS), THREADS, 0, stream_of(call)>>>(
        views_of(call), args, call->count);
}

static __global__ void survey(const __grid_constant__ views views,
                              const __grid_constant__ cardiac_args args, int64_t count)
{
    double sums[1 + CARDIAC_MOST_ELECTRODES] = {};
    for (int64_t item = blockIdx.x * ITEMS + threadIdx.x / WARP; item < count;
         item += (int64_t)gridDim.x * ITEMS)
        survey_node(&views, &args, item, (int)threadIdx.x % WARP, sums);
    for (int s = 0; s <= args.electrodes; s++)
        yoke_reduce_warp(YOKE_SUM, sums[s], VIEW_ITEM(double, &views, SURVEY, 0) + s);
}

CUDA_KERNEL(cardiac_survey)
{
    survey<<<(unsigned)clamp(divide_up(call->count, ITEMS), 1, SURVEY_BLOCKS), THREADS, 0,
             stream_of(call)>>>(views_of(call), args_of<cardiac_args>(call), call->count);
}
