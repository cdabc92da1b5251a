/* Launching a job's operations on a GPU, as a CUDA graph when they repeat often enough. */
#include "runtime/gpu_cuda.h"
#include "runtime/mail.h"
#include "runtime/runtime.h"

#include <starpu_cuda.h>
#include <stdlib.h>
#include <string.h>

/* Passes in a graph. A long one has fewer gaps between replays; a short one is sooner recorded. */
enum { SHORT_GRAPH = 8, LONG_GRAPH = 64, REPLAYS_TO_REPAY = 2 };

yoke_status gpu_launch_op(const struct gpu *gpu, const struct op *op, cudaStream_t stream)
{
    const yoke_view *views = op->call.views;
    if (op->kind == OP_CALL) {
        yoke_call call = op->call;
        call.args = op->args;
        call.stream = stream;
        call.scratch = gpu->scratch;
        gpu_range_begin(call.codelet->name);
        call.codelet->cuda(&call);
        gpu_range_end();
        const cudaError_t error = cudaGetLastError();
        YOKE_REQUIRE(error == cudaSuccess, YOKE_ERR_RUN, "%s: %s", op->call.codelet->name,
                     cudaGetErrorString(error));
    } else if (op->kind == OP_COPY) {
        CUDA_TRY(
            cudaMemcpyAsync(views[0].data, views[1].data, op->bytes, cudaMemcpyDefault, stream));
    } else if (op->kind == OP_HOPS) {
        gpu_launch_hops(op, stream);
    } else if (op->kind == OP_ZERO) {
        CUDA_TRY(cudaMemsetAsync(views[0].data, 0, op->bytes, stream));
    } else {
        gpu_launch_reduction(op, stream);
    }
    return YOKE_OK;
}

static yoke_status launch_passes(const struct gpu *gpu, const struct program *program,
                                 int64_t loops, cudaStream_t stream)
{
    for (int64_t loop = 0; loop < loops; loop++)
        for (int i = 0; i < program->count; i++)
            YOKE_TRY(gpu_launch_op(gpu, &program->ops[i], stream));
    return YOKE_OK;
}

static yoke_status record(const struct gpu *gpu, const struct program *program, int64_t loops,
                          cudaStream_t stream, cudaGraphExec_t *out)
{
    CUDA_TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    const yoke_status status = launch_passes(gpu, program, loops, stream);
    cudaGraph_t graph = nullptr;
    cudaError_t error = cudaStreamEndCapture(stream, &graph);
    if (error == cudaSuccess) {
        error = cudaGraphInstantiateWithFlags(out, graph, 0);
        cudaGraphDestroy(graph);
    }
    YOKE_TRY(status);
    CUDA_TRY(error);
    return YOKE_OK;
}

/* The graph of `loops` passes; recorded now, in place of the oldest, unless it is kept. */
static yoke_status find_graph(struct gpu *gpu, const struct program *program, int64_t loops,
                              cudaStream_t stream, cudaGraphExec_t *out)
{
    const size_t bytes = (size_t)program->count * sizeof(struct op);
    for (struct graph *graph = gpu->graphs; graph < gpu->graphs + KEPT_GRAPHS; graph++)
        if (graph->loops == loops && graph->count == program->count &&
            memcmp(graph->ops, program->ops, bytes) == 0) {
            *out = graph->executable;
            return YOKE_OK;
        }

    struct graph *graph = &gpu->graphs[gpu->next_graph];
    gpu->next_graph = (gpu->next_graph + 1) % KEPT_GRAPHS;
    if (graph->executable)
        cudaGraphExecDestroy(graph->executable);
    free(graph->ops);
    *graph = (struct graph){.ops = malloc(bytes)};
    REQUIRE_MEMORY(graph->ops);
    YOKE_TRY(record(gpu, program, loops, stream, &graph->executable));
    memcpy(graph->ops, program->ops, bytes);
    graph->count = program->count;
    graph->loops = loops;
    *out = graph->executable;
    return YOKE_OK;
}

/* CUDA loads a kernel at its first launch, and waits for running kernels to do so. Behind a long
 * one, that would keep this thread from driving copies. So a new codelet is first recorded, which
 * loads its kernels and runs none. */
static yoke_status load_kernels(struct gpu *gpu, const struct op *op, cudaStream_t stream,
                                double *start)
{
    for (int i = 0; i < gpu->loaded_count; i++)
        if (gpu->loaded[i] == op->call.codelet)
            return YOKE_OK;
    if (gpu->loaded_count == KEPT_CODELETS)
        return YOKE_OK;
    gpu->loaded[gpu->loaded_count++] = op->call.codelet;
    cudaGraphExec_t graph = nullptr;
    YOKE_TRY(record(gpu, &(struct program){.ops = op, .count = 1}, 1, stream, &graph));
    cudaGraphExecDestroy(graph);
    *start = clock_seconds();
    return YOKE_OK;
}

/* The stretch itself, and the operations that a device has only when it shares a step. */
static int extra_launches(const struct program *program)
{
    int launches = 1;
    for (const struct op *op = program->ops; op < program->ops + program->count; op++)
        launches += op->kind == OP_COPY || op->kind == OP_HOPS || op->kind == OP_COMBINE;
    return launches;
}

void gpu_drain(void)
{
    cudaStreamSynchronize(starpu_cuda_get_local_stream());
}

yoke_status gpu_run(struct gpu *gpu, const struct program *program, double *start)
{
    cudaStream_t stream = starpu_cuda_get_local_stream();
    bool recordable = true;
    bool host = false;
    for (const struct op *op = program->ops; op < program->ops + program->count; op++) {
        host |= op_is_host(op);
        if (op_is_host(op) || (op->kind == OP_CALL && op->call.codelet->unrecorded))
            recordable = false;
        else if (op->kind == OP_CALL)
            YOKE_TRY(load_kernels(gpu, op, stream, start));
    }

    const bool trips = program->trip.depth > 0;
    int64_t left = program->loops;
    const int64_t per_graph = left / LONG_GRAPH >= REPLAYS_TO_REPAY ? LONG_GRAPH : SHORT_GRAPH;
    cudaGraphExec_t graph = nullptr;
    if (recordable && !trips && left / per_graph >= REPLAYS_TO_REPAY) {
        YOKE_TRY(find_graph(gpu, program, per_graph, stream, &graph));
        *start = clock_seconds();
    }

    if (program->timed)
        YOKE_TRY(gpu_mark(gpu, stream));
    const double waited = mail_waited();
    if (program->stretch > 1)
        gpu_launch_stamp(gpu->stamps, program->stretch, stream);
    for (; graph && left >= per_graph; left -= per_graph)
        CUDA_TRY(cudaGraphLaunch(graph, stream));
    YOKE_TRY(trips  ? gpu_run_trips(gpu, program, stream)
             : host ? gpu_run_with_host(gpu, program, stream)
                    : launch_passes(gpu, program, left, stream));
    if (program->stretch > 1)
        gpu_launch_stretch(gpu->stamps, program->stretch, extra_launches(program),
                           mail_waited() - waited, stream);
    CUDA_TRY(cudaGetLastError());
    return program->timed ? gpu_mark(gpu, stream) : YOKE_OK;
}
