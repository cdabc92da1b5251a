// The CUDA half of yoke_kernel.h, which includes it.
#ifndef YOKE_KERNEL_CUH
#define YOKE_KERNEL_CUH

#include "yoke.h"

#define YOKE_INLINE static __device__ __forceinline__

enum { YOKE_BLOCK = 256, YOKE_MOST_BLOCKS = 1 << 30, YOKE_REDUCING_BLOCKS = 1024 };

static constexpr __host__ __device__ bool yoke_reduces(yoke_access access)
{
    return access >= YOKE_SUM && access <= YOKE_MIN;
}

// A NaN wins, so that a failed computation shows.
YOKE_INLINE double yoke_reduced(yoke_access reduction, double a, double b)
{
    if (reduction == YOKE_SUM)
        return a + b;
    return isnan(a) || (reduction == YOKE_MAX ? a > b : a < b) ? a : b;
}

// Every thread of a warp calls this.
YOKE_INLINE void yoke_reduce_warp(yoke_access reduction, double value, double *into)
{
    for (int distance = 16; distance > 0; distance /= 2)
        value = yoke_reduced(reduction, value, __shfl_down_sync(~0U, value, distance));
    if ((threadIdx.y * blockDim.x + threadIdx.x) % 32 != 0)
        return;
    if (reduction == YOKE_SUM) {
        atomicAdd(into, value);
        return;
    }
    auto *bits = reinterpret_cast<unsigned long long *>(into);
    for (unsigned long long seen = *bits, expected = ~seen; seen != expected;) {
        expected = seen;
        const auto next = (unsigned long long)__double_as_longlong(
            yoke_reduced(reduction, __longlong_as_double((long long)seen), value));
        if (next != seen)
            seen = atomicCAS(bits, expected, next);
    }
}

// Each thread reduces into doubles of its own, as on the cores. The loops over views and values
// have constant bounds, so that those doubles stay in registers.
template <typename Kernel, typename Args, yoke_access... ACCESS>
static __global__ void yoke_for_each_item(yoke_call call, const Args args)
{
    constexpr int VIEWS = sizeof...(ACCESS);
    constexpr yoke_access access[] = {ACCESS...};
    double own[VIEWS][YOKE_MAX_SCALAR];
    double *scalars[VIEWS];
#pragma unroll
    for (int v = 0; v < VIEWS; v++) {
        scalars[v] = static_cast<double *>(call.views[v].data);
        if (!yoke_reduces(access[v]))
            continue;
        const double limit = access[v] == YOKE_MAX ? -INFINITY : INFINITY;
#pragma unroll
        for (int k = 0; k < YOKE_MAX_SCALAR; k++)
            own[v][k] = access[v] == YOKE_SUM ? 0 : limit;
        call.views[v].data = own[v];
    }

    const int64_t stride = (int64_t)gridDim.x * YOKE_BLOCK;
    for (int64_t i = (int64_t)blockIdx.x * YOKE_BLOCK + threadIdx.x; i < call.count; i += stride)
        Kernel::item(&call, &args, i);

#pragma unroll
    for (int v = 0; v < VIEWS; v++) {
#pragma unroll
        for (int k = 0; k < YOKE_MAX_SCALAR; k++)
            if (yoke_reduces(access[v]) && k * sizeof(double) < call.item_sizes[v])
                yoke_reduce_warp(access[v], own[v][k], scalars[v] + k);
    }
}

template <typename Kernel, typename Args, yoke_access... ACCESS>
static void yoke_launch_items(const yoke_call *call)
{
    const int64_t most = (yoke_reduces(ACCESS) || ...) ? YOKE_REDUCING_BLOCKS : YOKE_MOST_BLOCKS;
    const int64_t needed = (call->count + YOKE_BLOCK - 1) / YOKE_BLOCK;
    const auto blocks = (unsigned)(needed < most ? needed : most);
    auto *stream = static_cast<cudaStream_t>(call->stream);
    const Args args = call->codelet->args_size ? *static_cast<const Args *>(call->args) : Args{};
    yoke_for_each_item<Kernel, Args, ACCESS...><<<blocks, YOKE_BLOCK, 0, stream>>>(*call, args);
}

#define YOKE_KERNEL(kernel, type, ...)                                                             \
    YOKE_ITEM_FUNCTION(kernel, type);                                                              \
    struct kernel##_on_gpu {                                                                       \
        YOKE_INLINE void item(const yoke_call *call, const type *args, int64_t i)                  \
        {                                                                                          \
            kernel##_item(call, args, i);                                                          \
        }                                                                                          \
    };                                                                                             \
    extern "C" void kernel##_cuda(const yoke_call *call)                                           \
    {                                                                                              \
        yoke_launch_items<kernel##_on_gpu, type, __VA_ARGS__>(call);                               \
    }                                                                                              \
    YOKE_ITEM_FUNCTION(kernel, type)

#endif
