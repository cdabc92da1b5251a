#include "tests/support/codelets_math.h"

#include <time.h>

#ifdef WITH_CUDA
#define CUDA_FUNCTION test_cuda
#else
#define CUDA_FUNCTION nullptr
#endif

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void test_cpu(const yoke_call *call)
{
    const struct test_args *args = call->args;
    const double until = seconds() + args->seconds * (double)call->count;
    for (int64_t i = 0; i < call->count; i++)
        test_item(call, args, i);
    while (seconds() < until) {
    }
}

#define CODELET(kind, ...)                                                                         \
    [kind] = {.name = #kind,                                                                       \
              .cpu = test_cpu,                                                                     \
              .cuda = CUDA_FUNCTION,                                                               \
              .args_size = sizeof(struct test_args),                                               \
              .access = {__VA_ARGS__}}

const yoke_codelet test_codelets[KINDS] = {
    CODELET(NUMBER, YOKE_WRITE),
    CODELET(MIX, YOKE_UPDATE, YOKE_READ),
    CODELET(SMEAR, YOKE_HALO, YOKE_WRITE),
    CODELET(MEET, YOKE_READ, YOKE_PAIRS, YOKE_WRITE),
    CODELET(MEASURE, YOKE_HALO, YOKE_SUM, YOKE_MAX, YOKE_MIN),
    CODELET(LOOK_UP, YOKE_UPDATE, YOKE_READ, YOKE_READ),
    CODELET(SHIFT, YOKE_READ, YOKE_WRITE),
    CODELET(PICK, YOKE_GATHER, YOKE_UPDATE),
    CODELET(PICK_WHOLE, YOKE_READ, YOKE_UPDATE),
    CODELET(RAGGED, YOKE_UPDATE, YOKE_UPDATE),
    CODELET(HALVE, YOKE_UPDATE),
    CODELET(FAULT, YOKE_WRITE),
};
