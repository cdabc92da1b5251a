/* What the programs in OpenMP target share. Each problem is a program of its own, because GCC gives
 * every kernel in a program as many registers as the hungriest, and so as few threads.
 *
 * On a GPU, GCC makes a team a block, a thread a warp, and the lanes of `simd` the warp's threads.
 * So threads take rows or atoms, and `simd` runs along them.
 *
 * The loops take their arguments from a variable on the device, and map nothing. For a region that
 * maps anything, even a number, libgomp allocates a block. That also frees the threads' stacks if
 * they exceed 128 MiB, as they do on a large GPU, and the launch then allocates them again. */
#ifndef PORTABLE_OPENMP_HPP
#define PORTABLE_OPENMP_HPP

#include "bench/portable/arithmetic.h"
#include "bench/portable/framework.h"

#include <omp.h>

struct arguments {
    struct heat heat;
    struct atoms atoms;
    struct flow flow;
    struct krylov krylov;
    double factor;
};

arguments given; /* NOLINT(misc-definitions-in-headers): a program includes this once */
#pragma omp declare target(given)

/* A loop for each limit on a team's threads: few, GCC's default for a GPU, and as many as fit.
 * They are constants, because a variable would be mapped. */
using tuned_loop = void (*const[3])();
#define TUNED(loop) {loop<4>, loop<8>, loop<1024>} /* NOLINT(bugprone-macro-parentheses) */

static inline void launch(const tuned_loop &loop, const arguments &values, shape shape)
{
    given = values;
#pragma omp target update to(given)
    loop[shape.threads]();
}

static inline const char *open_device()
{
    if (!PORTABLE_GPU)
        omp_set_default_device(omp_get_initial_device());
    int on_host = 1;
#pragma omp target map(from : on_host)
    on_host = omp_is_initial_device();
    if (PORTABLE_GPU && on_host)
        fail("target regions run on the host: libgomp found no GPU, or lacks its nvptx plugin");
    return on_host ? "host" : "nvptx"; /* OpenMP has no name for a device. */
}

static inline void *allocate(size_t bytes)
{
    void *array = omp_target_alloc(bytes, omp_get_default_device());
    if (!array)
        fail("the device is out of memory; choose a smaller size");
    return array;
}

static inline void write_array(void *array, const void *from, size_t bytes)
{
    if (omp_target_memcpy(array, from, bytes, 0, 0, omp_get_default_device(),
                          omp_get_initial_device()))
        fail("cannot copy to the device");
}

static inline void read_array(void *to, const void *array, size_t offset, size_t bytes)
{
    if (omp_target_memcpy(to, array, bytes, 0, offset, omp_get_initial_device(),
                          omp_get_default_device()))
        fail("cannot copy from the device");
}

constexpr framework OPENMP = {.name = "openmp",
                              .gpu = PORTABLE_GPU,
                              .open = open_device,
                              .close = [] {},
                              .wait = [] {},
                              .allocate = allocate,
                              .write = write_array,
                              .read = read_array};

#endif
