/* Loops: a sequence of tasks, run many times with swaps between. */

#include "runtime/lower.h"
#include "runtime/pacer.h"
#include "runtime/submit.h"
#include "runtime/verify.h"

enum {
    MOST_TASKS = 1024,
    SWAPS = YOKE_MAX_ARRAYS / 2,
    PAIR = 2 /* iterations, after which every swapped array is back in its place */
};

struct repeat {
    const yoke_loop *loop;
    yoke_runtime *runtime;
    yoke_domain *domain; /* the one that is split, if any */
    struct demand demand;
    int64_t done;
    bool ended;
    struct seat *seat;
};

/* The core of the calling thread. */
struct seat {
    hwloc_cpuset_t home; /* where it ran before, if it has been moved */
    int core;
};

static yoke_status check_swaps(const yoke_loop *loop)
{
    for (int i = 0; i < 2 * SWAPS; i++) {
        const yoke_array *array = loop->swaps[i / 2][i % 2];
        const yoke_array *other = loop->swaps[i / 2][!(i % 2)];
        if (!array)
            continue;
        YOKE_REQUIRE(other && other->domain == array->domain &&
                         other->item_size == array->item_size,
                     YOKE_ERR_INPUT, "swap %d needs two arrays of one domain and item size", i / 2);
        YOKE_REQUIRE(!array->starts && !array->gather, YOKE_ERR_INPUT,
                     "swap %d names an array that is ragged or gathered", i / 2);
        for (int before = 0; before < i; before++)
            YOKE_REQUIRE(loop->swaps[before / 2][before % 2] != array, YOKE_ERR_INPUT,
                         "swap %d names an array that is swapped already", i / 2);
    }
    return YOKE_OK;
}

static yoke_status check(struct repeat *repeat)
{
    const yoke_loop *loop = repeat->loop;
    YOKE_REQUIRE(loop->tasks && loop->task_count >= 1 && loop->task_count <= MOST_TASKS,
                 YOKE_ERR_INPUT, "a loop has from 1 to %d tasks", MOST_TASKS);
    YOKE_REQUIRE(loop->iterations >= 0 && loop->stop_every >= 0 && loop->steps >= 0, YOKE_ERR_INPUT,
                 "a loop's `iterations`, `stop_every` and `steps` cannot be negative");
    YOKE_REQUIRE(loop->effort == 0 || (isnormal(loop->effort) && loop->effort > 0), YOKE_ERR_INPUT,
                 "a loop's `effort` must be positive and finite, or 0");
    for (const yoke_task *task = loop->tasks; task < loop->tasks + loop->task_count; task++) {
        YOKE_TRY(task_check(task, &repeat->demand.next.kinds));
        yoke_domain *domain = task_domain(task);

        if (domain->spec.whole)
            continue;
        YOKE_REQUIRE(!repeat->domain || repeat->domain == domain, YOKE_ERR_INPUT,
                     "%s: a loop's tasks may split only one domain; submit them one by one",
                     task->codelet->name);
        repeat->domain = domain;
    }
    repeat->runtime = task_domain(loop->tasks)->runtime;
    YOKE_REQUIRE(!loop->stop || loop->stop->domain == repeat->runtime->scalars, YOKE_ERR_INPUT,
                 "a loop's `stop` must be a scalar");
    return check_swaps(loop);
}

/* A batch keeps its scalars to its own rank, and a trip shows a call only the items near its own.
 */
static void classify(struct repeat *repeat)
{
    const yoke_loop *loop = repeat->loop;
    bool changes_whole = false;
    bool local = true;
    int host_calls = 0;
    size_t host_bytes = 0;
    for (const yoke_task *task = loop->tasks; task < loop->tasks + loop->task_count; task++) {
        host_calls += task->codelet->host;
        for (int a = 0; a < task_array_count(task); a++) {
            const yoke_access access = task->codelet->access[a];
            changes_whole |= task->arrays[a]->domain->spec.whole && changes(access);
            local &= access != YOKE_PAIRS && access != YOKE_GATHER &&
                     task_domain(task) == repeat->domain;
            if (task->codelet->host)
                host_bytes += mirror_bytes(array_tile_bytes(task->arrays[a], 0));
        }
    }
    const bool mirrored = PAIR * host_calls <= MOST_HOST_CALLS && PAIR * host_bytes <= MIRROR_BYTES;
    if (group_size() == 1 || (!changes_whole && host_calls == 0))
        repeat->demand.batches = mirrored ? KIND_ANY : KIND_CPU;
    if (local && !changes_whole)
        repeat->demand.trip_steps = loop->stop ? loop->stop_every ?: 1 : INT64_MAX;
}

static void swap_arrays(const yoke_loop *loop)
{
    for (int s = 0; s < SWAPS; s++)
        if (loop->swaps[s][0]) {
            const struct store first = loop->swaps[s][0]->store;
            loop->swaps[s][0]->store = loop->swaps[s][1]->store;
            loop->swaps[s][1]->store = first;
        }
}

static int64_t steps_in(const struct repeat *repeat, int64_t iterations)
{
    return iterations * (repeat->loop->steps ?: 1);
}

/* One job that runs `iterations` iterations `times` over. */
static void submit_batch(struct repeat *repeat, int iterations, int64_t times, struct tally *tally)
{
    if (times == 0)
        return;
    const yoke_domain *domain = repeat->domain;
    domain_begin_job(domain, domain_only_piece(domain), nullptr, 0, tally);
    if (repeat->demand.trip_steps > 0 && domain->trip.depth > 0)
        lower_windows_into_draft(domain);
    for (int i = 0; i < iterations; i++) {
        for (int t = 0; t < repeat->loop->task_count; t++)
            lower_into_draft(&repeat->loop->tasks[t]);
        swap_arrays(repeat->loop);
    }
    job_submit(repeat->runtime, times);
    repeat->runtime->steps += steps_in(repeat, iterations * times);
}

/* Every core may be spinning, and a thread that wakes beside one waits out its time slice. A team
 * with no piece has cores to spare, and its leader may have unsplit tasks to run. */
static void find_a_core(struct repeat *repeat)
{
    const yoke_runtime *runtime = repeat->runtime;
    if (runtime->team_count == 0 || runtime->scheduler.starpu)
        return;
    const struct worker *team = runtime->workers;
    const bool spare = runtime->idle_core == team->cores[0].number && team->device->pieces == 0 &&
                       team->threads > 1 && repeat->domain && !repeat->domain->tiled;
    const int core = spare ? team->cores[1].number : runtime->idle_core;
    struct seat *seat = repeat->seat;
    if (seat->home && core == seat->core)
        return;
    machine_return(&runtime->machine, seat->home);
    seat->home = machine_visit(&runtime->machine, seat->core = core);
}

static yoke_status submit_iterations(struct repeat *repeat, int64_t *count)
{
    const yoke_loop *loop = repeat->loop;
    const yoke_domain *domain = repeat->domain;
    struct tally *tally = nullptr;
    const int64_t unchecked = verify_interval(loop);
    if (domain && repeat->demand.next.kinds && unchecked > 0) {
        *count = *count < unchecked ? *count : unchecked;
        YOKE_TRY(pacer_admit(domain->pacer, &repeat->demand, count, &tally));
        verify_count(loop, *count);
        find_a_core(repeat);
        if (demand_is_batched(&repeat->demand, domain)) {
            submit_batch(repeat, PAIR, *count / PAIR, tally);
            submit_batch(repeat, 1, *count % PAIR, tally);
            return runtime_status(repeat->runtime);
        }
    } else {
        *count = 1;
    }
    for (int64_t i = 0; i < *count; i++) {
        for (int t = 0; t < loop->task_count; t++) {
            if (tally)
                lower_task(&loop->tasks[t], tally);
            else /* Nothing is split, no one kind of device runs every task, or a check is due. */
                YOKE_TRY(yoke_submit(&loop->tasks[t]));
        }
        swap_arrays(loop);
        repeat->runtime->steps += steps_in(repeat, 1);
    }
    return runtime_status(repeat->runtime);
}

static void report_progress(const struct repeat *repeat)
{
    const yoke_options *options = &repeat->runtime->options;
    const int64_t backlog = repeat->domain ? pacer_backlog(repeat->domain->pacer) : 0;
    if (options->progress && repeat->done > backlog)
        options->progress(options->progress_context, steps_in(repeat, repeat->done - backlog),
                          steps_in(repeat, repeat->loop->iterations));
}

/* Submit as many iterations as the pacer admits, and see whether the loop ends there. */
static yoke_status advance(struct repeat *repeat)
{
    const yoke_loop *loop = repeat->loop;
    const int64_t every = loop->stop_every ?: 1;
    int64_t count = repeat->demand.steps = loop->iterations - repeat->done;
    if (loop->stop && count > every - repeat->done % every)
        count = every - repeat->done % every;
    /* A loop that may stop is expected to go on for as long as it has. */
    if (loop->stop && repeat->demand.steps > repeat->done + count)
        repeat->demand.steps = repeat->done + count;
    repeat->demand.steps += loop->more > 0 ? loop->more : 0;
    YOKE_TRY(submit_iterations(repeat, &count));
    repeat->done += count;
    report_progress(repeat);

    if (loop->stop && repeat->done % every == 0) {
        double values[YOKE_MAX_SCALAR];
        YOKE_TRY(yoke_array_read(loop->stop, 0, 1, values));
        /* Unsplit tasks run on every rank, and unlike devices may round differently. */
        repeat->ended = group_any(!(values[0] > loop->stop_at));
    }
    if (loop->interrupt && !repeat->ended)
        repeat->ended = group_any(loop->interrupt(loop->interrupt_context));
    return YOKE_OK;
}

static yoke_status prepare(struct repeat *repeat)
{
    const yoke_loop *loop = repeat->loop;
    classify(repeat);
    YOKE_TRY(tasks_prepare(loop->tasks, loop->task_count, repeat->demand.next.kinds ?: KIND_ANY));
    for (int s = 0; s < SWAPS; s++)
        if (loop->swaps[s][0] && loop->swaps[s][0]->domain != repeat->domain)
            YOKE_TRY(layout_settle(loop->swaps[s][0]->domain, KIND_ANY));
    return YOKE_OK;
}

/* Waiting on the loop that is furthest behind leaves the others with work in hand. */
static struct repeat *furthest_behind(struct repeat repeats[], int count)
{
    struct repeat *last = nullptr;
    double least = 1;
    for (struct repeat *repeat = repeats; repeat < repeats + count; repeat++) {
        if (repeat->ended || repeat->done == repeat->loop->iterations)
            continue;
        const double part = (double)repeat->done / (double)repeat->loop->iterations;
        if (!last || part < least) {
            last = repeat;
            least = part;
        }
    }
    return last;
}

static yoke_status run(struct repeat repeats[], int count)
{
    for (int l = 0; l < count; l++)
        YOKE_TRY(check(&repeats[l]));
    for (int l = 0; l < count; l++)
        YOKE_TRY(prepare(&repeats[l]));
    find_a_core(repeats);
    for (struct repeat *repeat = nullptr; (repeat = furthest_behind(repeats, count));)
        YOKE_TRY(advance(repeat));
    return YOKE_OK;
}

yoke_status yoke_repeat_together(const yoke_loop loops[], int count, int64_t iterations[])
{
    YOKE_REQUIRE(count >= 1 && count <= YOKE_MAX_GROUPS, YOKE_ERR_INPUT,
                 "from 1 to %d loops can run together, not %d", YOKE_MAX_GROUPS, count);
    struct seat seat = {};
    struct repeat repeats[YOKE_MAX_GROUPS];
    for (int l = 0; l < count; l++)
        repeats[l] =
            (struct repeat){.loop = &loops[l],
                            .demand = {.next = {loops[l].tasks, loops[l].task_count, KIND_ANY},
                                       .loop = true,
                                       .effort = loops[l].effort},
                            .seat = &seat};
    const yoke_status status = run(repeats, count);
    if (seat.home)
        machine_return(&repeats->runtime->machine, seat.home);
    for (int l = 0; iterations && l < count; l++)
        iterations[l] = repeats[l].done;
    return status;
}

yoke_status yoke_repeat(const yoke_loop *loop, int64_t *iterations)
{
    return yoke_repeat_together(loop, 1, iterations);
}
