#include "codelets/cardiac/cardiac_math.h"

#define ADVANCE_ITEMS(name)                                                                        \
    static void advance_##name(const struct views *views, const struct cardiac_args *args,         \
                               int64_t first, int64_t end)                                         \
    {                                                                                              \
        advance_items(views, args, first, end, MODEL_##name);                                      \
    }

/* The lanes' share of the next item. The processor does not foresee rows that are read this slowly.
 */
HOST_DEVICE void prefetch_next(const struct views *views, int view, int64_t item, int node)
{
    const int64_t each = views->sizes[view] / CARDIAC_BLOCK;
    for (int64_t byte = node * each; byte < (node + LANES) * each; byte += 64)
        __builtin_prefetch(VIEW_ITEM(const char, views, view, item + 1) + byte, 0, 2);
}

HOST_DEVICE void advance_items(const struct views *views, const struct cardiac_args *args,
                               int64_t first, int64_t end, int model)
{
    const int nodes = args->nodes < CARDIAC_BLOCK ? (int)args->nodes : CARDIAC_BLOCK;
    for (int64_t item = first; item < end; item++) {
        const double taken = VIEW_ITEM(struct cardiac_clock, views, CLOCKS, item)->steps;
        int node = 0;
        for (; node < nodes; node += LANES) {
            prefetch_next(views, CELLS, item, node);
            prefetch_next(views, WIRING, item, node);
            advance_nodes(views, args, item, node, taken, model, false);
        }
        for (; node < CARDIAC_BLOCK; node++)
            VIEW_ITEM(double, views, NEXT_VOLTAGES, item)
        [node] = VIEW_ITEM(double, views, VOLTAGES, item)[node];
        advance_clock(views, args, item);
    }
}

EACH_MODEL(ADVANCE_ITEMS)

CPU_KERNEL(cardiac_step)
{
#define ADVANCE(name) advance_##name,
    static typeof(advance_lr91) *const ADVANCES[] = {EACH_MODEL(ADVANCE)};
    const struct cardiac_args args = *(const struct cardiac_args *)call->args;
    const struct views views = views_of(call);
    ADVANCES[args.model](&views, &args, slice_start(call, call->slice, call->count),
                         slice_start(call, call->slice + 1, call->count));
}

CPU_KERNEL(cardiac_survey)
{
    const struct views views = views_of(call);
    const int64_t end = slice_start(call, call->slice + 1, call->count);
    for (int64_t item = slice_start(call, call->slice, call->count); item < end; item++)
        for (int node = 0; node < CARDIAC_BLOCK; node++)
            survey_node(&views, call->args, item, node, call->views[SURVEY].data);
}
