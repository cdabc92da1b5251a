/* Finding and opening CUDA devices. */
#include "runtime/gpu_cuda.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    OLDEST_CAPABILITY = 75,
    /* Left free for StarPU's buffers, graphs and kernels that have yet to be loaded. */
    HEADROOM_BYTES = 384 << 20
};

int gpu_survey(struct gpu_card cards[], int most, char *notice, size_t size)
{
    int driver = 0;
    int present = 0;
    cudaDriverGetVersion(&driver);
    const cudaError_t error = driver > 0 ? cudaGetDeviceCount(&present) : cudaErrorNoDevice;
    if (error == cudaErrorInsufficientDriver)
        snprintf(notice, size,
                 "the NVIDIA driver supports CUDA %d.%d but Yoke was built with CUDA %d; update "
                 "the driver, or build with an older toolkit",
                 driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    else if (error != cudaSuccess && error != cudaErrorNoDevice && error != cudaErrorStubLibrary)
        snprintf(notice, size, "CUDA cannot start (%s); check the driver with nvidia-smi",
                 cudaGetErrorString(error));

    int usable = 0;
    for (int number = 0; error == cudaSuccess && number < present && usable < most; number++) {
        struct cudaDeviceProp card = {};
        cudaGetDeviceProperties(&card, number);
        if (card.major * 10 + card.minor < OLDEST_CAPABILITY) {
            snprintf(notice, size, "the %.100s is sm_%d%d, and Yoke needs a card from sm_%d up",
                     card.name, card.major, card.minor, OLDEST_CAPABILITY);
            continue;
        }
        cards[usable].number = number;
        memcpy(cards[usable].uuid, card.uuid.bytes, sizeof cards->uuid);
        snprintf(cards[usable].bus, sizeof cards->bus, "%04x:%02x:%02x.0", card.pciDomainID,
                 card.pciBusID, card.pciDeviceID);
        cards[usable].multiprocessors = card.multiProcessorCount;
        int double_cost = 0;
        cudaDeviceGetAttribute(&double_cost, cudaDevAttrSingleToDoublePrecisionPerfRatio, number);
        cards[usable].slow_doubles = double_cost > 4;
        snprintf(cards[usable++].model, sizeof cards->model, "%.127s", card.name);
    }
    return usable;
}

yoke_status gpu_open(int number, struct gpu **out, uint64_t *memory, bool *can_spill)
{
    struct gpu *gpu = *out = calloc(1, sizeof *gpu);
    YOKE_REQUIRE(gpu, YOKE_ERR_RUN, "out of memory");
    gpu->number = number;
    const cudaError_t error = gpu_load_kernels();
    YOKE_REQUIRE(
        error == cudaSuccess, YOKE_ERR_RUN, "%s; %s, or use --sched cpu", cudaGetErrorString(error),
        error == cudaErrorMemoryAllocation ? "free some of the card's"
                                           : "build with this card in CMAKE_CUDA_ARCHITECTURES");
    YOKE_TRY(gpu_memory_open(gpu, can_spill));
    CUDA_TRY(cudaMalloc(&gpu->scratch, YOKE_SCRATCH_BYTES));
    CUDA_TRY(cudaMalloc((void **)&gpu->stamps, 2 * sizeof *gpu->stamps));

    size_t free_bytes = 0;
    size_t total_bytes = 0;
    CUDA_TRY(cudaMemGetInfo(&free_bytes, &total_bytes));
    *memory = free_bytes > HEADROOM_BYTES ? free_bytes - HEADROOM_BYTES : 0;
    return YOKE_OK;
}

void gpu_close(struct gpu *gpu)
{
    if (!gpu)
        return;
    for (struct graph *graph = gpu->graphs; graph < gpu->graphs + KEPT_GRAPHS; graph++) {
        if (graph->executable)
            cudaGraphExecDestroy(graph->executable);
        free(graph->ops);
    }
    gpu_close_trips(gpu);
    gpu_close_mirror(gpu);
    gpu_close_marks(gpu);
    cudaFree(gpu->scratch);
    cudaFree(gpu->stamps);
    free(gpu);
}
