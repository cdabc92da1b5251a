/* A GPU's batch that has host codelets. Its driver calls them, on pinned copies of their arrays,
 * which saves two hand-overs between workers in each iteration. */
#include "runtime/gpu_cuda.h"

/* Where one host call's copies lie, and when they can be made. */
struct step {
    char *mirrors[YOKE_MAX_ARRAYS];
    int after; /* the last operation before it, going round, that uses its arrays */
    cudaEvent_t ready;
};

static size_t view_bytes(const struct op *op, int v)
{
    return (size_t)op->call.views[v].count * op->call.item_sizes[v];
}

static bool share_an_array(const struct op *a, const struct op *b)
{
    for (int v = 0; v < a->view_count; v++)
        for (int w = 0; w < b->view_count; w++)
            if (a->call.views[v].data == b->call.views[w].data)
                return true;
    return false;
}

static yoke_status plan(struct gpu *gpu, const struct program *program, struct step steps[])
{
    if (!gpu->mirror)
        CUDA_TRY(cudaHostAlloc((void **)&gpu->mirror, MIRROR_BYTES, cudaHostAllocMapped));
    char *next = gpu->mirror;
    struct step *step = steps;
    for (int i = 0; i < program->count; i++) {
        const struct op *op = &program->ops[i];
        if (!op_is_host(op))
            continue;
        cudaEvent_t *ready = &gpu->mirrored[step - steps];
        if (!*ready)
            CUDA_TRY(cudaEventCreateWithFlags(ready, cudaEventDisableTiming));
        *step = (struct step){.after = i, .ready = *ready};
        do
            step->after = (step->after + program->count - 1) % program->count;
        while (!share_an_array(op, &program->ops[step->after]));
        for (int v = 0; v < op->view_count; v++) {
            step->mirrors[v] = next;
            next += mirror_bytes(view_bytes(op, v));
        }
        step++;
    }
    return YOKE_OK;
}

static void copy(const struct op *op, const struct step *step, bool to_host, cudaStream_t stream)
{
    struct copies copies = {};
    for (int v = 0; v < op->view_count; v++) {
        char *own = op->call.views[v].data;
        if (op->call.codelet->access[v] != (to_host ? YOKE_WRITE : YOKE_READ))
            copies.each[copies.count++] =
                (struct copy){to_host ? step->mirrors[v] : own, to_host ? own : step->mirrors[v],
                              view_bytes(op, v)};
    }
    if (copies.count > 0)
        gpu_launch_copies(&copies, stream);
}

/* Fetch for the calls that wait on operation `done`; or, for -1, on the pass before the first. */
static yoke_status fetch(const struct program *program, const struct step *step, int done,
                         cudaStream_t stream)
{
    for (int i = 0; i < program->count; i++) {
        if (!op_is_host(&program->ops[i]))
            continue;
        if (done < 0 ? step->after >= i : step->after == done) {
            copy(&program->ops[i], step, true, stream);
            CUDA_TRY(cudaEventRecord(step->ready, stream));
        }
        step++;
    }
    return YOKE_OK;
}

static yoke_status call_host(const struct op *op, const struct step *step, cudaStream_t stream)
{
    yoke_call call = op->call;
    call.args = op->args;
    call.slices = call.threads = 1;
    for (int v = 0; v < op->view_count; v++)
        call.views[v].data = step->mirrors[v];
    CUDA_TRY(cudaEventSynchronize(step->ready));
    gpu_range_begin(call.codelet->name);
    call.codelet->cpu(&call);
    gpu_range_end();
    copy(op, step, false, stream);
    return YOKE_OK;
}

yoke_status gpu_run_with_host(struct gpu *gpu, const struct program *program, cudaStream_t stream)
{
    struct step steps[MOST_HOST_CALLS];
    YOKE_TRY(plan(gpu, program, steps));
    YOKE_TRY(fetch(program, steps, -1, stream));
    for (int64_t loop = 0; loop < program->loops; loop++) {
        const struct step *step = steps;
        for (int i = 0; i < program->count; i++) {
            const struct op *op = &program->ops[i];
            YOKE_TRY(op_is_host(op) ? call_host(op, step++, stream)
                                    : gpu_launch_op(gpu, op, stream));
            YOKE_TRY(fetch(program, steps, i, stream));
        }
    }
    return YOKE_OK;
}

void gpu_close_mirror(struct gpu *gpu)
{
    for (int i = 0; i < MOST_HOST_CALLS && gpu->mirrored[i]; i++)
        cudaEventDestroy(gpu->mirrored[i]);
    cudaFreeHost(gpu->mirror);
}
