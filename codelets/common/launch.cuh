// What the codelets' CUDA files share.
#ifndef CODELETS_LAUNCH_CUH
#define CODELETS_LAUNCH_CUH

#include "codelets/common/variant.h"
#include "yoke_kernel.cuh"

constexpr int WARP = 32;
constexpr int64_t MOST_LAYERS = 65535; // CUDA's limit of a grid's depth

static inline __host__ __device__ int64_t divide_up(int64_t count, int64_t each)
{
    return (count + each - 1) / each;
}

static inline int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

static inline cudaStream_t stream_of(const yoke_call *call)
{
    return static_cast<cudaStream_t>(call->stream);
}

/** Of the GPU that the calling thread drives. */
static inline int device_attribute(cudaDeviceAttr attribute)
{
    int device = 0;
    int value = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&value, attribute, device);
    return value;
}

template <typename T> static inline T *view_of(const yoke_call *call, int index)
{
    return static_cast<T *>(call->views[index].data);
}

template <typename T> static inline const T &args_of(const yoke_call *call)
{
    return *static_cast<const T *>(call->args);
}

/** Combine a value from each thread of a full warp. Its first thread gets the result. */
template <typename T, typename Combine> HOST_DEVICE T warp_reduce(T value, Combine combine)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value = combine(value, __shfl_down_sync(~0U, value, distance));
    return value;
}

/** The sum of a value from this thread of a full warp and from those before it. */
HOST_DEVICE int warp_scan(int value)
{
    for (int distance = 1; distance < WARP; distance *= 2) {
        const int before = __shfl_up_sync(~0U, value, distance);
        value += (int)threadIdx.x % WARP >= distance ? before : 0;
    }
    return value;
}

#endif
