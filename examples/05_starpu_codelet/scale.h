/* A StarPU codelet that knows nothing of Yoke. It multiplies each column of a matrix by its own
 * entry of a vector, and by a float that is packed in its arguments. */
#include <starpu.h>

#ifdef __cplusplus
extern "C" {
#endif

extern struct starpu_codelet scale_columns;

void scale_columns_cuda(void *buffers[], void *cl_arg);

#ifdef __cplusplus
}
#endif
