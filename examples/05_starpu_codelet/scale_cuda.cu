#include "scale.h"

static __global__ void scale(float *matrix, size_t pitch, unsigned rows, const float *weights,
                             float factor)
{
    for (unsigned x = threadIdx.x; x < rows; x += blockDim.x)
        matrix[blockIdx.x * pitch + x] *= factor * weights[blockIdx.x];
}

// NOLINTBEGIN(performance-no-int-to-ptr): StarPU keeps addresses as integers
void scale_columns_cuda(void *buffers[], void *cl_arg)
{
    float factor = 0;
    starpu_codelet_unpack_args(cl_arg, &factor);
    scale<<<STARPU_MATRIX_GET_NY(buffers[0]), 128, 0, starpu_cuda_get_local_stream()>>>(
        (float *)STARPU_MATRIX_GET_PTR(buffers[0]), STARPU_MATRIX_GET_LD(buffers[0]),
        STARPU_MATRIX_GET_NX(buffers[0]), (const float *)STARPU_VECTOR_GET_PTR(buffers[1]), factor);
}
// NOLINTEND(performance-no-int-to-ptr)
