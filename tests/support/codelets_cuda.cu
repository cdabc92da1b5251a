#include "tests/support/codelets_math.h"

static __global__ void run_items(yoke_call call, test_args args)
{
    for (int64_t i = threadIdx.x; i < call.count; i += blockDim.x)
        test_item(&call, &args, i);
    // A clock of about a gigahertz.
    for (const long long start = clock64();
         (double)(clock64() - start) < 1e9 * args.seconds * (double)call.count;) {
    }
}

void test_cuda(const yoke_call *call)
{
    const test_args &args = *static_cast<const test_args *>(call->args);
    // One thread needs no atomics to reduce.
    const unsigned threads = args.kind == MEASURE ? 1 : 256;
    run_items<<<1, threads, 0, static_cast<cudaStream_t>(call->stream)>>>(*call, args);
}
