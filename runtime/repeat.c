/* Loops: a sequence of tasks, run many times with swaps between. */

#include "runtime/lower.h"
#include "runtime/pacer.h"
#include "runtime/submit.h"
#include "runtime/verify.h"

enum { MOST_TASKS = 1024, SWAPS = YOKE_MAX_ARRAYS / 2 };

struct repeat {
    const yoke_loop *loop;
    yoke_runtime *runtime;
    yoke_domain *domain; /* the one that is split, if any */
    struct demand demand;
    int64_t done;
    hwloc_cpuset_t home; /* where the calling thread ran before, if it has been moved */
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
    YOKE_REQUIRE(loop->iterations >= 0 && loop->stop_every >= 0, YOKE_ERR_INPUT,
                 "a loop's `iterations` and `stop_every` cannot be negative");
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
    enum kinds able = KIND_ANY;
    for (const yoke_task *task = loop->tasks; task < loop->tasks + loop->task_count; task++)
        for (int a = 0; a < task_array_count(task); a++) {
            const yoke_access access = task->codelet->access[a];
            changes_whole |= task->arrays[a]->domain->spec.whole && changes(access);
            able &= task->codelet->host ? KIND_CPU : KIND_ANY;
            local &= access != YOKE_PAIRS && task_domain(task) == repeat->domain;
        }
    repeat->demand.batches = group_size() == 1 || (!changes_whole && able == KIND_ANY) ? able : 0;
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

/* One job that runs `iterations` iterations `times` over. */
static void submit_batch(struct repeat *repeat, int iterations, int64_t times, struct tally *tally)
{
    if (times == 0)
        return;
    const yoke_domain *domain = repeat->domain;
    domain_begin_job(domain, domain_only_piece(domain), NULL, 0, tally);
    if (repeat->demand.trip_steps > 0 && domain->trip.depth > 0)
        lower_windows_into_draft(domain, domain->trip);
    for (int i = 0; i < iterations; i++) {
        for (int t = 0; t < repeat->loop->task_count; t++)
            lower_into_draft(&repeat->loop->tasks[t]);
        swap_arrays(repeat->loop);
    }
    job_submit(repeat->runtime, times);
    repeat->runtime->iterations += iterations * times;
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
    if (repeat->home && core == repeat->core)
        return;
    machine_return(&runtime->machine, repeat->home);
    repeat->home = machine_visit(&runtime->machine, repeat->core = core);
}

static yoke_status submit_iterations(struct repeat *repeat, int64_t *count)
{
    const yoke_loop *loop = repeat->loop;
    const yoke_domain *domain = repeat->domain;
    struct tally *tally = NULL;
    const int64_t unchecked = verify_interval(loop);
    if (domain && repeat->demand.next.kinds && unchecked > 0) {
        *count = *count < unchecked ? *count : unchecked;
        YOKE_TRY(pacer_admit(domain->pacer, &repeat->demand, count, &tally));
        verify_count(loop, *count);
        find_a_core(repeat);
        if (demand_is_batched(&repeat->demand, domain)) {
            /* After two iterations every swapped array is back in its place. */
            submit_batch(repeat, 2, *count / 2, tally);
            submit_batch(repeat, 1, *count % 2, tally);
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
        repeat->runtime->iterations++;
    }
    return runtime_status(repeat->runtime);
}

static void report_progress(const struct repeat *repeat)
{
    const yoke_options *options = &repeat->runtime->options;
    const int64_t backlog = repeat->domain ? pacer_backlog(repeat->domain->pacer) : 0;
    if (options->progress && repeat->done > backlog)
        options->progress(options->progress_context, repeat->done - backlog,
                          repeat->loop->iterations);
}

static yoke_status run(struct repeat *repeat)
{
    const yoke_loop *loop = repeat->loop;
    const int64_t every = loop->stop_every ?: 1;
    find_a_core(repeat);
    while (repeat->done < loop->iterations) {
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
            if (group_any(!(values[0] > loop->stop_at)))
                break;
        }
        if (loop->interrupt && group_any(loop->interrupt(loop->interrupt_context)))
            break;
    }
    return YOKE_OK;
}

yoke_status yoke_repeat(const yoke_loop *loop, int64_t *iterations)
{
    struct repeat repeat = {
        .loop = loop, .demand = {.next = {loop->tasks, loop->task_count, KIND_ANY}, .loop = true}};
    if (iterations)
        *iterations = 0;
    YOKE_TRY(check(&repeat));
    classify(&repeat);
    YOKE_TRY(tasks_prepare(loop->tasks, loop->task_count, repeat.demand.next.kinds ?: KIND_ANY));
    for (int s = 0; s < SWAPS; s++)
        if (loop->swaps[s][0] && loop->swaps[s][0]->domain != repeat.domain)
            YOKE_TRY(layout_settle(loop->swaps[s][0]->domain, KIND_ANY));

    const yoke_status status = run(&repeat);
    machine_return(&repeat.runtime->machine, repeat.home);
    if (iterations)
        *iterations = repeat.done;
    return status;
}
