/* OpenBLAS's OpenMP build runs on the pinned threads of the team that makes the call. */
#include "tiles.h"

#include <cblas.h>
#include <math.h>

void dpotrf_(const char *triangle, const int *order, double *matrix, const int *pitch,
             int *failure);

void factor_cpu(const yoke_call *call)
{
    int failure = 0;
    dpotrf_("L", &WIDTH, TILE(0), &WIDTH, &failure);
    if (failure)
        TILE(0)[0] = NAN;
}

void solve_cpu(const yoke_call *call)
{
    cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, WIDTH, WIDTH, 1,
                TILE(0), WIDTH, TILE(1), WIDTH);
}

void square_cpu(const yoke_call *call)
{
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, WIDTH, WIDTH, -1, TILE(0), WIDTH, 1,
                TILE(1), WIDTH);
}

void multiply_cpu(const yoke_call *call)
{
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, WIDTH, WIDTH, WIDTH, -1, TILE(0), WIDTH,
                TILE(1), WIDTH, 1, TILE(2), WIDTH);
}
