/* GPU memory that grows and shrinks in place, through the driver's virtual memory functions. */
#include "runtime/gpu_cuda.h"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>

/* Looked up at run time, so that one binary also starts on machines with no driver. */
#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuCtxGetDevice)                                                                              \
    X(cuMemAddressReserve)                                                                         \
    X(cuMemAddressFree)                                                                            \
    X(cuMemCreate)                                                                                 \
    X(cuMemRelease)                                                                                \
    X(cuMemMap)                                                                                    \
    X(cuMemUnmap)                                                                                  \
    X(cuMemSetAccess)

#define DECLARE(name) __typeof__(name) *(name);
static struct {
    DRIVER_FUNCTIONS(DECLARE)
    bool complete;
} driver;

static void load_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    driver.complete = library != NULL;
#define LOAD(name)                                                                                 \
    driver.complete = driver.complete && (*(void **)&driver.name = dlsym(library, #name));
    DRIVER_FUNCTIONS(LOAD)
}

yoke_status gpu_memory_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    YOKE_REQUIRE(driver.complete, YOKE_ERR_RUN,
                 "the NVIDIA driver lacks virtual memory management; update it");
    return YOKE_OK;
}

char *gpu_reserve(const struct gpu *gpu, size_t bytes)
{
    CUdeviceptr address = 0;
    if (cudaSetDevice(gpu->number) != cudaSuccess ||
        driver.cuMemAddressReserve(&address, bytes, 0, 0, 0) != CUDA_SUCCESS)
        return NULL;
    return (char *)address; /* NOLINT(performance-no-int-to-ptr): the driver's type */
}

void gpu_unreserve(const struct gpu *gpu, char *address, size_t bytes)
{
    cudaSetDevice(gpu->number);
    driver.cuMemAddressFree((CUdeviceptr)address, bytes);
}

bool gpu_map(const struct gpu *gpu, char *address, size_t bytes)
{
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .location.type = CU_MEM_LOCATION_TYPE_DEVICE};
    CUmemGenericAllocationHandle memory = 0;
    if (cudaSetDevice(gpu->number) != cudaSuccess ||
        driver.cuCtxGetDevice(&properties.location.id) != CUDA_SUCCESS ||
        driver.cuMemCreate(&memory, bytes, &properties, 0) != CUDA_SUCCESS)
        return false;
    const bool mapped = driver.cuMemMap((CUdeviceptr)address, bytes, 0, memory, 0) == CUDA_SUCCESS;
    driver.cuMemRelease(memory); /* The mapping keeps it. */
    if (!mapped)
        return false;

    const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    if (driver.cuMemSetAccess((CUdeviceptr)address, bytes, &access, 1) == CUDA_SUCCESS)
        return true;
    gpu_unmap(gpu, address, bytes);
    return false;
}

void gpu_unmap(const struct gpu *gpu, char *address, size_t bytes)
{
    cudaSetDevice(gpu->number);
    driver.cuMemUnmap((CUdeviceptr)address, bytes);
}
