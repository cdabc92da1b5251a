#include "bench/ceilings.h"

#include <algorithm>

constexpr int BLOCKS = 1 << 14, THREADS = 256, CHAINS = 8, TURNS = 1 << 12;

template <typename Real> static __global__ void multiply_add(Real factor, Real *out)
{
    Real chains[CHAINS];
    for (int c = 0; c < CHAINS; c++)
        chains[c] = (Real)(threadIdx.x + c);
#pragma unroll 64
    for (int turn = 0; turn < TURNS; turn++)
        for (Real &chain : chains)
            chain = chain * factor + 1;
    Real sum = 0;
    for (const Real chain : chains)
        sum += chain;
    out[blockIdx.x * THREADS + threadIdx.x] = sum;
}

template <typename Launch> static double best_rate(double work, Launch launch)
{
    cudaEvent_t marks[2];
    for (cudaEvent_t &mark : marks)
        cudaEventCreate(&mark);
    double best = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        cudaEventRecord(marks[0]);
        launch();
        cudaEventRecord(marks[1]);
        cudaEventSynchronize(marks[1]);
        float milliseconds = 0;
        cudaEventElapsedTime(&milliseconds, marks[0], marks[1]);
        best = std::max(best, 1e3 * work / milliseconds);
    }
    for (cudaEvent_t mark : marks)
        cudaEventDestroy(mark);
    return best;
}

template <typename Real> static double arithmetic_rate(void *memory)
{
    return best_rate(1.0 * BLOCKS * THREADS * CHAINS * TURNS, [memory] {
        multiply_add<<<BLOCKS, THREADS>>>((Real)0.5, static_cast<Real *>(memory));
    });
}

bool gpu_ceilings(ceilings *out)
{
    char *memory = nullptr;
    if (cudaMalloc(&memory, 2 * (size_t)COPIED_BYTES) != cudaSuccess)
        return false;
    *out = {best_rate(2 * (double)COPIED_BYTES,
                      [memory] {
                          cudaMemcpyAsync(memory + COPIED_BYTES, memory, COPIED_BYTES,
                                          cudaMemcpyDeviceToDevice);
                      }),
            arithmetic_rate<double>(memory), arithmetic_rate<float>(memory)};
    cudaFree(memory);
    return cudaGetLastError() == cudaSuccess;
}
