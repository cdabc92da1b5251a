// clang-tidy cannot read the device headers of a newer CUDA than its own. These declarations stand
// in for the little that the kernels use.
#pragma clang system_header
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define __CUDACC__
#define __CUDA_RUNTIME_H__
#define __STARPU_CUSPARSE_H__
#include <__clang_cuda_builtin_vars.h>
#include <cuda_runtime_api.h>

extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = 0);
extern "C" cudaError_t cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
template <typename Kernel> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *, Kernel *);
template <typename Kernel> cudaError_t cudaFuncSetAttribute(Kernel *, cudaFuncAttribute, int);
template <typename T> cudaError_t cudaMalloc(T **, size_t);
template <typename T> __device__ T __ldcs(const T *);
template <typename T> __device__ T __shfl_up_sync(unsigned, T, int);
__device__ unsigned __ballot_sync(unsigned, int);
__device__ int __any_sync(unsigned, int), __popc(unsigned), __ffs(int);
template <typename T> __device__ T min(T, T);
template <typename T> __device__ T max(T, T);
template <typename T> __device__ T __shfl_down_sync(unsigned, T, int);
__device__ long long atomicMax(long long *, long long);
__device__ unsigned long long atomicCAS(unsigned long long *, unsigned long long,
                                        unsigned long long);
__device__ long long __double_as_longlong(double);
__device__ double __longlong_as_double(long long);
__device__ double atomicAdd(double *, double), log(double), ldexp(double, int), rint(double);
template <typename T> __device__ T __shfl_xor_sync(unsigned, T, int);
__device__ long long clock64();
__device__ void __nanosleep(unsigned);
__device__ double fabs(double), sqrt(double), floor(double), fmax(double, double),
    fmin(double, double);
__device__ bool isnan(double);
__device__ void *memcpy(void *, const void *, size_t);
__device__ double expm1(double), pow(double, double);
__device__ void __syncwarp();
