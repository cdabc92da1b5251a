#include "runtime/verify.h"

#include "partition/likeness.h"
#include "runtime/lower.h"
#include "runtime/record.h"
#include "runtime/sandbox.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { WINDOWS = 3, WINDOW_BYTES = 4 << 20, WINDOW_ITEMS = 1 << 14, WINDOW_PAIRS = 1 << 10 };

/* As numbers these are NaN or -1, and huge of each sign. A minimum or maximum passes over two. */
static const unsigned char POISONS[] = {0xff, 0x5a, 0xda};
static const unsigned ALL_VIEWS = ~0U;

/* Where two trials' results first part. */
struct finding {
    struct difference difference;
    char place[96];
};

static void name_place(const struct sandbox *sandbox, int v, size_t byte, char *out, size_t size)
{
    const struct specimen *view = &sandbox->views[v];
    const int64_t item_size = (int64_t)view->item_size;
    const int64_t offset = (int64_t)byte - (int64_t)view->start;
    const int64_t within = (offset % item_size + item_size) % item_size;
    const int64_t item = view->items.first + (offset - within) / item_size;
    const int used = snprintf(out, size, "array %d, item %" PRId64, v, item);
    if (view->item_size > sizeof(double))
        snprintf(out + used, size - (size_t)used, ", byte %" PRId64, within);
}

static bool results_differ(const struct sandbox *sandbox, const struct trial *a,
                           const struct trial *b, struct finding *out)
{
    for (int v = 0; v < sandbox->count; v++) {
        const struct specimen *view = &sandbox->views[v];
        if (changes(view->access) && view->access != YOKE_SCRATCH &&
            differ(a->results[v] + view->start, b->results[v] + view->start,
                   (size_t)view->declared.count, view->item_size, sandbox->task->codelet->tolerance,
                   &out->difference)) {
            name_place(sandbox, v, view->start + out->difference.byte, out->place,
                       sizeof out->place);
            return true;
        }
    }
    return false;
}

#define FAULT(sandbox, trial, format, ...)                                                         \
    YOKE_FAIL(YOKE_ERR_RUN, "--verify: %s on %s: " format, (sandbox)->task->codelet->name,         \
              (trial)->device->info.name, __VA_ARGS__)

/* ---- Writing what is not declared ---- */

static yoke_status check_writes(const struct sandbox *sandbox, const struct trial *trial, int v)
{
    const struct specimen *view = &sandbox->views[v];
    const char *after = trial->results[v];
    char *before = malloc(view->bytes);
    REQUIRE_MEMORY(before);
    sandbox_fill(sandbox, trial, v, before);
    if (changes(view->access))
        memcpy(before + view->start, after + view->start, (size_t)view->declared.count);
    size_t byte = memcmp(before, after, view->bytes) == 0 ? view->bytes : 0;
    while (byte < view->bytes && before[byte] == after[byte])
        byte++;
    free(before);
    if (byte == view->bytes)
        return YOKE_OK;

    char place[96];
    name_place(sandbox, v, byte, place, sizeof place);
    if (!view->access)
        return FAULT(sandbox, trial, "it writes array %d, for which it declares no access", v);
    if (byte >= view->start && byte - view->start < (size_t)view->items.count * view->item_size)
        return FAULT(sandbox, trial,
                     "it writes %s, which it declares that it only reads; declare YOKE_UPDATE",
                     place);
    return FAULT(sandbox, trial,
                 "it writes %s, but was given items %" PRId64 " to %" PRId64
                 "; a call may write only its own",
                 place, view->items.first, view->items.first + view->items.count - 1);
}

static yoke_status run_trial(const struct sandbox *sandbox, struct trial *trial)
{
    YOKE_TRY(sandbox_run(sandbox, trial));
    for (int v = 0; v < sandbox->count; v++)
        YOKE_TRY(check_writes(sandbox, trial, v));
    return YOKE_OK;
}

/* ---- Reading what is not declared ---- */

static const char *remedy_for(const struct specimen *view)
{
    if (view->access == YOKE_GATHER)
        return "list them in yoke_gathered_create";
    if (view->access == YOKE_HALO)
        return "raise the domain's halo";
    return view->follows && view->access == YOKE_READ ? "declare YOKE_HALO"
                                                      : "read only the items of its view";
}

/* Poison has changed a result. Find which, by trying each alone. */
static yoke_status blame(const struct sandbox *sandbox, const struct trial *plain,
                         struct trial *trial)
{
    struct finding found;
    for (int v = 0; v < sandbox->count; v++) {
        const struct specimen *view = &sandbox->views[v];
        trial->guards = 0;
        trial->outputs = 1U << v;
        YOKE_TRY(sandbox_run(sandbox, trial));
        if (results_differ(sandbox, plain, trial, &found))
            return FAULT(sandbox, trial,
                         "%s depends on what array %d held before, but that is declared "
                         "%s; write every byte of it first, or declare YOKE_UPDATE",
                         found.place, v,
                         view->access == YOKE_SCRATCH ? "YOKE_SCRATCH" : "YOKE_WRITE");
        trial->guards = 1U << v;
        trial->outputs = 0;
        YOKE_TRY(sandbox_run(sandbox, trial));
        if (!results_differ(sandbox, plain, trial, &found))
            continue;
        if (!view->access)
            return FAULT(sandbox, trial, "%s depends on array %d, for which it declares no access",
                         found.place, v);
        return FAULT(sandbox, trial, "%s depends on items of array %d beyond those declared; %s",
                     found.place, v, remedy_for(view));
    }
    return FAULT(sandbox, trial, "%s", "its results depend on items that it does not declare");
}

static yoke_status check_device(const struct sandbox *sandbox, struct trial *plain,
                                struct trial *trial)
{
    struct finding found;
    YOKE_TRY(run_trial(sandbox, plain));
    trial->device = plain->device;
    trial->guards = trial->outputs = ALL_VIEWS;
    trial->halves = false;
    for (size_t p = 0; p < sizeof POISONS; p++) {
        trial->poison = POISONS[p];
        YOKE_TRY(run_trial(sandbox, trial));
        if (!results_differ(sandbox, plain, trial, &found))
            continue;
        /* A result that changes by itself is not the poison's doing. */
        trial->guards = trial->outputs = 0;
        YOKE_TRY(sandbox_run(sandbox, trial));
        if (results_differ(sandbox, plain, trial, &found))
            return FAULT(sandbox, trial, "%s differs between two calls on the same input",
                         found.place);
        return blame(sandbox, plain, trial);
    }

    trial->halves = true;
    YOKE_TRY(run_trial(sandbox, trial));
    if (results_differ(sandbox, plain, trial, &found))
        return FAULT(sandbox, trial,
                     "%s is %.12g from one call, but %.12g when the items are divided among "
                     "several; check the use of `first` and `visit`, the kind of reduction, and "
                     "the codelet's `tolerance`",
                     found.place, found.difference.values[0], found.difference.values[1]);
    return YOKE_OK;
}

/* `trials` are the plain ones on the cores and on a GPU, and a spare. */
static yoke_status check_devices(const struct sandbox *sandbox, struct trial trials[3])
{
    const yoke_runtime *runtime = sandbox->domain->runtime;
    const yoke_codelet *codelet = sandbox->task->codelet;
    if (codelet->cpu && runtime->team_count > runtime->helper)
        trials[0].device = &runtime->devices[0];
    if (codelet->cuda && runtime->device_count > runtime->team_count)
        trials[1].device = &runtime->devices[runtime->team_count];
    for (int kind = 0; kind < 2; kind++)
        if (trials[kind].device)
            YOKE_TRY(check_device(sandbox, &trials[kind], &trials[2]));

    struct finding found;
    if (trials[0].device && trials[1].device &&
        results_differ(sandbox, &trials[0], &trials[1], &found))
        return FAULT(sandbox, &trials[1],
                     "%s is %.12g, but %.12g on %s; if that is rounding, raise the codelet's "
                     "`tolerance`",
                     found.place, found.difference.values[1], found.difference.values[0],
                     trials[0].device->info.name);
    return YOKE_OK;
}

/* ---- Choosing the items ---- */

static yoke_status check_items(const yoke_task *task, struct range items)
{
    struct sandbox sandbox;
    struct trial trials[3] = {};
    yoke_status status = sandbox_open(&sandbox, task, items);
    if (status == YOKE_OK)
        status = world_agree(GROUP_RANKS, check_devices(&sandbox, trials));
    for (int t = 0; t < 3; t++)
        trial_end(&trials[t]);
    if (!runtime_stranded(task_domain(task)->runtime))
        sandbox_close(&sandbox);
    return status;
}

/* At most half of the domain, so that each window has an undeclared neighbour. */
static int64_t window_grains(const yoke_task *task, const yoke_domain *domain)
{
    double items = WINDOW_ITEMS;
    for (int a = 0; a < task_array_count(task); a++)
        if (task->arrays[a]->domain == domain)
            items = fmin(fmin(items, WINDOW_BYTES / task->arrays[a]->mean_bytes),
                         task->codelet->access[a] == YOKE_PAIRS ? WINDOW_PAIRS : items);
    const double grains = fmax(2, items / (double)domain->spec.grain);
    return (int64_t)fmax(1, fmin(grains, (double)domain_item_grains(domain) / 2));
}

static yoke_status check_task(const yoke_task *task)
{
    const yoke_domain *domain = task_domain(task);
    const int64_t all = domain_item_grains(domain);
    const int64_t grain = domain->spec.grain;
    if (domain->spec.whole || all == 1)
        return check_items(task, (struct range){0, domain->spec.count});
    const int64_t grains = window_grains(task, domain);
    for (int w = 0; w < WINDOWS; w++) {
        const int64_t first = (all - grains) * w / (WINDOWS - 1) * grain;
        const int64_t count = w == WINDOWS - 1 ? domain->spec.count - first : grains * grain;
        YOKE_TRY(check_items(task, (struct range){first, count}));
    }
    return YOKE_OK;
}

/* ---- Choosing the tasks ---- */

static struct account *account_of(const yoke_task *task)
{
    yoke_runtime *runtime = task_domain(task)->runtime;
    return runtime->options.verify && !task->codelet->host ? record_account(runtime, task->codelet)
                                                           : nullptr;
}

yoke_status verify_task(const yoke_task *task)
{
    struct account *account = account_of(task);
    if (!account || ++account->uses < account->next_check)
        return YOKE_OK;
    account->next_check = account->uses == 1 ? 2 : 10;
    while (account->next_check <= account->uses)
        account->next_check *= 10;
    YOKE_TRY(check_task(task));
    account->verified = true;
    return YOKE_OK;
}

int64_t verify_interval(const yoke_loop *loop)
{
    int64_t interval = INT64_MAX;
    for (int t = 0; t < loop->task_count; t++) {
        const struct account *account = account_of(&loop->tasks[t]);
        if (account && account->next_check - account->uses - 1 < interval)
            interval = account->next_check - account->uses - 1;
    }
    return interval;
}

void verify_count(const yoke_loop *loop, int64_t iterations)
{
    for (int t = 0; t < loop->task_count; t++) {
        struct account *account = account_of(&loop->tasks[t]);
        if (account)
            account->uses += iterations;
    }
}
