/* What timelines need of CUDA: a job's times from events, and NVTX ranges. */
#include "runtime/gpu_cuda.h"
#include "runtime/runtime.h"

#include <nvtx3/nvToolsExt.h>

/* CUDA gives intervals as floats, which would be too coarse over a long one. */
static const float LONGEST_MILLISECONDS = 100;

static yoke_status open_marks(struct gpu *gpu, cudaStream_t stream)
{
    CUDA_TRY(cudaEventCreate(&gpu->anchor));
    for (int i = 0; i < MARKS; i++)
        CUDA_TRY(cudaEventCreate(&gpu->marks[i]));
    CUDA_TRY(cudaEventRecord(gpu->anchor, stream));
    CUDA_TRY(cudaEventSynchronize(gpu->anchor));
    gpu->anchor_time = clock_seconds();
    return YOKE_OK;
}

void gpu_close_marks(struct gpu *gpu)
{
    for (int i = 0; i < MARKS && gpu->marks[i]; i++)
        cudaEventDestroy(gpu->marks[i]);
    if (gpu->anchor)
        cudaEventDestroy(gpu->anchor);
}

yoke_status gpu_mark(struct gpu *gpu, cudaStream_t stream)
{
    if (!gpu->anchor)
        YOKE_TRY(open_marks(gpu, stream));
    CUDA_TRY(cudaEventRecord(gpu->marks[gpu->marked++ % MARKS], stream));
    return YOKE_OK;
}

void gpu_times(struct gpu *gpu, double times[2])
{
    cudaEvent_t *began = &gpu->marks[gpu->read++ % MARKS];
    cudaEvent_t ended = gpu->marks[gpu->read++ % MARKS];
    float since = 0;
    float length = 0;
    if (cudaEventElapsedTime(&since, gpu->anchor, *began) != cudaSuccess ||
        cudaEventElapsedTime(&length, *began, ended) != cudaSuccess)
        return;
    /* The two clocks drift apart, but no job ends later than the host sees it end. */
    gpu->anchor_time = fmin(gpu->anchor_time, clock_seconds() - 1e-3 * since - 1e-3 * length);
    times[0] = gpu->anchor_time + 1e-3 * since;
    times[1] = times[0] + 1e-3 * length;
    if (since > LONGEST_MILLISECONDS) {
        cudaEvent_t spare = gpu->anchor;
        gpu->anchor = *began;
        gpu->anchor_time = times[0];
        *began = spare;
    }
}

void gpu_range_begin(const char *name)
{
    nvtxRangePushA(name);
}

void gpu_range_end(void)
{
    nvtxRangePop();
}
