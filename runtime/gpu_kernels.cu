// The runtime's own kernels: reductions of scalars, small copies, and the wait that slows a GPU
// down.
#include "runtime/gpu_cuda.h"

static __global__ void reduce(double *into, const double *values, yoke_access reduction)
{
    const unsigned i = threadIdx.x;
    into[i] =
        values ? reduction_combine(reduction, into[i], values[i]) : reduction_identity(reduction);
}

enum { COPY_THREADS = 256, HOP_THREADS = 64 };

static __global__ void copy_hops(char *to, const char *from, const hop *hops)
{
    const hop own = hops[blockIdx.x];
    for (int64_t word = threadIdx.x; word < own.bytes / 4; word += HOP_THREADS)
        reinterpret_cast<int *>(to + own.to)[word] =
            reinterpret_cast<const int *>(from + own.from)[word];
}

static __global__ void copy_all(const __grid_constant__ copies copies)
{
    const copy &own = copies.each[blockIdx.y];
    const size_t at = ((size_t)blockIdx.x * COPY_THREADS + threadIdx.x) * sizeof(uint4);
    if (at + sizeof(uint4) <= own.bytes)
        *reinterpret_cast<uint4 *>(own.to + at) = *reinterpret_cast<const uint4 *>(own.from + at);
    else
        for (size_t byte = at; byte < own.bytes; byte++)
            own.to[byte] = own.from[byte];
}

static __device__ unsigned long long nanoseconds()
{
    unsigned long long now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

static __device__ void wait_until(unsigned long long time)
{
    while (nanoseconds() < time)
        __nanosleep(200);
}

// The host queues the job's kernels during this wait, which comes off the stretch. Otherwise the
// time that it takes to launch them would be multiplied too.
static __device__ unsigned long long lead(double factor)
{
    return (unsigned long long)fmin(40000.0, 2000 * (factor - 1));
}

static __global__ void stamp_time(unsigned long long *stamp, double factor)
{
    wait_until(nanoseconds() + lead(factor));
    *stamp = nanoseconds();
}

// Between the two stamps lies the time from one launch to the next. A slower GPU's is no longer,
// and nor are the seconds that its host codelets have `waited` for letters.
static __global__ void stretch(const unsigned long long stamps[2], double factor, int launches,
                               double waited)
{
    const double length = fmax(0.0, (double)(nanoseconds() - stamps[1]) -
                                        (double)(stamps[1] - stamps[0]) * launches - 1e9 * waited);
    wait_until(nanoseconds() + (unsigned long long)(length * (factor - 1)) - lead(factor));
}

cudaError_t gpu_load_kernels(void)
{
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, reduce);
    cudaFuncGetAttributes(&attributes, copy_all);
    cudaFuncGetAttributes(&attributes, copy_hops);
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

void gpu_launch_hops(const struct op *op, cudaStream_t stream)
{
    const yoke_view *views = op->call.views;
    copy_hops<<<(unsigned)views[2].count, HOP_THREADS, 0, stream>>>(
        (char *)views[0].data, (const char *)views[1].data, (const hop *)views[2].data);
}

void gpu_launch_copies(const struct copies *copies, cudaStream_t stream)
{
    size_t most = 0;
    for (int i = 0; i < copies->count; i++)
        most = copies->each[i].bytes > most ? copies->each[i].bytes : most;
    const dim3 blocks((unsigned)((most - 1) / (COPY_THREADS * sizeof(uint4)) + 1), copies->count);
    copy_all<<<blocks, COPY_THREADS, 0, stream>>>(*copies);
}

void gpu_launch_stamp(unsigned long long stamps[2], double factor, cudaStream_t stream)
{
    stamp_time<<<1, 1, 0, stream>>>(stamps, factor);
    stamp_time<<<1, 1, 0, stream>>>(stamps + 1, 1);
}

void gpu_launch_stretch(const unsigned long long stamps[2], double factor, int launches,
                        double waited, cudaStream_t stream)
{
    stretch<<<1, 1, 0, stream>>>(stamps, factor, launches, waited);
}
