#include "runtime/team.h"

#include "partition/ruler.h"
#include "runtime/gpu.h"
#include "runtime/mail.h"
#include "sched/policy.h"

#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE = 64,
    MOST_SLICES = 24,        /* for each thread */
    REDUCING_SLICES = 6,     /* likewise, where each has its own partial results */
    SERIAL_BYTES = 64 << 10, /* less is copied sooner by one thread than a team is started */
    SPINS = 1000             /* at a barrier, before offering the core to other programs */
};

static const double BRIEF_SECONDS = 200e-6;

struct partials {
    alignas(LINE) double values[YOKE_MAX_ARRAYS][YOKE_MAX_SCALAR];
};

struct member {
    alignas(LINE) atomic_int left; /* of its slices, those that no thread has claimed */
    atomic_int stolen;
    struct partials partials[REDUCING_SLICES];
};

struct team {
    alignas(LINE) atomic_int arrived;
    alignas(LINE) atomic_uint round;
    alignas(LINE) const yoke_runtime *runtime;
    const struct worker *worker;
    int borrowable;
    int *cores;        /* for each thread of the job in hand */
    atomic_bool brief; /* the batch in hand has passes too short for stealing to pay */
    struct member members[];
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

static int64_t grains_in(const struct op *op)
{
    return (op->call.count + op->grain - 1) / op->grain;
}

static struct partials *partials_of(struct team *team, int slice, int each)
{
    return &team->members[slice / each].partials[slice % each];
}

/* Call the codelet on slice `slice` of `slices`, of which a thread has `each`. */
static void call_slice(struct team *team, const struct op *op, int slice, int slices, int each)
{
    yoke_call call = op->call;
    call.args = op->args;
    call.slice = slice;
    call.slices = slices;
    call.threads = slices / each;
    struct range part = {0, call.count};
    if (!op->call.codelet->sliced && op->ruler) {
        part = ruler_part(op->ruler, (struct range){call.first, call.count}, slice, slices);
        part.first -= call.first;
    } else if (!op->call.codelet->sliced) {
        part = part_of(grains_in(op), slice, slices);
        part = range_overlap((struct range){part.first * op->grain, part.count * op->grain},
                             (struct range){0, call.count});
    }
    for (int v = 0; v < op->view_count; v++)
        if (is_reduction(op->call.codelet->access[v]))
            reset(call.views[v].data = partials_of(team, slice, each)->values[v],
                  call.item_sizes[v], op->call.codelet->access[v]);
    if (part.count == 0)
        return;
    call.first += part.first;
    call.count = part.count;
    for (int v = 0; v < op->view_count; v++) {
        yoke_view *view = &call.views[v];
        const struct range own =
            range_elements(op->starts[v], (struct range){call.first, call.count});
        if (op->follows >> v & 1)
            *view = (yoke_view){(char *)view->data +
                                    (size_t)(own.first - view->first) * call.item_sizes[v],
                                own.first, own.count};
    }
    op->call.codelet->cpu(&call);
}

static bool is_shared(const struct op *op)
{
    return op->kind == OP_CALL ? op->split || op->call.codelet->sliced : op->bytes > SERIAL_BYTES;
}

static bool reduces(const struct op *op)
{
    for (int v = 0; v < op->view_count; v++)
        if (is_reduction(op->call.codelet->access[v]))
            return true;
    return false;
}

/* Cores run at unequal speeds on a busy machine. So each thread works through a few slices of its
 * own, and then takes what the others have left, from the far end. */
static void call_stealing(struct team *team, const struct op *op, int thread, int threads, int each)
{
    team->members[thread].stolen = 0;
    team->members[thread].left = each;
    for (int i = 0; team->members[thread].left-- > 0; i++)
        call_slice(team, op, thread * each + i, threads * each, each);
    for (int other = (thread + 1) % threads; other != thread; other = (other + 1) % threads) {
        struct member *victim = &team->members[other];
        while (victim->left > 0 && victim->left-- > 0)
            call_slice(team, op, (other + 1) * each - 1 - victim->stolen++, threads * each, each);
    }
}

/* Partial results are combined in the slices' order, whichever thread made them. */
static void call_together(struct team *team, const struct op *op, int thread, int threads,
                          bool brief)
{
    const bool reducing = reduces(op);
    const int sharing = is_shared(op) ? threads : 1;
    const int most = reducing ? REDUCING_SLICES : MOST_SLICES;
    const int each = brief || sharing == 1 ? 1
                     : op->call.codelet->sliced
                         ? most
                         : (int)fmin(most, ceil((double)grains_in(op) / threads));
    if (each > 1)
        call_stealing(team, op, thread, threads, each);
    else if (thread < sharing)
        call_slice(team, op, thread, sharing, 1);
    if (!reducing)
        return;

    barrier(team, threads);
    const yoke_access *access = op->call.codelet->access;
    for (int v = 0; thread == 0 && v < op->view_count; v++)
        for (int slice = 0; is_reduction(access[v]) && slice < sharing * each; slice++)
            combine(op->call.views[v].data, partials_of(team, slice, each)->values[v],
                    op->call.item_sizes[v], access[v]);
}

static void run_op(struct team *team, const struct op *op, int thread, int threads, bool brief)
{
    char *to = op->call.views[0].data;
    const char *from = op->call.views[1].data;
    if (op->kind == OP_CALL) {
        gpu_range_begin(op->call.codelet->name);
        call_together(team, op, thread, threads, brief);
        gpu_range_end();
    } else if (op->kind == OP_COPY || op->kind == OP_ZERO) {
        const struct range part = part_of((int64_t)op->bytes, thread, threads);
        if (op->kind == OP_COPY)
            memcpy(to + part.first, from + part.first, (size_t)part.count);
        else
            memset(to + part.first, 0, (size_t)part.count);
    } else if (op->kind == OP_HOPS) {
        const struct range part = part_of(op->call.views[2].count, thread, threads);
        const struct hop *first = (const struct hop *)op->call.views[2].data + part.first;
        for (const struct hop *hop = first; hop < first + part.count; hop++)
            memcpy(to + hop->to, from + hop->from, (size_t)hop->bytes);
    } else if (thread == 0 && op->kind == OP_RESET) {
        reset(op->call.views[0].data, op->bytes, op->reduction);
    } else if (thread == 0) {
        combine(op->call.views[0].data, op->call.views[1].data, op->bytes, op->reduction);
    }
}

static void run_program(struct team *team, const struct program *program, int thread, int threads)
{
    const double start = clock_seconds();
    bool brief = false;
    for (int64_t loop = 0; loop < program->loops; loop++) {
        if (loop == 1 && thread == 0)
            team->brief = clock_seconds() - start < BRIEF_SECONDS * program->count;
        for (int i = 0; i < program->count; i++) {
            if (loop > 0 || i > 0)
                barrier(team, threads);
            if (loop == 1 && i == 0)
                brief = team->brief;
            run_op(team, &program->ops[i], thread, threads, brief);
        }
    }
}

static bool needs_team(const struct program *program)
{
    for (const struct op *op = program->ops; op < program->ops + program->count; op++)
        if (is_shared(op))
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
            team->cores[threads++] = gpu->worker->cores[0].number;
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

static void run_in_one_region(struct team *team, const struct program *program)
{
    const int threads = needs_team(program) ? muster(team) : 1;
    if (threads > 1)
        run_together(team, program, threads);
    else
        run_program(team, program, 0, 1);
}

/* A codelet's own parallel region would get one thread inside the team's. */
static bool is_threaded(const struct program *program)
{
    for (const struct op *op = program->ops; op < program->ops + program->count; op++)
        if (op->kind == OP_CALL && op->call.codelet->threaded)
            return true;
    return false;
}

/* Waiting for a letter is not work. If it were stretched, each wait would cause a longer one. */
static double working_clock(void)
{
    return clock_seconds() - mail_waited();
}

void team_run(struct team *team, const struct program *program)
{
    const double start = program->stretch > 1 ? working_clock() : 0;
    if (is_threaded(program))
        for (int64_t i = 0; i < program->loops * program->count; i++)
            run_in_one_region(team, &(struct program){.ops = &program->ops[i % program->count],
                                                      .count = 1,
                                                      .loops = 1});
    else
        run_in_one_region(team, program);

    if (program->stretch > 1) {
        const double until = start + (working_clock() - start) * program->stretch;
        while (working_clock() < until)
            pause_briefly();
    }
}

yoke_status team_open(yoke_runtime *runtime, struct worker *worker)
{
    const bool last = worker->device == &runtime->devices[runtime->team_count - 1];
    const int borrowable = last ? runtime->spare_cores : 0;
    const size_t most = (size_t)worker->threads + (size_t)borrowable;
    struct team *team = aligned_alloc(LINE, sizeof *team + most * sizeof(struct member));
    REQUIRE_MEMORY(team);
    *team = (struct team){.runtime = runtime,
                          .worker = worker,
                          .borrowable = borrowable,
                          .cores = calloc(most, sizeof(int))};
    memset(team->members, 0, most * sizeof(struct member));
    worker->team = team;
    REQUIRE_MEMORY(team->cores);
    for (int t = 0; t < worker->threads; t++)
        team->cores[t] = worker->cores[t].number;

    /* An unsplit codelet that opens a parallel region of its own gets these pinned threads. */
    omp_set_dynamic(0);
    omp_set_num_threads(worker->threads);
    run_together(team, &(struct program){}, worker->threads);
    return YOKE_OK;
}

void team_close(struct team *team)
{
    if (team)
        free(team->cores);
    free(team);
}
