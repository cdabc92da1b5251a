/* NAS CG in OpenMP target. */
#include "bench/portable/openmp.hpp"

/* The loops reduce into this on `teams`. On a combined `target` construct, that would map it. */
double total;
#pragma omp declare target(total)

/* Teams for a loop over vectors. It has little work, and teams add to `total` one at a time. */
constexpr int FEW = PORTABLE_GPU ? 16 : 1;

template <int THREADS> static void restart()
{
#pragma omp target
#pragma omp teams distribute parallel for simd reduction(+ : total) num_teams(FEW)                 \
    thread_limit(THREADS)
    for (int i = 0; i < given.krylov.rows; i++) {
        const krylov &k = given.krylov;
        const double x = given.factor * k.z[i];
        k.x[i] = k.r[i] = k.p[i] = x;
        k.z[i] = 0;
        total += x * x;
    }
}

template <int THREADS> static void multiply()
{
#pragma omp target
#pragma omp teams distribute parallel for reduction(+ : total) thread_limit(THREADS)
    for (int row = 0; row < given.krylov.rows; row++) {
        const krylov k = given.krylov;
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int at = k.starts[row]; at < k.starts[row + 1]; at++)
            sum += k.values[at] * k.p[k.columns[at]];
        k.q[row] = sum;
        total += k.p[row] * sum;
    }
}

template <int THREADS> static void descend()
{
#pragma omp target
#pragma omp teams distribute parallel for simd reduction(+ : total) num_teams(FEW)                 \
    thread_limit(THREADS)
    for (int i = 0; i < given.krylov.rows; i++) {
        const krylov &k = given.krylov;
        const double r = k.r[i] - given.factor * k.q[i];
        k.z[i] += given.factor * k.p[i];
        k.r[i] = r;
        total += r * r;
    }
}

template <int THREADS> static void turn()
{
#pragma omp target teams distribute parallel for simd num_teams(FEW) thread_limit(THREADS)
    for (int i = 0; i < given.krylov.rows; i++)
        given.krylov.p[i] = given.krylov.r[i] + given.factor * given.krylov.p[i];
}

template <int THREADS> static void distance()
{
#pragma omp target
#pragma omp teams distribute parallel for simd reduction(+ : total) num_teams(FEW)                 \
    thread_limit(THREADS)
    for (int i = 0; i < given.krylov.rows; i++) {
        const double difference = given.krylov.p[i] - given.krylov.q[i];
        total += difference * difference;
    }
}

template <int THREADS> static void dot()
{
#pragma omp target
#pragma omp teams distribute parallel for simd reduction(+ : total) num_teams(FEW)                 \
    thread_limit(THREADS)
    for (int i = 0; i < given.krylov.rows; i++)
        total += given.krylov.p[i] * given.krylov.q[i];
}

static double sum(const tuned_loop &loop, krylov k, double factor, shape shape)
{
    total = 0;
#pragma omp target update to(total)
    launch(loop, {.krylov = k, .factor = factor}, shape);
#pragma omp target update from(total)
    return total;
}

static constexpr cg_loops LOOPS = {
    .restart = [](krylov k, double by, shape s) { return sum(TUNED(restart), k, by, s); },
    .multiply = [](krylov k, shape s) { return sum(TUNED(multiply), k, 0, s); },
    .descend = [](krylov k, double by, shape s) { return sum(TUNED(descend), k, by, s); },
    .turn = [](krylov k, double by,
               shape s) { launch(TUNED(turn), {.krylov = k, .factor = by}, s); },
    .distance = [](krylov k, shape s) { return sum(TUNED(distance), k, 0, s); },
    .dot = [](krylov k, shape s) { return sum(TUNED(dot), k, 0, s); }};

constexpr framework FRAMEWORK = [] {
    framework own = OPENMP;
    own.cg = &LOOPS;
    return own;
}();
