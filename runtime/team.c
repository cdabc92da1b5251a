#include "runtime/team.h"

#include "partition/split.h"
#include "sched/policy.h"

#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE = 64,
    SERIAL_BYTES = 64 << 10, /* less is copied sooner by one thread than a team is started */
    SPINS = 1000             /* at a barrier, before offering the core to other programs */
};

struct partials {
    _Alignas(LINE) double values[YOKE_MAX_ARRAYS][YOKE_MAX_SCALAR];
};

struct team {
    _Alignas(LINE) atomic_int arrived;
    _Alignas(LINE) atomic_uint round;
    _Alignas(LINE) const yoke_runtime *runtime;
    const struct worker *worker;
    int borrowable;
    int *cores;                 /* for each thread of the job in hand */
    struct partials partials[]; /* for each thread */
};

static void pause_briefly(void)
{
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

/* libgomp's barrier makes a system call each time, which is longer than a small step. */
static void barrier(struct team *team, int threads)
{
    if (threads == 1)
        return;
    const unsigned round = atomic_load_explicit(&team->round, memory_order_relaxed);
    if (atomic_fetch_add_explicit(&team->arrived, 1, memory_order_acq_rel) == threads - 1) {
        atomic_store_explicit(&team->arrived, 0, memory_order_relaxed);
        atomic_store_explicit(&team->round, round + 1, memory_order_release);
    }
    for (int64_t spins = 0; atomic_load_explicit(&team->round, memory_order_acquire) == round;
         spins++) {
        if (spins < SPINS)
            pause_briefly();
        else
            sched_yield();
    }
}

/* One thread's part of `count` things. */
static struct range part_of(int64_t count, int thread, int threads)
{
    const int64_t each = count / threads;
    const int64_t extra = count % threads;
    return (struct range){thread * each + (thread < extra ? thread : extra),
                          each + (thread < extra)};
}

static void reset(double *values, size_t bytes, yoke_access reduction)
{
    for (size_t i = 0; i < bytes / sizeof(double); i++)
        values[i] = reduction_identity(reduction);
}

static void combine(double *into, const double *values, size_t bytes, yoke_access reduction)
{
    for (size_t i = 0; i < bytes / sizeof(double); i++)
        into[i] = reduction_combine(reduction, into[i], values[i]);
}

static void call_codelet(struct team *team, const struct op *op, int thread, int threads)
{
    const yoke_codelet *codelet = op->codelet;
    yoke_call call = op->call;
    call.args = op->args;
    call.thread = thread;
    call.threads = threads;
    struct range part = {0, codelet->team || thread == 0 ? call.count : 0};
    if (!codelet->team && op->split)
        part = part_of(call.count, thread, threads);
    call.first += part.first;
    call.count = part.count;

    bool reduces = false;
    for (int v = 0; v < op->view_count; v++) {
        yoke_view *view = &call.views[v];
        if (op->follows >> v & 1) {
            *view = (yoke_view){(char *)view->data + (size_t)part.first * op->item_sizes[v],
                                call.first, call.count};
        } else if (is_reduction(codelet->access[v])) {
            view->data = team->partials[thread].values[v];
            reset(view->data, op->item_sizes[v], codelet->access[v]);
            reduces = true;
        }
    }
    if (call.count > 0)
        codelet->cpu(&call);
    if (!reduces)
        return;

    barrier(team, threads);
    for (int v = 0; thread == 0 && v < op->view_count; v++)
        for (int t = 0; is_reduction(codelet->access[v]) && t < threads; t++)
            combine(op->call.views[v].data, team->partials[t].values[v], op->item_sizes[v],
                    codelet->access[v]);
}

static void run_op(struct team *team, const struct op *op, int thread, int threads)
{
    char *to = op->call.views[0].data;
    const char *from = op->call.views[1].data;
    if (op->kind == OP_CALL) {
        call_codelet(team, op, thread, threads);
    } else if (op->kind == OP_COPY || op->kind == OP_ZERO) {
        const struct range part = part_of((int64_t)op->bytes, thread, threads);
        if (op->kind == OP_COPY)
            memcpy(to + part.first, from + part.first, (size_t)part.count);
        else
            memset(to + part.first, 0, (size_t)part.count);
    } else if (thread == 0 && op->kind == OP_RESET) {
        reset(op->call.views[0].data, op->bytes, op->reduction);
    } else if (thread == 0) {
        combine(op->call.views[0].data, op->call.views[1].data, op->bytes, op->reduction);
    }
}

static void run_program(struct team *team, const struct program *program, int thread, int threads)
{
    for (int64_t loop = 0; loop < program->loops; loop++)
        for (int i = 0; i < program->count; i++) {
            if (loop > 0 || i > 0)
                barrier(team, threads);
            run_op(team, &program->ops[i], thread, threads);
        }
}

static bool needs_team(const struct program *program)
{
    for (const struct op *op = program->ops; op < program->ops + program->count; op++)
        if (op->kind == OP_CALL ? op->split || op->codelet->team : op->bytes > SERIAL_BYTES)
            return true;
    return false;
}

/* List the team's own cores, and those of GPUs that have nothing to do. Returns their number. */
static int muster(struct team *team)
{
    const yoke_runtime *runtime = team->runtime;
    int threads = team->worker->threads;
    for (int g = 0; g < team->borrowable; g++) {
        const struct device *gpu = &runtime->devices[runtime->team_count + g];
        if (gpu->pieces == 0 && policy_idle(gpu->worker->id))
            team->cores[threads++] = gpu->worker->cores[0];
    }
    return threads;
}

static void run_together(struct team *team, const struct program *program, int threads)
{
#pragma omp parallel num_threads(threads)
    {
        const int thread = omp_get_thread_num();
        machine_pin(&team->runtime->machine, team->cores[thread]);
        run_program(team, program, thread, omp_get_num_threads());
    }
}

void team_run(struct team *team, const struct program *program)
{
    const double start = program->stretch > 1 ? clock_seconds() : 0;
    const int threads = needs_team(program) ? muster(team) : 1;
    if (threads > 1)
        run_together(team, program, threads);
    else
        run_program(team, program, 0, 1);

    if (program->stretch > 1) {
        const double until = start + (clock_seconds() - start) * program->stretch;
        while (clock_seconds() < until)
            pause_briefly();
    }
}

yoke_status team_open(yoke_runtime *runtime, struct worker *worker)
{
    const bool last = worker->device == &runtime->devices[runtime->team_count - 1];
    const int borrowable = last ? runtime->spare_cores : 0;
    const size_t most = (size_t)worker->threads + (size_t)borrowable;
    struct team *team = aligned_alloc(LINE, sizeof *team + most * sizeof(struct partials));
    REQUIRE_MEMORY(team);
    *team = (struct team){.runtime = runtime,
                          .worker = worker,
                          .borrowable = borrowable,
                          .cores = calloc(most, sizeof(int))};
    worker->team = team;
    REQUIRE_MEMORY(team->cores);
    memcpy(team->cores, worker->cores, (size_t)worker->threads * sizeof(int));

    /* An unsplit codelet that opens a parallel region of its own gets these pinned threads. */
    omp_set_dynamic(0);
    omp_set_num_threads(worker->threads);
    run_together(team, &(struct program){0}, worker->threads);
    return YOKE_OK;
}

void team_close(struct team *team)
{
    if (team)
        free(team->cores);
    free(team);
}
