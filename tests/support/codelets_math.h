#ifndef TESTS_CODELETS_MATH_H
#define TESTS_CODELETS_MATH_H

#include "tests/support/codelets.h"

#include <math.h>

#ifdef __CUDACC__
#define SHARED static __device__ inline
extern "C" yoke_function test_cuda;
#else
#define SHARED static inline
yoke_function test_cuda;
#endif

/* Compute the call's item number `i`, counted from its first. */
SHARED void test_item(const yoke_call *call, const struct test_args *args, int64_t i)
{
    uint64_t *a = (uint64_t *)call->views[0].data;
    uint64_t *b = (uint64_t *)call->views[1].data;
    void *c = call->views[2].data;
    if (args->kind == NUMBER) {
        a[i] = (uint64_t)(call->first + i) * args->salt;
    } else if (args->kind == MIX) {
        a[i] = 3 * a[i] + b[i] + args->salt;
    } else if (args->kind == SMEAR) {
        b[i] = 0;
        for (int k = -args->halo; k <= args->halo; k++)
            b[i] += ((uint64_t)k + args->salt) * a[i + k];
    } else if (args->kind == MEET) {
        uint64_t sum = call->visit ? ((uint64_t *)c)[i] : 0;
        for (int64_t j = 0; j < call->views[1].count; j++)
            sum += (a[i] ^ (uint64_t)(call->views[1].first + j)) * b[j];
        ((uint64_t *)c)[i] = sum;
    } else if (args->kind == MEASURE) {
        const double value = (double)((a[i - 1] + a[i] + a[i + 1]) % 1000);
        ((double *)b)[0] += value;
        ((double *)b)[1] += 1;
        *(double *)c = fmax(*(double *)c, value);
        *(double *)call->views[3].data = fmin(*(double *)call->views[3].data, value);
    } else if (args->kind == LOOK_UP) {
        a[i] += b[a[i] % (uint64_t)call->views[1].count] + (uint64_t)*(double *)c;
    } else if (args->kind == SHIFT) {
        b[i] = a[i] + args->salt;
    } else if (args->kind == PICK || args->kind == PICK_WHOLE) {
        for (int k = 0; k < TEST_PICKS; k++)
            b[i] += a[TEST_PICK(call->first + i, k, call->total) - call->views[0].first];
    } else if (args->kind == RAGGED) {
        for (int64_t e = TEST_START(call->first + i); e < TEST_START(call->first + i + 1); e++)
            b[i] ^= 3 * (a[e - call->views[0].first] += b[i]);
    } else if (args->kind == HALVE) {
        *(double *)a = floor(*(double *)a / 2);
    } else {
        a[i + (INT64_C(1) << 40)] = 0;
    }
}

#endif
