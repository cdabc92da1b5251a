/* The most that the cores and the first GPU can copy and compute, as one line of JSON.
 *
 *   OMP_PROC_BIND=spread OMP_PLACES=cores build/bench/ceilings
 *
 * "bytes" counts those read and those written in a second, on arrays far larger than the caches.
 * "double" and "single" count fused multiply-adds. Each figure is the best of several passes. */
#include "bench/ceilings.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { LARGE_PAGE = 2 << 20, TURNS = 1 << 21 };

/* At this size memcpy bypasses the caches. */
static double copy_rate(void)
{
    const size_t threads = (size_t)omp_get_max_threads();
    const size_t part = (COPIED_BYTES / LARGE_PAGE / threads + 1) * LARGE_PAGE;
    char *memory = aligned_alloc(LARGE_PAGE, 2 * threads * part);
    if (!memory)
        return 0;
    madvise(memory, 2 * threads * part, MADV_HUGEPAGE);
    double best = 0;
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
            best = fmax(best, 2 * (double)(threads * part) / (omp_get_wtime() - start));
    }
    free(memory);
    return best;
}

/* Twelve chains of the widest vectors hide the latency, and fit the registers. */
#define MULTIPLY_ADD(name, lanes)                                                                  \
    static double name(double start)                                                               \
    {                                                                                              \
        typedef double vector __attribute__((vector_size((lanes) * sizeof(double))));              \
        vector chains[12];                                                                         \
        for (int c = 0; c < 12; c++)                                                               \
            chains[c] = (vector){} + start + c;                                                    \
        for (int turn = 0; turn < TURNS; turn++)                                                   \
            _Pragma("GCC unroll 12") for (int c = 0; c < 12; c++) chains[c] =                      \
                chains[c] * 0.5 + start;                                                           \
        vector sum = {};                                                                           \
        for (int c = 0; c < 12; c++)                                                               \
            sum += chains[c];                                                                      \
        __asm__ volatile("" : : "m"(sum));                                                         \
        return 12.0 * TURNS * (lanes);                                                             \
    }

MULTIPLY_ADD(narrow, 2)
#ifdef __x86_64__
[[gnu::target("avx2,fma")]] MULTIPLY_ADD(wide, 4) [[gnu::target("avx512f")]] MULTIPLY_ADD(widest, 8)
#endif

    static double multiply_add(double start)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("fma"))
        return __builtin_cpu_supports("avx512f") ? widest(start) : wide(start);
#endif
    return narrow(start);
}

static double arithmetic_rate(void)
{
    double best = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        const double start = omp_get_wtime();
        double count = 0;
#pragma omp parallel reduction(+ : count)
        count += multiply_add(start);
        best = fmax(best, count / (omp_get_wtime() - start));
    }
    return best;
}

static void print(const char *before, struct ceilings rates)
{
    printf("%s: {\"bytes\": %.4g, \"double\": %.4g, \"single\": %.4g}", before, rates.bytes,
           rates.in_double, rates.in_single);
}

int main(void)
{
    const double arithmetic = arithmetic_rate();
    const struct ceilings cores = {copy_rate(), arithmetic, 2 * arithmetic};
    if (cores.bytes == 0) {
        fputs("ceilings: out of memory\n", stderr);
        return 1;
    }
    print("{\"cpu\"", cores);
#ifdef WITH_CUDA
    struct ceilings gpu;
    if (gpu_ceilings(&gpu))
        print(", \"gpu\"", gpu);
#endif
    puts("}");
    return 0;
}
