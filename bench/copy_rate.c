/* The cores' copy rate, which bounds a stencil that takes one step a pass.
 *
 *   OMP_PROC_BIND=spread OMP_PLACES=cores build/bench/copy_rate [GIB]
 *
 * Each thread copies its part of an array of GIB gibibytes (2) with memcpy, which at this size
 * bypasses the caches. The rate counts bytes read and bytes written. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PASSES = 9, LARGE_PAGE = 2 << 20 };

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
    const double gibibytes = argc > 1 ? strtod(argv[1], nullptr) : 2;
    const size_t threads = (size_t)omp_get_max_threads();
    const size_t part = gibibytes > 0 ? (size_t)(gibibytes * 512) / threads * LARGE_PAGE : 0;
    char *memory = part ? aligned_alloc(LARGE_PAGE, 2 * threads * part) : nullptr;
    if (!memory) {
        fputs("copy_rate: cannot allocate that size\n", stderr);
        return 2;
    }
    madvise(memory, 2 * threads * part, MADV_HUGEPAGE);

    double rates[PASSES];
    for (int pass = -1; pass < PASSES; pass++) {
        const double start = omp_get_wtime();
#pragma omp parallel for schedule(static, 1)
        for (size_t thread = 0; thread < threads; thread++) {
            char *own = memory + 2 * thread * part;
            if (pass < 0)
                memset(own, 1, 2 * part);
            else
                memcpy(own + part, own, part);
        }
        if (pass >= 0)
            rates[pass] = 2e-9 * (double)(threads * part) / (omp_get_wtime() - start);
    }
    qsort(rates, PASSES, sizeof *rates, by_value);
    printf("%zu threads copy %.1f GB/s (%.1f to %.1f), enough for %.2f G updates/s in double\n",
           threads, rates[PASSES / 2], rates[0], rates[PASSES - 1], rates[PASSES / 2] / 16);
    free(memory);
    return 0;
}
