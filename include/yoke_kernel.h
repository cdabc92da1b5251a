/* A codelet from the mathematics of one item, written once for the cores and the GPU.
 *
 *     YOKE_KERNEL(scale, struct scale_args, YOKE_READ, YOKE_WRITE)
 *     {
 *         YOKE_VIEW(double, 1)[i] = args->factor * YOKE_VIEW(const double, 0)[i];
 *     }
 *
 * That defines the codelet `scale`. Its body sees `args`, `call`, and `i`, which counts from the
 * call's first item. Put it in a header that is both C and CUDA, and name that header to
 * yoke_add_kernels() in CMake. docs/add-a-codelet.md is the guide. */
#ifndef YOKE_KERNEL_H_INCLUDED
#define YOKE_KERNEL_H_INCLUDED

#include "yoke.h"

#include <math.h>

/** An array's items, or the doubles of a scalar. */
#define YOKE_VIEW(type, index) ((type *)call->views[index].data)

/** The arguments of a kernel that needs none. Its tasks may leave `args` NULL. */
typedef struct {
    char unused;
} yoke_no_args;

#define YOKE_ITEM_FUNCTION(name, type)                                                             \
    YOKE_INLINE void name##_item(const yoke_call *call, __attribute__((unused)) const type *args,  \
                                 int64_t i)

#ifdef __CUDACC__
#include "yoke_kernel.cuh"
#else

/** For functions that a kernel calls. */
#define YOKE_INLINE static inline __attribute__((always_inline))

#if defined(__x86_64__) && !defined(__clang__)
#define YOKE_EVERY_SIMD __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define YOKE_EVERY_SIMD
#endif

#define YOKE_ARGS_SIZE(type) (__builtin_types_compatible_p(type, yoke_no_args) ? 0 : sizeof(type))

#ifdef YOKE_KERNELS_HAVE_CUDA
#define YOKE_CUDA_OF(name) name##_cuda
#else
#define YOKE_CUDA_OF(name) NULL
#endif

/* The copies tell the compiler that no store changes the views or the arguments. */
#define YOKE_KERNEL(kernel, type, ...)                                                             \
    YOKE_ITEM_FUNCTION(kernel, type);                                                              \
    YOKE_EVERY_SIMD static void kernel##_cpu(const yoke_call *shared)                              \
    {                                                                                              \
        const yoke_call call = *shared;                                                            \
        type args = {0};                                                                           \
        __builtin_memcpy(&args, call.args, YOKE_ARGS_SIZE(type));                                  \
        for (int64_t i = 0; i < call.count; i++)                                                   \
            kernel##_item(&call, &args, i);                                                        \
    }                                                                                              \
    yoke_function kernel##_cuda;                                                                   \
    __attribute__((unused)) static const yoke_codelet kernel = {.name = #kernel,                   \
                                                                .cpu = kernel##_cpu,               \
                                                                .cuda = YOKE_CUDA_OF(kernel),      \
                                                                .args_size = YOKE_ARGS_SIZE(type), \
                                                                .access = {__VA_ARGS__}};          \
    YOKE_ITEM_FUNCTION(kernel, type)

#endif
#endif
