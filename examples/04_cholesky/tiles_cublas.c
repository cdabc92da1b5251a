/* cuBLAS allocates at its first call, so these codelets are `unrecorded`. A call that fails leaves
 * its tile unchanged, which the comparison with the exact factor shows. */
#include "tiles.h"

#include <cublas_v2.h>

static const double ONE = 1, MINUS_ONE = -1;

/* Each GPU's functions are called on a thread of its own. */
static cublasHandle_t handle_for(const yoke_call *call)
{
    static _Thread_local cublasHandle_t handle;
    if (!handle && cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS)
        cublasSetStream(handle, call->stream);
    return handle;
}

void solve_cuda(const yoke_call *call)
{
    cublasDtrsm(handle_for(call), CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T,
                CUBLAS_DIAG_NON_UNIT, WIDTH, WIDTH, &ONE, TILE(0), WIDTH, TILE(1), WIDTH);
}

void square_cuda(const yoke_call *call)
{
    cublasDsyrk(handle_for(call), CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, WIDTH, WIDTH, &MINUS_ONE,
                TILE(0), WIDTH, &ONE, TILE(1), WIDTH);
}

void multiply_cuda(const yoke_call *call)
{
    cublasDgemm(handle_for(call), CUBLAS_OP_N, CUBLAS_OP_T, WIDTH, WIDTH, WIDTH, &MINUS_ONE,
                TILE(0), WIDTH, TILE(1), WIDTH, &ONE, TILE(2), WIDTH);
}
