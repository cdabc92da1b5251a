/* What the CUDA files of the runtime share. */
#ifndef YOKE_GPU_CUDA_H
#define YOKE_GPU_CUDA_H

#include "runtime/gpu.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { KEPT_GRAPHS = 8, KEPT_CODELETS = 256, MARKS = 16 };

/** Passes of a program, recorded for replay. */
struct graph {
    cudaGraphExec_t executable;
    struct op *ops;
    int count;
    int64_t loops;
};

struct gpu {
    int number;
    int ordinal, host_node; /**< as the driver's virtual memory functions number them */
    void *scratch;
    unsigned long long *stamps; /**< on the device: two, as a stretched program begins */
    struct graph graphs[KEPT_GRAPHS];
    int next_graph;
    const yoke_codelet *loaded[KEPT_CODELETS];
    int loaded_count;
    /* For trips; made at the first. */
    cudaStream_t loads, stores;
    cudaEvent_t handover, stored[TILES_IN_FLIGHT];
    /* For host codelets; made at the first. */
    char *mirror;
    cudaEvent_t mirrored[MOST_HOST_CALLS];
    /* For timed programs; made at the first. */
    cudaEvent_t marks[MARKS]; /**< a ring, with two for each program in flight */
    unsigned marked, read;
    cudaEvent_t anchor;
    double anchor_time; /**< by clock_seconds() */
};

#define CUDA_TRY(call)                                                                             \
    do {                                                                                           \
        const cudaError_t cuda_try_error = (call);                                                 \
        YOKE_REQUIRE(cuda_try_error == cudaSuccess, YOKE_ERR_RUN, "%s",                            \
                     cudaGetErrorString(cuda_try_error));                                          \
    } while (0)

/** Find the driver's virtual memory functions. */
yoke_status gpu_memory_open(struct gpu *gpu, bool *can_spill);

yoke_status gpu_launch_op(const struct gpu *gpu, const struct op *op, cudaStream_t stream);

/** Launch a program of windows and calls, in trips. */
yoke_status gpu_run_trips(struct gpu *gpu, const struct program *program, cudaStream_t stream);
void gpu_close_trips(struct gpu *gpu);

/** Run a program that has host codelets. Only the last operations may be unfinished on return. */
yoke_status gpu_run_with_host(struct gpu *gpu, const struct program *program, cudaStream_t stream);
void gpu_close_mirror(struct gpu *gpu);

/** Call before and after launching a timed program. */
yoke_status gpu_mark(struct gpu *gpu, cudaStream_t stream);
void gpu_close_marks(struct gpu *gpu);

/** Load the runtime's kernels, which fails if they were not built for this card. */
cudaError_t gpu_load_kernels(void);

/** OP_RESET or OP_COMBINE. */
void gpu_launch_reduction(const struct op *op, cudaStream_t stream);

void gpu_launch_hops(const struct op *op, cudaStream_t stream);

/** Small copies between the GPU and pinned memory, aligned to 16 bytes. */
struct copy {
    char *to;
    const char *from;
    size_t bytes;
};

struct copies {
    int count;
    struct copy each[YOKE_MAX_ARRAYS];
};

/** One kernel makes them, which starts sooner than the copy engine does. */
void gpu_launch_copies(const struct copies *copies, cudaStream_t stream);

/** Launched before and after other kernels, these make them take `factor` times as long, but for
 * the latency of `launches`. */
void gpu_launch_stamp(unsigned long long stamps[2], double factor, cudaStream_t stream);
void gpu_launch_stretch(const unsigned long long stamps[2], double factor, int launches,
                        double waited, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
#endif
