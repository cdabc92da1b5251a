/* The cavity in OpenMP target. */
#include "bench/portable/openmp.hpp"

template <int THREADS> static void transport_nodes()
{
#pragma omp target teams distribute parallel for thread_limit(THREADS)
    for (int y = 0; y < given.flow.n; y++) {
        const flow w = given.flow;
#pragma omp simd
        for (int x = 0; x < w.n; x++)
            flow_transport(w.f, w.psi, w.next, w.n, w.spacing, w.viscosity, w.step, x, y);
    }
}

template <int THREADS> static void relax_nodes()
{
#pragma omp target teams distribute parallel for thread_limit(THREADS)
    for (int y = 0; y < given.flow.n; y++) {
        const flow w = given.flow;
#pragma omp simd
        for (int x = 0; x < w.n; x++)
            flow_relax(w.f, w.psi, w.next, w.n, x, y);
    }
}

constexpr framework FRAMEWORK = [] {
    framework own = OPENMP;
    own.flow_transport = [](flow w, shape s) { launch(TUNED(transport_nodes), {.flow = w}, s); };
    own.flow_relax = [](flow w, shape s) { launch(TUNED(relax_nodes), {.flow = w}, s); };
    return own;
}();
