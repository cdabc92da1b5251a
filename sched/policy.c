#include "sched/policy.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>

enum {
    CALIBRATION_TASKS = 2, /* the first pays for loading the kernel */
    LOOKAHEAD = 4,         /* queued tasks searched for one whose inputs have arrived */
    SPIN_MICROSECONDS = 300,
    /* StarPU has chores of its own, such as eviction, that nothing wakes a worker for. */
    NAP_NANOSECONDS = 50 * 1000 * 1000
};

/* Of an untimed worker, so that it is tried wherever its like would be chosen. */
static const double OPTIMISM = 0.9;

struct queue {
    alignas(64) atomic_int length; /* lets an idle worker poll without the lock */
    atomic_int expected;           /* submitted and not finished */
    struct starpu_task_list tasks;
    int running;       /* popped and not finished */
    double booked;     /* seconds of unsplit tasks given to it and not finished */
    unsigned searched; /* the `changes` at which it last found no task */
    double guess;      /* its speed, in cores */
    double idle_since; /* microseconds; 0 while it has work */
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t wake;
    atomic_int sleepers;
    atomic_int awake;    /* reasons for every worker to keep polling */
    atomic_int taken;    /* tiles in the workers' queues */
    atomic_uint changes; /* to the queues and the costs */
    struct queue shared; /* tiles that no worker has taken yet */
    struct queue queues[STARPU_NMAXWORKERS];
} state = {.lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};

static struct placement *placement_of(const struct starpu_task *task)
{
    return task->cl_arg;
}

static bool is_taken_tile(const struct queue *queue, const struct starpu_task *task)
{
    return queue != &state.shared && placement_of(task)->worker == PLACE_CHUNKED;
}

static void enqueue(struct queue *queue, struct starpu_task *task)
{
    starpu_task_list_push_back(&queue->tasks, task);
    state.taken += is_taken_tile(queue, task);
    queue->length++;
    state.changes++;
}

static void dequeue(struct queue *queue, struct starpu_task *task)
{
    starpu_task_list_erase(&queue->tasks, task);
    state.taken -= is_taken_tile(queue, task);
    queue->length--;
    state.changes++;
}

static void enqueue_in_turn(struct queue *queue, struct line *line, struct starpu_task *task)
{
    struct starpu_task *before = starpu_task_list_back(&line->early);
    while (before && placement_of(before)->turn > placement_of(task)->turn)
        before = before->prev;
    if (!before) {
        starpu_task_list_push_front(&line->early, task);
    } else if (!before->next) {
        starpu_task_list_push_back(&line->early, task);
    } else {
        task->prev = before;
        task->next = before->next;
        before->next->prev = task;
        before->next = task;
    }
    for (; (task = starpu_task_list_front(&line->early)) &&
           placement_of(task)->turn == line->admitted;
         line->admitted++)
        enqueue(queue, starpu_task_list_pop_front(&line->early));
}

/* ---- Sleeping ---- */

bool policy_idle(int worker)
{
    return state.queues[worker].expected == 0 && state.shared.expected == 0 && state.awake == 0;
}

static void wake_sleepers(void)
{
    if (state.sleepers == 0)
        return;
    pthread_mutex_lock(&state.lock);
    pthread_cond_broadcast(&state.wake);
    pthread_mutex_unlock(&state.lock);
}

void policy_keep_awake(int change)
{
    if (atomic_fetch_add(&state.awake, change) == 0)
        wake_sleepers();
}

static void rest(int worker)
{
    struct queue *queue = &state.queues[worker];
    if (!policy_idle(worker)) {
        queue->idle_since = 0;
    } else if (queue->idle_since == 0) {
        queue->idle_since = starpu_timing_now();
    } else if (starpu_timing_now() - queue->idle_since > SPIN_MICROSECONDS) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += NAP_NANOSECONDS;
        until.tv_sec += until.tv_nsec / 1000000000;
        until.tv_nsec %= 1000000000;
        starpu_worker_relax_on();
        pthread_mutex_lock(&state.lock);
        state.sleepers++;
        if (policy_idle(worker))
            pthread_cond_timedwait(&state.wake, &state.lock, &until);
        state.sleepers--;
        pthread_mutex_unlock(&state.lock);
        starpu_worker_relax_off();
        return;
    }
    /* The submitting thread has no core of its own, and runs on one that is waiting for work. */
    if (queue->expected == 0 || starpu_worker_get_type(worker) == STARPU_CPU_WORKER)
        sched_yield();
}

/* ---- Choosing a worker ---- */

static bool can_run(struct starpu_task *task, int worker)
{
    return starpu_worker_can_execute_task((unsigned)worker, task, 0);
}

static double fetch_seconds(struct starpu_task *task, int worker)
{
    return starpu_task_expected_data_transfer_time_for(task, (unsigned)worker) * 1e-6;
}

static bool inputs_present(struct starpu_task *task, int worker)
{
    const int node = (int)starpu_worker_get_memory_node((unsigned)worker);
    int valid = 1;
    for (int i = 0; valid && i < task->nbuffers; i++)
        starpu_data_query_status(STARPU_TASK_GET_HANDLE(task, i), node, nullptr, &valid, nullptr);
    return valid;
}

static bool are_alike(int worker, int other)
{
    return starpu_worker_get_type(worker) == starpu_worker_get_type(other);
}

/* A worker's time, scaled from that of the worker most like it that has been timed. `trial` is set
 * if the worker should be timed now: it is the first of its kind, and the task is cheap or has
 * already taken twice what that would. */
static double guess_seconds(const struct placement *placement, int worker, bool *trial)
{
    const struct cost *costs = placement->costs;
    int model = -1;
    double spent = 0;
    *trial = true;
    for (int other = 0; other < (int)starpu_worker_get_count(); other++) {
        spent += costs[other].spent;
        *trial &= other == worker || !costs[other].sent || !are_alike(worker, other);
        if (costs[other].timed && (model < 0 || are_alike(worker, other)))
            model = other;
    }
    const double seconds = model < 0 ? 1 : costs[model].seconds * state.queues[model].guess;
    *trial &= placement->cheap || spent >= 2 * seconds / state.queues[worker].guess;
    return OPTIMISM * seconds / state.queues[worker].guess;
}

static int earliest_finish(struct starpu_task *task)
{
    struct placement *placement = placement_of(task);
    int best = -1;
    double earliest = INFINITY;
    for (int worker = 0; worker < (int)starpu_worker_get_count(); worker++) {
        if (!can_run(task, worker))
            continue;
        const struct cost *cost = &placement->costs[worker];
        bool trial = cost->timed > 0;
        const double seconds = (trial ? cost->seconds : guess_seconds(placement, worker, &trial)) +
                               fetch_seconds(task, worker);
        const double finish =
            trial && cost->sent < CALIBRATION_TASKS ? -1 : state.queues[worker].booked + seconds;
        if (finish < earliest) {
            earliest = finish;
            best = worker;
            placement->booked = seconds;
        }
    }
    placement->costs[best].sent += placement->costs[best].sent < CALIBRATION_TASKS;
    state.queues[best].booked += placement->booked;
    return best;
}

static bool is_probe(const struct placement *placement, int worker)
{
    return worker == placement->prober && placement->costs[worker].timed < CALIBRATION_TASKS;
}

/* How many of the waiting tiles a worker should take: half its fair part of them, or none if the
 * others would finish them all before it finished one. */
static int chunk_size(struct starpu_task *tile, int worker)
{
    const struct cost *costs = placement_of(tile)->costs;
    if (!costs[worker].timed || is_probe(placement_of(tile), worker))
        return 1;
    double others_rate = 0;
    double fastest = INFINITY;
    for (int other = 0; other < (int)starpu_worker_get_count(); other++)
        if (other != worker && costs[other].timed) {
            others_rate += 1 / costs[other].seconds;
            fastest = fmin(fastest, costs[other].seconds);
        }
    const double own = costs[worker].seconds;
    const double waiting = state.shared.length;
    /* What it fetches, and what it writes, will be fetched back. */
    const double copies = 3 * fetch_seconds(tile, worker);
    if (own > fastest && own + copies > waiting / others_rate + fastest)
        return 0;
    return (int)fmax(1, waiting / (1 + own * others_rate) / 2);
}

/* Beside a GPU, a team starts with its sliver, which is kept for it until it has been timed. */
static bool may_take(struct starpu_task *tile, int worker)
{
    const struct placement *placement = placement_of(tile);
    if (!can_run(tile, worker))
        return false;
    if (placement->prober >= 0 && can_run(tile, placement->prober) &&
        is_probe(placement, placement->prober))
        return worker == placement->prober;
    return placement->part == 0 || placement->costs[worker].timed || !tile->cl->cuda_funcs[0] ||
           starpu_worker_get_type(worker) != STARPU_CPU_WORKER;
}

/* A chunk holds one kind of tile. Those whose data is already here go first. A worker looks past
 * the kinds that it leaves to others, which may be leaving another to it. */
static void take_chunk(int worker)
{
    const struct cost *kind = nullptr;
    int wanted = 0;
    for (int local = 1; local >= 0 && state.queues[worker].length == 0; local--) {
        struct starpu_task *next = nullptr;
        for (struct starpu_task *tile = starpu_task_list_begin(&state.shared.tasks); tile;
             tile = next) {
            next = starpu_task_list_next(tile);
            const struct placement *placement = placement_of(tile);
            const bool chosen = state.queues[worker].length > 0;
            const bool known = kind && placement->costs == kind && !is_probe(placement, worker);
            if ((chosen ? !known : known) || !may_take(tile, worker) ||
                (local && !inputs_present(tile, worker)))
                continue;
            kind = placement->costs;
            wanted = chosen ? wanted : chunk_size(tile, worker);
            if (wanted == 0)
                continue;
            dequeue(&state.shared, tile);
            enqueue(&state.queues[worker], tile);
            if (--wanted == 0)
                return;
        }
    }
}

/* A chunk of irregular work can turn out far longer than expected. So an idle worker takes the last
 * tile of one, if it would finish that sooner. */
static void steal_tile(int worker)
{
    for (int victim = 0; victim < (int)starpu_worker_get_count(); victim++) {
        struct queue *queue = &state.queues[victim];
        struct starpu_task *tile = starpu_task_list_back(&queue->tasks);
        if (!tile || !is_taken_tile(queue, tile) || !can_run(tile, worker))
            continue;
        const struct cost *costs = placement_of(tile)->costs;
        if (costs[worker].timed && costs[worker].seconds + 3 * fetch_seconds(tile, worker) <
                                       queue->length * costs[victim].seconds) {
            dequeue(queue, tile);
            enqueue(&state.queues[worker], tile);
            return;
        }
    }
}

/* ---- StarPU's entry points ---- */

static int push(struct starpu_task *task)
{
    struct placement *placement = placement_of(task);
    int worker = placement->worker;
    if (worker == PLACE_EARLIEST) {
        pthread_mutex_lock(&state.lock);
        worker = earliest_finish(task);
        pthread_mutex_unlock(&state.lock);
    }
    if (worker >= 0 && !inputs_present(task, worker)) {
        placement->fetching = true;
        policy_keep_awake(1);
        starpu_prefetch_task_input_for(task, (unsigned)worker);
    }
    pthread_mutex_lock(&state.lock);
    starpu_push_task_end(task);
    if (placement->line)
        enqueue_in_turn(&state.queues[worker], placement->line, task);
    else
        enqueue(worker >= 0 ? &state.queues[worker] : &state.shared, task);
    pthread_mutex_unlock(&state.lock);
    return 0;
}

static bool is_first_in_line(const struct starpu_task *task)
{
    const struct line *line = placement_of(task)->line;
    for (const struct starpu_task *ahead = task->prev; line && ahead; ahead = ahead->prev)
        if (placement_of(ahead)->line == line)
            return false;
    return true;
}

/* The oldest task that can start at once. A GPU waits for no other's inputs while it has work. */
static struct starpu_task *next_task(struct queue *queue, int worker)
{
    struct starpu_task *oldest = starpu_task_list_begin(&queue->tasks);
    struct starpu_task *task = queue->length > 1 ? oldest : nullptr;
    for (int seen = 0; task && seen < LOOKAHEAD; seen++, task = starpu_task_list_next(task))
        if (is_first_in_line(task) && inputs_present(task, worker))
            return task;
    return oldest;
}

static struct starpu_task *pop(unsigned context)
{
    (void)context;
    const int worker = starpu_worker_get_id();
    struct queue *queue = &state.queues[worker];
    struct starpu_task *task = nullptr;
    if (queue->running >= POLICY_PIPELINE - 1)
        return nullptr;
    /* A worker that searched again and again would keep the lock from those that have work. */
    const bool news =
        state.changes != queue->searched && (state.shared.length > 0 || state.taken > 0);
    if ((queue->length > 0 || news) && pthread_mutex_trylock(&state.lock) == 0) {
        if (queue->length == 0)
            take_chunk(worker);
        if (queue->length == 0)
            steal_tile(worker);
        task = next_task(queue, worker);
        if (task)
            dequeue(queue, task);
        else
            queue->searched = state.changes;
        pthread_mutex_unlock(&state.lock);
    }
    if (!task) {
        rest(worker);
        return nullptr;
    }
    queue->idle_since = 0;
    queue->running++;
    return task;
}

static void no_context_state(unsigned context)
{
    (void)context;
}

/* ---- The runtime's entry points ---- */

struct starpu_sched_policy *policy_start(void)
{
    static struct starpu_sched_policy policy = {
        .init_sched = no_context_state,
        .deinit_sched = no_context_state,
        .push_task = push,
        .pop_task = pop,
        .prefetches = 1,
        .policy_name = "yoke",
        .policy_description = "pieces to their owners, unsplit tasks to the earliest finish",
        .worker_type = STARPU_WORKER_LIST};
    for (int worker = 0; worker < STARPU_NMAXWORKERS; worker++)
        state.queues[worker] = (struct queue){.searched = state.changes, .guess = 1};
    return &policy;
}

void policy_guess(int worker, double cores)
{
    pthread_mutex_lock(&state.lock);
    state.queues[worker].guess = cores;
    pthread_mutex_unlock(&state.lock);
}

static struct queue *queue_expecting(const struct placement *placement)
{
    return placement->worker >= 0 ? &state.queues[placement->worker] : &state.shared;
}

void policy_expect(struct placement *placement)
{
    if (placement->line)
        placement->turn = placement->line->joined++;
    if (queue_expecting(placement)->expected++ == 0)
        wake_sleepers();
}

static void add_timing(struct cost *cost, double seconds)
{
    cost->spent += seconds;
    if (cost->timed < CALIBRATION_TASKS)
        cost->seconds = cost->timed++ ? fmin(cost->seconds, seconds) : seconds;
    else /* A spike counts for no more than twice the usual time. */
        cost->seconds += (fmin(seconds, 2 * cost->seconds) - cost->seconds) / 4;
}

void policy_done(const struct placement *placement, int worker, double seconds)
{
    if (placement->worker < 0) {
        pthread_mutex_lock(&state.lock);
        if (placement->prober < 0 || is_probe(placement, worker))
            add_timing(&placement->costs[worker],
                       fmax(seconds, 1e-7) / (placement->part > 0 ? placement->part : 1));
        state.queues[worker].booked -= placement->booked;
        state.changes++;
        pthread_mutex_unlock(&state.lock);
    }
    state.queues[worker].running--;
    if (placement->fetching)
        policy_keep_awake(-1);
    queue_expecting(placement)->expected--;
}
