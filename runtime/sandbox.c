#include "runtime/sandbox.h"

#include "runtime/engine.h"
#include "runtime/gather.h"
#include "runtime/lower.h"
#include "runtime/transfer.h"

#include <stdlib.h>
#include <string.h>

enum { GUARD_UNIT = 1 << 20 };

/* Halos wrap round a periodic domain, and otherwise stay zero past its ends. */
static yoke_status read_items(const struct specimen *view, struct range items, int64_t halo)
{
    yoke_array *array = view->array;
    const yoke_domain_spec *spec = &array->domain->spec;
    const struct range wanted = {items.first - halo, items.count + 2 * halo};
    for (int turn = -1; turn <= 1; turn++) {
        const struct range part =
            range_overlap(wanted, (struct range){turn * spec->count, spec->count});
        if (part.count > 0 && (turn == 0 || spec->periodic))
            YOKE_TRY(yoke_array_read(array, part.first - turn * spec->count, part.count,
                                     view->input + view->declared.first +
                                         (size_t)(part.first - wanted.first) * view->item_size));
    }
    return YOKE_OK;
}

static yoke_status open_view(struct sandbox *sandbox, int v)
{
    const yoke_access access = sandbox->task->codelet->access[v];
    yoke_array *array = sandbox->task->arrays[access ? v : 0];
    const yoke_domain_spec *spec = &array->domain->spec;
    const int64_t halo = access == YOKE_HALO ? spec->halo : 0;
    const size_t size = array->item_size;
    const size_t reach = spec->whole ? 0 : (size_t)(spec->halo + 1) * size;
    const size_t guard = (reach / GUARD_UNIT + 1) * GUARD_UNIT;
    const bool all = access == YOKE_GATHER || (spec->whole && !task_collects(sandbox->task, v));
    const struct range items = all ? (struct range){0, spec->count} : sandbox->items;
    const int64_t bytes = (range_elements(array->starts, items).count + 2 * halo) * (int64_t)size;
    struct specimen *view = &sandbox->views[sandbox->count++];
    *view = (struct specimen){.access = access,
                              .array = array,
                              .follows = !all && access != YOKE_PAIRS,
                              .item_size = size,
                              .items = range_elements(array->starts, items),
                              .declared = {(int64_t)guard, access ? bytes : 0},
                              .start = guard + (size_t)halo * size,
                              .bytes = (size_t)bytes + 2 * guard};
    view->input = calloc(view->bytes, 1);
    REQUIRE_MEMORY(view->input);
    view->buffer = engine_buffer(view->bytes);
    for (size_t at = 0; is_reduction(access) && at < size; at += sizeof(double))
        memcpy(view->input + guard + at, &(double){reduction_identity(access)}, sizeof(double));
    return access && !overwrites(access) && !is_reduction(access) ? read_items(view, items, halo)
                                                                  : YOKE_OK;
}

yoke_status sandbox_open(struct sandbox *sandbox, const yoke_task *task, struct range items)
{
    *sandbox = (struct sandbox){.task = task, .domain = task_domain(task), .items = items};
    for (int v = 0; v <= task_array_count(task) && v < YOKE_MAX_ARRAYS; v++)
        YOKE_TRY(open_view(sandbox, v));
    return YOKE_OK;
}

void sandbox_close(struct sandbox *sandbox)
{
    for (int v = 0; v < sandbox->count; v++) {
        free(sandbox->views[v].input);
        engine_free(&sandbox->views[v].buffer);
    }
}

static void fill_gathered(const struct specimen *view, struct range items, char *out)
{
    const char *in = view->input + view->start;
    const struct range own = array_bytes(view->array, items);
    int64_t count = 0;
    const yoke_stretch *all = gather_stretches(view->array, items, &count);
    memcpy(out + own.first, in + own.first, (size_t)own.count);
    for (const yoke_stretch *next = all; next < all + count; next++)
        memcpy(out + next->first, in + next->first, (size_t)next->count);
}

void sandbox_fill(const struct sandbox *sandbox, const struct trial *trial, int view, char *out)
{
    const struct specimen *specimen = &sandbox->views[view];
    const struct range declared = specimen->declared;
    memset(out, trial->guards >> view & 1 ? trial->poison : 0, specimen->bytes);
    if (overwrites(specimen->access))
        memset(out + declared.first, trial->outputs >> view & 1 ? trial->poison : 0,
               (size_t)declared.count);
    else if (specimen->access == YOKE_GATHER)
        fill_gathered(specimen, sandbox->items, out + specimen->start);
    else
        memcpy(out + declared.first, specimen->input + declared.first, (size_t)declared.count);
}

static void add_call(const struct sandbox *sandbox, struct range items, struct range visitor)
{
    yoke_runtime *runtime = sandbox->domain->runtime;
    struct op *op = lower_call(sandbox->task, items, visitor.first != sandbox->items.first);
    op->view_count = sandbox->count;
    op->split = false; /* Threads would race where the codelet is at fault. */
    for (int v = 0; v < sandbox->count; v++) {
        const struct specimen *view = &sandbox->views[v];
        const struct range seen = view->follows ? range_elements(view->array->starts, items)
                                  : view->access == YOKE_PAIRS ? visitor
                                                               : view->items;
        op->places[v] = job_use(runtime, view->buffer, STARPU_RW);
        op->places[v].offset =
            view->start + (size_t)(seen.first - view->items.first) * view->item_size;
        op->call.views[v] = (yoke_view){nullptr, seen.first, seen.count};
        op->call.item_sizes[v] = view->item_size;
    }
}

static void add_calls(const struct sandbox *sandbox, bool halves)
{
    const struct range all = sandbox->items;
    const int64_t grain = sandbox->domain->spec.grain;
    const int64_t half = halves && !sandbox->domain->spec.whole ? all.count / grain / 2 * grain : 0;
    const struct range parts[] = {{all.first, half}, {all.first + half, all.count - half}};
    const bool pairs = task_uses(sandbox->task, YOKE_PAIRS);
    for (int own = half == 0; own < 2; own++)
        for (int other = half == 0 || !pairs; other < 2; other++)
            add_call(sandbox, parts[own], pairs ? parts[other] : all);
}

yoke_status sandbox_run(const struct sandbox *sandbox, struct trial *trial)
{
    yoke_runtime *runtime = sandbox->domain->runtime;
    for (int v = 0; v < sandbox->count; v++) {
        const struct specimen *view = &sandbox->views[v];
        REQUIRE_MEMORY(trial->results[v] = trial->results[v] ?: malloc(view->bytes));
        sandbox_fill(sandbox, trial, v, trial->results[v]);
        transfer_with_host(runtime, view->buffer, 0, trial->results[v], view->bytes, STARPU_W);
    }
    job_begin(runtime, (struct job_spec){.owner = trial->device});
    add_calls(sandbox, trial->halves);
    job_submit(runtime, 1);
    for (int v = 0; v < sandbox->count; v++)
        transfer_with_host(runtime, sandbox->views[v].buffer, 0, trial->results[v],
                           sandbox->views[v].bytes, STARPU_R);
    return runtime_status(runtime);
}

void trial_end(struct trial *trial)
{
    for (int v = 0; v < YOKE_MAX_ARRAYS; v++)
        free(trial->results[v]);
}
