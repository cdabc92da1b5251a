// The runtime's own kernels: reductions of scalars, and the wait that slows a GPU down.
#include "runtime/gpu_cuda.h"

static __global__ void reduce(double *into, const double *values, yoke_access reduction)
{
    const unsigned i = threadIdx.x;
    into[i] =
        values ? reduction_combine(reduction, into[i], values[i]) : reduction_identity(reduction);
}

static __device__ unsigned long long nanoseconds()
{
    unsigned long long now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

static __global__ void stamp_time(unsigned long long *stamp)
{
    *stamp = nanoseconds();
}

static __global__ void stretch(const unsigned long long *stamp, double factor)
{
    const unsigned long long start = *stamp;
    const auto length = (unsigned long long)((double)(nanoseconds() - start) * factor);
    while (nanoseconds() - start < length)
        __nanosleep(200);
}

cudaError_t gpu_load_kernels(void)
{
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, reduce);
    cudaFuncGetAttributes(&attributes, stamp_time);
    cudaFuncGetAttributes(&attributes, stretch);
    return cudaGetLastError();
}

void gpu_launch_reduction(const struct op *op, cudaStream_t stream)
{
    const yoke_view *views = op->call.views;
    reduce<<<1, (unsigned)(op->bytes / sizeof(double)), 0, stream>>>(
        (double *)views[0].data, (const double *)views[1].data, op->reduction);
}

void gpu_launch_stamp(unsigned long long *stamp, cudaStream_t stream)
{
    stamp_time<<<1, 1, 0, stream>>>(stamp);
}

void gpu_launch_stretch(const unsigned long long *stamp, double factor, cudaStream_t stream)
{
    stretch<<<1, 1, 0, stream>>>(stamp, factor);
}
