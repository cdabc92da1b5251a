#include "codelets/tree/sort.h"

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>

struct precedes {
    __device__ bool operator()(const key &a, const key &b) const
    {
        return key_precedes(a, b);
    }
};

struct ends_leaf {
    const key *keys;
    int32_t count;

    __device__ bool operator()(int32_t i) const
    {
        return key_ends_leaf(keys, count, i);
    }
};

// A launch that cannot succeed, which is how a CUDA function reports a failure.
static __global__ void refuse()
{
}

void sort_on_gpu(const sorting *sorting, void *stream)
{
    auto *on = static_cast<cudaStream_t>(stream);
    const int32_t count = sorting->count;
    size_t bytes = (size_t)count * SORT_SPARE_EACH + SORT_SPARE_MORE;
    if (cub::DeviceMergeSort::SortKeys(sorting->spare, bytes, sorting->keys, count, precedes{},
                                       on) != cudaSuccess ||
        cub::DeviceSelect::If(sorting->spare, bytes, thrust::counting_iterator<int32_t>(0),
                              sorting->lasts, sorting->leaves, count,
                              ends_leaf{sorting->keys, count}, on) != cudaSuccess)
        refuse<<<0, 0, 0, on>>>();
}
