#include "runtime/job.h"

#include "runtime/gpu.h"
#include "runtime/kernel.h"
#include "runtime/mail.h"
#include "runtime/record.h"
#include "runtime/team.h"
#include "sched/policy.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Only a task's own arrays can repeat, and they are declared before its many visitors. */
    REPEATABLE_BUFFERS = 64
};

static const char COPY[] = "copy"; /* the name of a job that calls no codelet */

struct job {
    struct placement placement;
    yoke_runtime *runtime;
    struct tally *tally;
    const char *name;
    int64_t step;
    int64_t loops;
    struct trip trip;
    double start, effort;
    int op_count;
    struct op ops[];
};

/* ---- Drafting ---- */

void job_begin(yoke_runtime *runtime, struct job_spec spec)
{
    struct draft *draft = &runtime->draft;
    draft->spec = spec;
    draft->line = nullptr;
    draft->trip = (struct trip){};
    draft->op_count = draft->buffer_count = 0;
}

/* `items` with room for one more; nullptr, leaving it as it was, if memory has run out. */
static void *with_room(yoke_runtime *runtime, void *items, int count, int *room, size_t size)
{
    if (count < *room)
        return items;
    void *larger = reallocarray(items, 2 * (size_t)count + 16, size);
    if (larger)
        *room = 2 * count + 16;
    else
        runtime_fail(runtime, "out of memory");
    return larger;
}

struct place job_use(yoke_runtime *runtime, starpu_data_handle_t handle,
                     enum starpu_data_access_mode mode)
{
    struct draft *draft = &runtime->draft;
    /* A batch has no visitors, and any of its many buffers may repeat. */
    const int searched = draft->spec.owner || draft->buffer_count < REPEATABLE_BUFFERS
                             ? draft->buffer_count
                             : REPEATABLE_BUFFERS;
    for (int i = 0; i < searched; i++)
        if (draft->buffers[i].handle == handle) {
            /* What the job has overwritten, it need not fetch. */
            if (draft->buffers[i].mode != STARPU_W)
                draft->buffers[i].mode |= mode;
            return (struct place){.buffer = i};
        }
    struct starpu_data_descr *buffers = with_room(runtime, draft->buffers, draft->buffer_count,
                                                  &draft->buffer_room, sizeof *buffers);
    if (!buffers)
        return (struct place){};
    draft->buffers = buffers;
    buffers[draft->buffer_count] = (struct starpu_data_descr){handle, mode};
    return (struct place){.buffer = draft->buffer_count++};
}

struct op *job_add(yoke_runtime *runtime, enum op_kind kind)
{
    struct draft *draft = &runtime->draft;
    struct op *ops = with_room(runtime, draft->ops, draft->op_count, &draft->op_room, sizeof *ops);
    if (ops)
        draft->ops = ops;
    struct op *op = ops ? &ops[draft->op_count++] : &draft->overflow;
    /* Padding too, because recorded CUDA graphs are looked up by these bytes. */
    memset(op, 0, sizeof *op);
    op->kind = kind;
    return op;
}

void job_copy(yoke_runtime *runtime, struct place to, struct place from, size_t bytes)
{
    struct op *op = job_add(runtime, OP_COPY);
    op->bytes = bytes;
    op->view_count = 2;
    op->places[0] = to;
    op->places[1] = from;
}

void job_zero(yoke_runtime *runtime, struct place place, size_t bytes)
{
    struct op *op = job_add(runtime, OP_ZERO);
    op->bytes = bytes;
    op->view_count = 1;
    op->places[0] = place;
}

void job_free_draft(struct draft *draft)
{
    free(draft->ops);
    free(draft->buffers);
}

/* ---- On the worker ---- */

static void find_addresses(struct job *job, void *buffers[])
{
    for (struct op *op = job->ops; op < job->ops + job->op_count; op++) {
        for (int v = 0; v < op->view_count; v++) {
            const struct place *place = &op->places[v];
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU keeps addresses as integers */
            char *base = place->slab ?: (char *)STARPU_VECTOR_GET_PTR(buffers[place->buffer]);
            op->call.views[v].data = base + (ptrdiff_t)place->offset;
        }
        memset(op->places, 0, sizeof op->places);
        if (op_is_host(op))
            op->call.effort = &job->effort;
    }
}

void job_run(void *buffers[], void *argument)
{
    struct job *job = argument;
    yoke_runtime *runtime = job->runtime;
    struct worker *worker = runtime->worker_of[starpu_worker_get_id()];
    const struct device *device = worker->device;
    job->start = clock_seconds();
    if (runtime->failed)
        return;

    find_addresses(job, buffers);
    const struct program program = {job->ops,
                                    job->op_count,
                                    job->loops,
                                    job->step >= device->slow_from ? device->info.slowdown : 1,
                                    runtime->options.trace,
                                    job->trip};
    const double waited = mail_waited();
    if (worker->team)
        team_run(worker->team, &program);
    else if (gpu_run(worker->gpu, &program, &job->start) != YOKE_OK)
        runtime_fail(runtime, "%s: %s", device->info.name, yoke_error());
    job->start += mail_waited() - waited;
}

/* Returns the items that the job computed. */
static double count_work(const struct job *job, int device)
{
    double all = 0;
    for (const struct op *op = job->ops; op < job->ops + job->op_count; op++)
        if (op->account) {
            op->account[device] += op->work * (double)job->loops;
            all += op->work * (double)job->loops;
        }
    return all;
}

/* Runs before the job's successors are released. A GPU runs its jobs one after another, so the
 * host's clock times them well enough for all but a trace. */
static void finish(void *argument)
{
    const struct job *job = argument;
    yoke_runtime *runtime = job->runtime;
    struct worker *worker = runtime->worker_of[starpu_worker_get_id()];
    const int d = (int)(worker->device - runtime->devices);
    const double end = clock_seconds();
    const double start = fmax(job->start, worker->last_end);
    worker->last_end = end;
    if (!runtime->scheduler.starpu)
        policy_done(&job->placement, worker->id, end - start);
    double shown[2] = {start, end};
    if (worker->gpu && runtime->options.trace && !runtime->failed)
        gpu_times(worker->gpu, shown);

    pthread_mutex_lock(&runtime->lock);
    const double work = count_work(job, d);
    record_work(runtime, worker->device, work, start, end);
    if (job->name != COPY)
        runtime->last_end = fmax(runtime->last_end, end);
    runtime->finished++;
    record_span(runtime, job->name, d, shown[0], shown[1]);
    runtime_count_down(runtime, &runtime->pending);
    struct tally *tally = job->tally;
    if (tally) {
        /* The program's own steps and unsplit tasks take as long under any cut. */
        const bool unsplit = job->placement.worker == PLACE_EARLIEST && job->name != COPY;
        tally->busy[d] += !unsplit && (work > 0 || job->name == COPY) ? end - start : 0;
        tally->effort += job->effort;
        tally->first_start = fmin(tally->first_start, start);
        tally->last_end = fmax(tally->last_end, end);
        runtime_count_down(runtime, &tally->pending);
    }
    pthread_mutex_unlock(&runtime->lock);
}

/* ---- Submitting ---- */

static bool attach_buffers(struct starpu_task *task, const struct draft *draft)
{
    task->nbuffers = draft->buffer_count;
    if (draft->buffer_count > STARPU_NMAXBUFS) {
        task->dyn_handles = calloc((size_t)draft->buffer_count, sizeof(starpu_data_handle_t));
        task->dyn_modes = calloc((size_t)draft->buffer_count, sizeof *task->dyn_modes);
        if (!task->dyn_handles || !task->dyn_modes)
            return false;
    }
    for (int i = 0; i < draft->buffer_count; i++) {
        (task->dyn_handles ?: task->handles)[i] = draft->buffers[i].handle;
        (task->dyn_modes ?: task->modes)[i] = draft->buffers[i].mode;
    }
    return true;
}

static const char *name_of(const struct draft *draft)
{
    for (int i = 0; i < draft->op_count; i++)
        if (draft->ops[i].kind == OP_CALL)
            return draft->ops[i].call.codelet->name;
    return COPY;
}

static struct starpu_task *make_task(yoke_runtime *runtime, int64_t loops)
{
    const struct draft *draft = &runtime->draft;
    const struct job_spec *spec = &draft->spec;
    struct kernel *kernel = kernel_for(runtime, spec->owner ? nullptr : spec->codelet, spec->size);
    const size_t op_bytes = (size_t)draft->op_count * sizeof(struct op);
    struct job *job = kernel ? malloc(sizeof *job + op_bytes) : nullptr;
    if (!job)
        return nullptr;
    const int unowned = spec->tile ? PLACE_CHUNKED : PLACE_EARLIEST;
    *job = (struct job){.placement = {.worker = spec->owner ? spec->owner->worker->id : unowned,
                                      .costs = kernel->costs,
                                      .cheap = !spec->codelet,
                                      .part = spec->part,
                                      .prober = spec->prober ? spec->prober->worker->id : -1,
                                      .line = draft->line},
                        .runtime = runtime,
                        .tally = spec->tally,
                        .name = name_of(draft),
                        .step = runtime->steps,
                        .loops = loops,
                        .trip = draft->trip,
                        .op_count = draft->op_count};
    memcpy(job->ops, draft->ops, op_bytes);

    struct starpu_task *task = starpu_task_create();
    task->cl = &kernel->starpu;
    task->cl_arg = task->epilogue_callback_arg = job;
    task->cl_arg_free = 1;
    task->epilogue_callback_func = finish;
    if (spec->owner && runtime->scheduler.starpu) {
        task->execute_on_a_specific_worker = 1;
        task->workerid = (unsigned)spec->owner->worker->id;
    }
    if (attach_buffers(task, draft))
        return task;
    task->destroy = 0;
    starpu_task_destroy(task);
    return nullptr;
}

void job_submit(yoke_runtime *runtime, int64_t loops)
{
    if (runtime->failed)
        return;
    struct starpu_task *task = make_task(runtime, loops);
    if (!task) {
        runtime_fail(runtime, "out of memory");
        return;
    }
    struct job *job = task->cl_arg;
    pthread_mutex_lock(&runtime->lock);
    const bool far_ahead = ++runtime->pending >= MOST_PENDING;
    if (job->tally)
        job->tally->pending++;
    pthread_mutex_unlock(&runtime->lock);
    if (!runtime->scheduler.starpu)
        policy_expect(&job->placement);

    /* The one refusal is for a codelet that no worker can run, which was checked before. */
    const int result = starpu_task_submit(task);
    STARPU_CHECK_RETURN_VALUE(result, "starpu_task_submit");
    if (far_ahead)
        runtime_wait_for(runtime, &runtime->pending, MOST_PENDING / 2);
}
