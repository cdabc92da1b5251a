#include "runtime/submit.h"

#include "runtime/collect.h"
#include "runtime/foreign.h"
#include "runtime/link.h"
#include "runtime/lower.h"
#include "runtime/pacer.h"
#include "runtime/verify.h"

static yoke_status check_array(const yoke_task *task, int a)
{
    const char *name = task->codelet->name;
    const yoke_access access = task->codelet->access[a];
    const yoke_array *array = task->arrays[a];
    const yoke_domain *domain = task_domain(task);
    const yoke_domain_spec *spec = &array->domain->spec;

    if (is_reduction(access))
        YOKE_REQUIRE(array->domain == domain->runtime->scalars, YOKE_ERR_INPUT,
                     "%s: array %d is reduced into, so it must be a scalar", name, a);
    else if (spec->whole)
        YOKE_REQUIRE(access == YOKE_READ || (domain->spec.whole && changes(access)) ||
                         (access == YOKE_WRITE && spec->count == domain->spec.count &&
                          array->domain != domain->runtime->scalars),
                     YOKE_ERR_INPUT,
                     "%s: array %d is whole, so it has no halo or pairs, and a split task may "
                     "only read it, or write one that has an item for each of its own",
                     name, a);
    else
        YOKE_REQUIRE(array->domain == domain, YOKE_ERR_INPUT,
                     "%s: array %d is on another domain than the arrays before it", name, a);
    YOKE_REQUIRE(access != YOKE_HALO || spec->halo > 0, YOKE_ERR_INPUT,
                 "%s: array %d is read with a halo, but its domain has none", name, a);

    YOKE_REQUIRE(access != YOKE_GATHER || array->gather, YOKE_ERR_INPUT,
                 "%s: array %d is gathered, so it must come from yoke_gathered_create", name, a);
    YOKE_REQUIRE(access != YOKE_PAIRS || !array->starts, YOKE_ERR_INPUT,
                 "%s: array %d is ragged, so it cannot be read in pairs", name, a);
    YOKE_REQUIRE(access != YOKE_PAIRS || array->item_size <= LARGEST_MESSAGE, YOKE_ERR_INPUT,
                 "%s: array %d is read in pairs, so its items may take 1 GiB at most", name, a);

    YOKE_REQUIRE(access != YOKE_GATHER || !task_uses(task, YOKE_PAIRS), YOKE_ERR_INPUT,
                 "%s: a codelet cannot both gather and read pairs", name);
    for (int before = 0; before < a; before++)
        YOKE_REQUIRE(task->arrays[before] != array ||
                         !(changes(access) || changes(task->codelet->access[before])),
                     YOKE_ERR_INPUT, "%s: arrays %d and %d are the same, and one is written", name,
                     before, a);
    return YOKE_OK;
}

yoke_status task_check(const yoke_task *task, enum kinds *kinds)
{
    const yoke_codelet *codelet = task->codelet;
    YOKE_REQUIRE(codelet && codelet->name, YOKE_ERR_INPUT, "a task needs a codelet with a name");
    const char *name = codelet->name;
    YOKE_REQUIRE(codelet->args_size <= YOKE_MAX_ARGS, YOKE_ERR_INPUT,
                 "%s: %zu bytes of arguments are over the limit of %d; put them in a whole array",
                 name, codelet->args_size, YOKE_MAX_ARGS);
    YOKE_REQUIRE(task->args || !codelet->args_size, YOKE_ERR_INPUT, "%s: the task has no `args`",
                 name);
    const int count = task_array_count(task);
    YOKE_REQUIRE(count > 0, YOKE_ERR_INPUT, "%s: the codelet declares no access", name);
    for (int a = 0; a < YOKE_MAX_ARRAYS; a++) {
        YOKE_REQUIRE(codelet->access[a] <= (a < count ? YOKE_SCRATCH : 0), YOKE_ERR_INPUT,
                     "%s: access %d is unknown, or follows a gap", name, a);
        YOKE_REQUIRE((a < count) == (task->arrays[a] != nullptr), YOKE_ERR_INPUT,
                     "%s: the codelet takes %d arrays, but array %d is %s", name, count, a,
                     a < count ? "missing" : "given");
    }
    for (int a = 0; a < count; a++)
        YOKE_TRY(check_array(task, a));
    YOKE_TRY(foreign_check(task));

    YOKE_TRY(collect_check(task));
    YOKE_REQUIRE(!codelet->threaded || (task_domain(task)->spec.whole && !codelet->sliced),
                 YOKE_ERR_INPUT,
                 "%s: a threaded codelet takes only whole arrays, and is not sliced", name);

    const yoke_runtime *runtime = task->arrays[0]->domain->runtime;
    if (codelet->host) {
        YOKE_REQUIRE(runtime->options.host_tasks && codelet->cpu && !codelet->cuda &&
                         !codelet->sliced && task_domain(task)->spec.whole,
                     YOKE_ERR_INPUT,
                     "%s: a host codelet needs the `host_tasks` option, whole arrays, and only a "
                     "plain CPU function",
                     name);
        return YOKE_OK;
    }
    const unsigned able = (codelet->cpu ? KIND_CPU : 0) | (codelet->cuda ? KIND_GPU : 0);
    unsigned present = 0;
    bool everywhere = true;
    for (unsigned own = KIND_CPU; own <= KIND_ANY; own++)
        if (runtime->peer_kinds >> own & 1) {
            present |= own;
            everywhere &= (own & able) != 0;
        }
    YOKE_REQUIRE(present & able, YOKE_ERR_INPUT, "%s has no function for the devices of this run",
                 name);
    YOKE_REQUIRE(everywhere || !task_domain(task)->tiled, YOKE_ERR_INPUT,
                 "%s must run on every rank, but has no function for the devices of one", name);
    /* A kind that the run lacks rules nothing out. */
    *kinds &= able | (KIND_ANY & ~present);
    return YOKE_OK;
}

static void note_whole_arrays(const yoke_task *task)
{
    double bytes = 0;
    for (int a = 0; a < task_array_count(task); a++)
        if (task->arrays[a]->domain->spec.whole)
            bytes += (double)array_tile_bytes(task->arrays[a], 0);
    task_domain(task)->whole_bytes = fmax(task_domain(task)->whole_bytes, bytes);
}

yoke_status tasks_prepare(const yoke_task tasks[], int count, enum kinds kinds)
{
    yoke_runtime *runtime = tasks[0].arrays[0]->domain->runtime;
    YOKE_TRY(runtime_status(runtime));
    for (const yoke_task *task = tasks; task < tasks + count; task++)
        note_whole_arrays(task);
    for (const yoke_task *task = tasks; task < tasks + count; task++)
        for (int a = 0; a < YOKE_MAX_ARRAYS && task->arrays[a]; a++) {
            yoke_domain *domain = task->arrays[a]->domain;
            if (!domain->spec.whole)
                runtime->latest = domain;
            if (task->codelet->access[a] == YOKE_PAIRS)
                YOKE_TRY(layout_expect_pairs(domain, kinds));
            /* A domain that has run before is left to its pacer, which has timings to collect. */
            if (domain->tiled || domain->version == 0)
                YOKE_TRY(layout_settle(domain, kinds));
        }
    if (runtime->first_submit == 0) {
        YOKE_TRY(yoke_wait(runtime));
        world_max(ALL_RANKS, 0); /* All ranks start their clocks together. */
        for (int d = 0; d < runtime->device_count; d++)
            runtime->devices[d].busy = 0;
        runtime->first_submit = clock_seconds();
    }
    return YOKE_OK;
}

yoke_status yoke_submit(const yoke_task *task)
{
    struct demand demand = {.next = {task, 1, KIND_ANY}, .steps = 1};
    YOKE_TRY(task_check(task, &demand.next.kinds));
    YOKE_TRY(tasks_prepare(task, 1, demand.next.kinds));
    YOKE_TRY(verify_task(task));
    const yoke_domain *domain = task_domain(task);
    struct tally *tally = nullptr;
    int64_t steps = 1;
    if (domain->pacer)
        YOKE_TRY(pacer_admit(domain->pacer, &demand, &steps, &tally));
    lower_task(task, tally);
    return runtime_status(domain->runtime);
}
