/* Preload this to make one card look like several. LOGICAL_GPUS lists their free memory in MiB,
 * such as "4096,64". They share the card's time, so this tests logic and not speed. */
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#pragma GCC visibility push(default)

#define QUOTE(name) #name
/* The runtime's own function, under the name that its header may have turned `name` into. */
#define REAL(name) ((typeof(name) *)dlsym(RTLD_NEXT, QUOTE(name)))

static thread_local int current;

/* Entry number `index` of the list; 0 past its end. */
static size_t listed_bytes(int index)
{
    char *at = getenv("LOGICAL_GPUS");
    size_t mebibytes = 0;
    for (int i = 0; at && i <= index; i++, at += *at == ',')
        mebibytes = strtoul(at, &at, 10);
    return mebibytes << 20;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    const cudaError_t error = REAL(cudaGetDeviceCount)(count);
    for (*count = 0; error == cudaSuccess && listed_bytes(*count) > 0;)
        ++*count;
    return error;
}

cudaError_t cudaSetDevice(int device)
{
    current = device;
    return listed_bytes(device) ? REAL(cudaSetDevice)(0) : cudaErrorInvalidDevice;
}

/* LOGICAL_GPUS_FIRST shifts which cards these are, as CUDA_VISIBLE_DEVICES would. */
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    const cudaError_t error = REAL(cudaGetDeviceProperties)(prop, 0);
    const int card = device + (int)strtol(getenv("LOGICAL_GPUS_FIRST") ?: "0", nullptr, 10);
    prop->uuid.bytes[0] = (char)card;
    snprintf(prop->name, sizeof prop->name, "logical card %d", card);
    return error;
}

/* LOGICAL_GPUS_DOUBLE_COST is how many times as fast the cards claim to be on floats. */
cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    (void)device;
    const cudaError_t error = REAL(cudaDeviceGetAttribute)(value, attr, 0);
    if (attr == cudaDevAttrSingleToDoublePrecisionPerfRatio)
        *value = (int)strtol(getenv("LOGICAL_GPUS_DOUBLE_COST") ?: "2", nullptr, 10);
    return error;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    const cudaError_t error = REAL(cudaMemGetInfo)(free, total);
    *free = listed_bytes(current) < *free ? listed_bytes(current) : *free;
    return error;
}

/* A reset would pull the card from under the others. */
cudaError_t cudaDeviceReset(void)
{
    return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice)
{
    *canAccessPeer = device != peerDevice;
    return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned flags)
{
    (void)peerDevice, (void)flags;
    return cudaSuccess;
}

cudaError_t cudaMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t count)
{
    (void)dstDevice, (void)srcDevice;
    return cudaMemcpy(dst, src, count, cudaMemcpyDeviceToDevice);
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice,
                                size_t count, cudaStream_t stream)
{
    (void)dstDevice, (void)srcDevice;
    return cudaMemcpyAsync(dst, src, count, cudaMemcpyDeviceToDevice, stream);
}

#pragma GCC visibility pop
