#include "scale.h"

/* NOLINTBEGIN(performance-no-int-to-ptr): StarPU keeps addresses as integers */
static void scale_columns_cpu(void *buffers[], void *cl_arg)
{
    float *matrix = (float *)STARPU_MATRIX_GET_PTR(buffers[0]);
    const float *weights = (const float *)STARPU_VECTOR_GET_PTR(buffers[1]);
    const size_t pitch = STARPU_MATRIX_GET_LD(buffers[0]);
    float factor = 0;
    starpu_codelet_unpack_args(cl_arg, &factor);
    for (size_t y = 0; y < STARPU_MATRIX_GET_NY(buffers[0]); y++)
        for (size_t x = 0; x < STARPU_MATRIX_GET_NX(buffers[0]); x++)
            matrix[y * pitch + x] *= factor * weights[y];
}
/* NOLINTEND(performance-no-int-to-ptr) */

struct starpu_codelet scale_columns = {.name = "scale_columns",
                                       .cpu_funcs = {scale_columns_cpu},
#ifdef WITH_CUDA
                                       .cuda_funcs = {scale_columns_cuda},
                                       .cuda_flags = {STARPU_CUDA_ASYNC},
#endif
                                       .nbuffers = 2,
                                       .modes = {STARPU_RW, STARPU_R}};
