/* Running an existing StarPU codelet on Yoke's pieces, with its kernels unchanged. */
#ifndef YOKE_STARPU_H
#define YOKE_STARPU_H

#include "yoke.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct starpu_codelet;

/** How a kernel sees one array. */
typedef struct {
    /** Bytes in an element; 0 means an item. An item must be a whole number of them. */
    size_t element_size;
    /** A matrix with `nx` elements in each item and `ny` items, rather than a vector. */
    bool matrix;
    /** In place of the codelet's mode. Give a reduction for STARPU_REDUX. */
    yoke_access access;
} yoke_starpu_buffer;

typedef struct {
    yoke_codelet codelet; /**< for tasks */
    const struct starpu_codelet *starpu;
    yoke_starpu_buffer buffers[YOKE_MAX_ARRAYS];
} yoke_starpu_codelet;

/** Describe the first CPU and CUDA functions of `starpu` as a codelet. They get a task's arguments,
 *  of `args_size` bytes, as their `cl_arg`. `buffers` has an entry for each of its buffers, or is
 *  NULL for vectors of items. `starpu` and `out` must stay in place until the runtime stops. */
yoke_status yoke_starpu_adapt(const struct starpu_codelet *starpu, size_t args_size,
                              const yoke_starpu_buffer buffers[], yoke_starpu_codelet *out);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
