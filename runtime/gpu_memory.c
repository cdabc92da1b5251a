/* GPU memory that grows and shrinks in place, through the driver's virtual memory functions. */
#include "runtime/gpu_cuda.h"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>

/* Drivers know these from 12.2 on, whatever the toolkit's header does. */
#define HOST_NUMA_LOCATION ((CUmemLocationType)3)
#define HOST_NUMA_ID ((CUdevice_attribute)134)

enum { TRIAL_BYTES = 2 << 20 };

/* Looked up at run time, so that one binary also starts on machines with no driver. */
#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuCtxGetDevice)                                                                              \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuMemRetainAllocationHandle)                                                                 \
    X(cuMemAddressReserve)                                                                         \
    X(cuMemAddressFree)                                                                            \
    X(cuMemCreate)                                                                                 \
    X(cuMemRelease)                                                                                \
    X(cuMemMap)                                                                                    \
    X(cuMemUnmap)                                                                                  \
    X(cuMemSetAccess)

#define DECLARE(name) typeof(name) *(name);
static struct {
    DRIVER_FUNCTIONS(DECLARE)
    bool complete;
} driver;

static void load_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    driver.complete = library != nullptr;
#define LOAD(name)                                                                                 \
    driver.complete = driver.complete && (*(void **)&driver.name = dlsym(library, #name));
    DRIVER_FUNCTIONS(LOAD)
}

static CUmemAllocationProp memory_at(const struct gpu *gpu, bool main_memory)
{
    return (CUmemAllocationProp){
        .type = CU_MEM_ALLOCATION_TYPE_PINNED,
        .location = {main_memory ? HOST_NUMA_LOCATION : CU_MEM_LOCATION_TYPE_DEVICE,
                     main_memory ? gpu->host_node : gpu->ordinal}};
}

yoke_status gpu_memory_open(struct gpu *gpu, bool *can_spill)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    YOKE_REQUIRE(driver.complete && driver.cuCtxGetDevice(&gpu->ordinal) == CUDA_SUCCESS,
                 YOKE_ERR_RUN, "the NVIDIA driver lacks virtual memory management; update it");
    if (driver.cuDeviceGetAttribute(&gpu->host_node, HOST_NUMA_ID, gpu->ordinal) != CUDA_SUCCESS ||
        gpu->host_node < 0)
        gpu->host_node = 0;

    char *address = gpu_reserve(gpu, TRIAL_BYTES);
    *can_spill = address && gpu_map(gpu, address, TRIAL_BYTES, true);
    if (*can_spill)
        gpu_unmap(gpu, address, TRIAL_BYTES);
    if (address)
        gpu_unreserve(gpu, address, TRIAL_BYTES);
    return YOKE_OK;
}

char *gpu_reserve(const struct gpu *gpu, size_t bytes)
{
    CUdeviceptr address = 0;
    if (cudaSetDevice(gpu->number) != cudaSuccess ||
        driver.cuMemAddressReserve(&address, bytes, 0, 0, 0) != CUDA_SUCCESS)
        return nullptr;
    return (char *)address; /* NOLINT(performance-no-int-to-ptr): the driver's type */
}

void gpu_unreserve(const struct gpu *gpu, char *address, size_t bytes)
{
    cudaSetDevice(gpu->number);
    driver.cuMemAddressFree((CUdeviceptr)address, bytes);
}

/* Takes over the caller's hold on `memory`. */
static bool map_memory(const struct gpu *gpu, char *address, size_t bytes,
                       CUmemGenericAllocationHandle memory)
{
    const bool mapped = driver.cuMemMap((CUdeviceptr)address, bytes, 0, memory, 0) == CUDA_SUCCESS;
    driver.cuMemRelease(memory); /* The mapping keeps it. */
    if (!mapped)
        return false;

    const CUmemAccessDesc access = {memory_at(gpu, false).location,
                                    CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    if (driver.cuMemSetAccess((CUdeviceptr)address, bytes, &access, 1) == CUDA_SUCCESS)
        return true;
    gpu_unmap(gpu, address, bytes);
    return false;
}

bool gpu_map(const struct gpu *gpu, char *address, size_t bytes, bool main_memory)
{
    const CUmemAllocationProp properties = memory_at(gpu, main_memory);
    CUmemGenericAllocationHandle memory = 0;
    return cudaSetDevice(gpu->number) == cudaSuccess &&
           driver.cuMemCreate(&memory, bytes, &properties, 0) == CUDA_SUCCESS &&
           map_memory(gpu, address, bytes, memory);
}

bool gpu_alias(const struct gpu *gpu, char *address, char *from, size_t bytes)
{
    CUmemGenericAllocationHandle memory = 0;
    return cudaSetDevice(gpu->number) == cudaSuccess &&
           driver.cuMemRetainAllocationHandle(&memory, from) == CUDA_SUCCESS &&
           map_memory(gpu, address, bytes, memory);
}

bool gpu_rehouse(const struct gpu *gpu, char *address, size_t bytes, bool main_memory)
{
    char *fresh = gpu_reserve(gpu, bytes);
    if (!fresh)
        return false;
    bool moved = gpu_map(gpu, fresh, bytes, main_memory);
    if (moved) {
        moved = cudaMemcpyAsync(fresh, address, bytes, cudaMemcpyDeviceToDevice,
                                cudaStreamPerThread) == cudaSuccess &&
                cudaStreamSynchronize(cudaStreamPerThread) == cudaSuccess;
        gpu_unmap(gpu, address, bytes);
        moved &= gpu_alias(gpu, address, fresh, bytes);
        gpu_unmap(gpu, fresh, bytes);
    }
    gpu_unreserve(gpu, fresh, bytes);
    return moved;
}

void gpu_unmap(const struct gpu *gpu, char *address, size_t bytes)
{
    cudaSetDevice(gpu->number);
    driver.cuMemUnmap((CUdeviceptr)address, bytes);
}
