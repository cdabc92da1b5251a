/* Jacobi-preconditioned CG from cuSPARSE and cuBLAS, with b = ones: the peer of yoke cg.
 *
 *     cg_cusparse FILE.mtx TOLERANCE
 *
 * It solves with each of cuSPARSE's CSR algorithms, and prints the faster one's seconds for an
 * iteration, the iterations and the solution's norm. Dot products return to the host, as in
 * NVIDIA's sample, but each vector operation is a single call. */
#include "apps/cg/system.h"
#include "apps/common/run.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusparse.h>
#include <math.h>
#include <stdlib.h>

#define CHECK(call) YOKE_REQUIRE((call) == 0, YOKE_ERR_RUN, "%s failed", #call)

struct solver {
    int n;
    cublasHandle_t blas;
    cusparseHandle_t sparse;
    cusparseSpMatDescr_t a;
    cusparseDnVecDescr_t p_vector, q_vector;
    double *b, *d, *x, *r, *z, *p, *q;
    int iterations;
    double seconds, norm;
};

static const double ONE = 1, ZERO = 0;

/* Returns nullptr on a failure. The process's end frees it. */
static void *on_gpu(const void *values, size_t bytes)
{
    void *copy = nullptr;
    return cudaMalloc(&copy, bytes) || cudaMemcpy(copy, values, bytes, cudaMemcpyHostToDevice)
               ? nullptr
               : copy;
}

static yoke_status upload(struct solver *solver, struct pool *pool, const struct system *system)
{
    const int n = solver->n = (int)system->rows;
    int *starts = nullptr;
    int *columns = nullptr;
    double *values = nullptr;
    double *inverses = nullptr;
    POOL_NEW(pool, starts, n + 1);
    POOL_NEW(pool, inverses, n);
    POOL_NEW(pool, columns, system->starts[n]);
    POOL_NEW(pool, values, system->starts[n]);
    for (int row = 0; row < n; row++) {
        const struct cg_entry *entry = system->entries + system->starts[row];
        starts[row + 1] = starts[row] + system->lengths[row];
        for (int at = starts[row]; at < starts[row + 1]; at++, entry++) {
            columns[at] = entry->column;
            values[at] = entry->value;
            inverses[row] = entry->column == row ? 1 / entry->value : inverses[row];
        }
    }
    const size_t count = (size_t)starts[n];
    double **const vectors[] = {&solver->d, &solver->b, &solver->x, &solver->r,
                                &solver->z, &solver->p, &solver->q};
    for (size_t v = 0; v < sizeof vectors / sizeof *vectors; v++)
        REQUIRE_ROOM(*vectors[v] = on_gpu(v ? system->b : inverses, (size_t)n * sizeof(double)));
    CHECK(cusparseCreateCsr(
        &solver->a, n, n, starts[n], on_gpu(starts, (size_t)(n + 1) * sizeof(int)),
        on_gpu(columns, count * sizeof(int)), on_gpu(values, count * sizeof(double)),
        CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    CHECK(cusparseCreateDnVec(&solver->p_vector, n, solver->p, CUDA_R_64F));
    CHECK(cusparseCreateDnVec(&solver->q_vector, n, solver->q, CUDA_R_64F));
    return YOKE_OK;
}

#define PRODUCT(function, last)                                                                    \
    function(solver->sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &ONE, solver->a, solver->p_vector,  \
             &ZERO, solver->q_vector, CUDA_R_64F, algorithm, last)

static yoke_status solve(struct solver *solver, cusparseSpMVAlg_t algorithm, double tolerance)
{
    const int n = solver->n;
    cublasHandle_t blas = solver->blas;
    size_t bytes = 0;
    void *space = nullptr;
    CHECK(PRODUCT(cusparseSpMV_bufferSize, &bytes));
    CHECK(cudaMalloc(&space, bytes + 1));
#if CUDART_VERSION >= 12040
    CHECK(PRODUCT(cusparseSpMV_preprocess, space));
#endif
    CHECK(cudaMemset(solver->x, 0, (size_t)n * sizeof(double)));
    CHECK(cublasDcopy(blas, n, solver->b, 1, solver->r, 1));
    CHECK(cudaDeviceSynchronize());

    const double start = run_clock();
    double rr = n;
    double rz = INFINITY;
    for (solver->iterations = 0; rr > tolerance * tolerance * n; solver->iterations++) {
        const double before = rz;
        double pq = 0;
        CHECK(cublasDdgmm(blas, CUBLAS_SIDE_LEFT, n, 1, solver->r, n, solver->d, 1, solver->z, n));
        CHECK(cublasDdot(blas, n, solver->r, 1, solver->z, 1, &rz));
        CHECK(cublasDgeam(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, 1, &(double){rz / before}, solver->p,
                          n, &ONE, solver->z, n, solver->p, n));
        CHECK(PRODUCT(cusparseSpMV, space));
        CHECK(cublasDdot(blas, n, solver->p, 1, solver->q, 1, &pq));
        CHECK(cublasDaxpy(blas, n, &(double){rz / pq}, solver->p, 1, solver->x, 1));
        CHECK(cublasDaxpy(blas, n, &(double){-rz / pq}, solver->q, 1, solver->r, 1));
        CHECK(cublasDdot(blas, n, solver->r, 1, solver->r, 1, &rr));
    }
    solver->seconds = fmin(solver->seconds, (run_clock() - start) / solver->iterations);
    CHECK(cublasDnrm2(blas, n, solver->x, 1, &solver->norm));
    return YOKE_OK;
}

static yoke_status run(const char *path, double tolerance)
{
    static struct system system;
    static struct pool pool;
    struct solver solver = {.seconds = INFINITY};
    YOKE_TRY(system_read(&system, path, nullptr));
    CHECK(cublasCreate(&solver.blas));
    CHECK(cusparseCreate(&solver.sparse));
    YOKE_TRY(upload(&solver, &pool, &system));
    YOKE_TRY(solve(&solver, CUSPARSE_SPMV_CSR_ALG1, 0.5)); /* loads the kernels */
    YOKE_TRY(solve(&solver, CUSPARSE_SPMV_CSR_ALG1, tolerance));
    YOKE_TRY(solve(&solver, CUSPARSE_SPMV_CSR_ALG2, tolerance));
    printf("%.9g %d %.15g\n", solver.seconds, solver.iterations, solver.norm);
    return YOKE_OK;
}

int main(int argc, char **argv)
{
    const yoke_status status =
        argc == 3 ? run(argv[1], strtod(argv[2], nullptr))
                  : YOKE_FAIL(YOKE_ERR_INPUT, "usage: cg_cusparse FILE.mtx TOLERANCE");
    if (status != YOKE_OK)
        fprintf(stderr, "%s\n", yoke_error());
    return status != YOKE_OK;
}
