/* The stencil in OpenMP target. */
#include "bench/portable/openmp.hpp"

template <int THREADS> static void start_cells()
{
#pragma omp target teams distribute parallel for collapse(2) thread_limit(THREADS)
    for (int z = 0; z < given.heat.nz; z++)
        for (int y = 0; y < given.heat.ny; y++) {
            const heat h = given.heat;
#pragma omp simd
            for (int x = 0; x < h.nx; x++)
                heat_start(h.u, h.modes, h.nx, h.ny, x, y, z);
        }
}

/* Rows are dealt in turn, so that all teams work on a few planes, which stay in the cache.
 * dist_schedule would do that too, but GCC opens a parallel region for each of its chunks. */
template <int THREADS> static void update_cells()
{
#pragma omp target teams thread_limit(THREADS)
#pragma omp parallel
    {
        const heat h = given.heat;
        const long first = (long)omp_get_team_num() * omp_get_num_threads() + omp_get_thread_num();
        const long stride = (long)omp_get_num_teams() * omp_get_num_threads();
        for (long row = first; row < (long)h.ny * h.nz; row += stride) {
            const int y = (int)(row % h.ny);
            const int z = (int)(row / h.ny);
#pragma omp simd
            for (int x = 0; x < h.nx; x++)
                heat_update(h.u, h.next, h.nx, h.ny, h.nz, x, y, z);
        }
    }
}

constexpr framework FRAMEWORK = [] {
    framework own = OPENMP;
    own.heat_start = [](heat h, shape s) { launch(TUNED(start_cells), {.heat = h}, s); };
    own.heat_update = [](heat h, shape s) { launch(TUNED(update_cells), {.heat = h}, s); };
    return own;
}();
