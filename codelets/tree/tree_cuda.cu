#include "codelets/common/launch.cuh"
#include "codelets/tree/climb.h"
#include "codelets/tree/keys.h"

enum { THREADS = 256 };
static_assert((int)THREADS >= (int)SCOUTS, "a scout has a thread");

static __global__ void choose_frame(growth growth)
{
    __shared__ double values[SCOUTS];
    __shared__ double found[4]; // the centre, and the radius
    const int scouts = scout_count(&growth);
    const int s = (int)threadIdx.x;
    for (int k = 0; k <= 3; k++) {
        if (s < scouts)
            values[s] = k < 3 ? scout_at(&growth, s, k) : scout_distance(&growth, s, found);
        __syncthreads();
        if (s < scouts)
            offer_quantile(values, scouts, s, k < 3 ? 5 : 9, &found[k]);
        __syncthreads();
    }
    if (s == 0)
        *growth.frame = {{found[0], found[1], found[2]}, frame_scale(found[3])};
}

HOST_DEVICE int32_t own_index()
{
    return (int32_t)(blockIdx.x * THREADS + threadIdx.x);
}

static __global__ void make_keys(growth growth)
{
    if (own_index() < growth.sorting.count)
        make_key(&growth, own_index());
}

static __global__ void order_bodies(growth growth)
{
    if (own_index() < growth.padded)
        put_in_order(&growth, own_index());
}

static __global__ void climb_from_leaves(growth growth)
{
    if (own_index() < leaf_count(&growth))
        climb(&growth, own_index());
}

CUDA_KERNEL(tree_grow)
{
    const growth growth = growth_of(call);
    cudaStream_t stream = stream_of(call);
    const auto blocks = (unsigned)divide_up(growth.padded, THREADS);
    choose_frame<<<1, THREADS, 0, stream>>>(growth);
    make_keys<<<blocks, THREADS, 0, stream>>>(growth);
    sort_on_gpu(&growth.sorting, stream);
    order_bodies<<<blocks, THREADS, 0, stream>>>(growth);
    climb_from_leaves<<<(unsigned)divide_up(growth.most_leaves, THREADS), THREADS, 0, stream>>>(
        growth);
}
