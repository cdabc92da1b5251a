/* Lennard-Jones in OpenMP target. */
#include "bench/portable/openmp.hpp"

template <int THREADS> static void step_atoms()
{
#pragma omp target teams distribute parallel for thread_limit(THREADS)
    for (int i = 0; i < given.atoms.count; i++) {
        const atoms a = given.atoms;
        double fx = 0;
        double fy = 0;
        double fz = 0;
#pragma omp simd reduction(+ : fx, fy, fz)
        for (int j = 0; j < a.count; j++)
            lj_pull(a.places, a.count, a.box, a.cutoff2, i, j, &fx, &fy, &fz);
        lj_move(a.places, a.next, a.velocities, a.kick, a.drift, i, fx);
        lj_move(a.places, a.next, a.velocities, a.kick, a.drift, i + a.count, fy);
        lj_move(a.places, a.next, a.velocities, a.kick, a.drift, i + 2 * a.count, fz);
    }
}

constexpr framework FRAMEWORK = [] {
    framework own = OPENMP;
    own.lj_step = [](atoms a, shape s) { launch(TUNED(step_atoms), {.atoms = a}, s); };
    return own;
}();
