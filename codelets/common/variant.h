/* A codelet's files are compiled once for each precision, and its CPU file once more for each
 * instruction set. This header gives each build its types and its names. */
#ifndef CODELETS_VARIANT_H
#define CODELETS_VARIANT_H

#include "codelets/common/simd_level.h"
#include "yoke.h"

#ifdef __CUDACC__
#define HOST_DEVICE static __device__ __forceinline__
#define LINKAGE extern "C"
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#else
#define HOST_DEVICE static inline __attribute__((always_inline))
#define LINKAGE
#define UNROLLED _Pragma("GCC unroll 64")
#define ROLLED _Pragma("GCC unroll 1")
#endif

/* `real` is what arrays hold, and `fast` what the inner loops compute in. */
#if defined(PRECISION_double)
typedef double real;
typedef double fast;
#elif defined(PRECISION_mixed)
typedef double real;
typedef float fast;
#else
typedef float real;
typedef float fast;
#endif

#define JOIN_TOKENS(a, b) a##_##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

/** heat_step_double */
#define VARIANT(name) JOIN(name, PRECISION)

/** Define one build of a CPU or CUDA function, such as heat_step_double_avx2. */
#define KERNEL(name, target)                                                                       \
    LINKAGE yoke_function JOIN(VARIANT(name), target);                                             \
    LINKAGE void JOIN(VARIANT(name), target)(const yoke_call *call)
#define CPU_KERNEL(name) KERNEL(name, SIMD)
#define CUDA_KERNEL(name) KERNEL(name, cuda)

/** Declare a kernel's builds, and define `name_cpu`, which picks among the CPU's. */
#define DECLARE_KERNEL(name)                                                                       \
    yoke_function JOIN(VARIANT(name), plain), JOIN(VARIANT(name), avx2),                           \
        JOIN(VARIANT(name), avx512), JOIN(VARIANT(name), cuda);                                    \
    static void name##_cpu(const yoke_call *call)                                                  \
    {                                                                                              \
        static yoke_function *const builds[] = {SIMD_BUILDS(VARIANT(name))};                       \
        builds[simd_level()](call);                                                                \
    }

#ifdef __x86_64__
#define SIMD_BUILDS(name) JOIN(name, plain), JOIN(name, avx2), JOIN(name, avx512)
#else
#define SIMD_BUILDS(name) JOIN(name, plain)
#endif

/** The fields of a yoke_codelet that name a declared kernel and its functions. */
#define KERNEL_FIELDS(kernel)                                                                      \
    .name = TEXT(VARIANT(kernel)), .cpu = kernel##_cpu, .cuda = IF_CUDA(JOIN(VARIANT(kernel), cuda))
#define TEXT_OF_TOKEN(token) #token
#define TEXT(token) TEXT_OF_TOKEN(token)

#ifdef WITH_CUDA
#define IF_CUDA(function) function
#else
#define IF_CUDA(function) nullptr
#endif

#endif
