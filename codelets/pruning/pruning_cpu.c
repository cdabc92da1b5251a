#include "codelets/pruning/pruning_math.h"

enum {
    /* Messages of one category in a tile, which takes each step together and stays in the first
     * cache. */
    TILE = 64,
    VALUES = PRUNING_MESSAGE_VALUES
};

/* A message for each item of a tile. */
struct messages {
    double *first;
    size_t stride;
};

/* Some items of one partition, under one tree. */
struct tile {
    const struct pruning_args *args;
    const struct pruning_plan *plan;
    const char *sites;
    int count;
    struct messages slots, last;
};

static const struct pruning_sites *sites_of(const struct tile *tile, int item)
{
    return (const void *)(tile->sites + (size_t)item * pruning_sites_bytes(tile->args));
}

static struct messages messages_of(const struct tile *tile, int source)
{
    if (source >= PRUNING_LAST)
        return tile->last;
    const size_t offset = (size_t)PRUNING_SLOT(source) * (size_t)tile->args->categories * VALUES;
    return (struct messages){tile->slots.first + offset, tile->slots.stride};
}

static void make_matrices(const struct pruning_model *model, double length, double out[][MATRIX])
{
    double decays[PRUNING_MOST_CATEGORIES * PRUNING_MODES];
    for (int i = 0; i < model->categories * PRUNING_MODES; i += LANES)
        lanes_store(decays + i, decayed(length * lanes_load(model->decays + i)), false);
    for (ptrdiff_t c = 0; c < model->categories; c++)
        for (int entry = 0; entry < MATRIX; entry += LANES)
            lanes_store(out[c] + entry, transition(model, decays + c * PRUNING_MODES, entry),
                        false);
}

HOST_DEVICE void take_step(const struct tile *tile, const struct pruning_step *step,
                           struct messages out, int tips)
{
    const struct pruning_model *model = &tile->plan->model;
    alignas(64) double matrices[EDGES][PRUNING_MOST_CATEGORIES][MATRIX];
    for (int edge = 2 - tips; edge < EDGES; edge++)
        make_matrices(model, step->lengths[edge], matrices[edge]);
    const struct messages from[] = {messages_of(tile, step->left), messages_of(tile, step->right)};
    const int sources[] = {step->left, step->right};
    const ptrdiff_t categories = model->categories;

    for (size_t item = 0; item < (size_t)tile->count; item++)
        for (int lane = 0; lane < PRUNING_BLOCK; lane += LANES) {
            struct message tip[2];
            for (int side = 2 - tips; side < 2; side++)
                tip[side] = message_of_tip(sites_of(tile, (int)item)->tips[sources[side]], lane);
            for (ptrdiff_t c = 0; c < categories; c++) {
                const ptrdiff_t at = c * VALUES + lane;
                struct message below[2];
                for (int side = 0; side < 2; side++)
                    below[side] =
                        side >= 2 - tips
                            ? message_carry(matrices[side][c], tip[side])
                            : message_load(from[side].first + item * from[side].stride + at);
                /* An item's slots are too far from the next's for the hardware to foresee. */
                for (ptrdiff_t i = 0; tips == 0 && lane == 0 && i < VALUES; i += PRUNING_BLOCK)
                    __builtin_prefetch(from[1].first + (item + 1) * from[1].stride + at + i);
                message_store(out.first + item * out.stride + at,
                              message_carry(matrices[2][c], message_join(below[0], below[1])));
            }
        }
}

static double finish_item(const struct tile *tile, int item)
{
    const struct pruning_model *model = &tile->plan->model;
    const struct pruning_sites *sites = sites_of(tile, item);
    const struct messages last = messages_of(tile, tile->plan->last);
    double term = 0;
    for (int lane = 0; lane < PRUNING_BLOCK; lane += LANES) {
        const struct message root = message_of_tip(sites->tips[tile->plan->root], lane);
        const double *values = last.first + (size_t)item * last.stride + lane;
        struct scaled sum = at_root(model, root, message_load(values));
        for (ptrdiff_t c = 1; c < model->categories; c++)
            sum = scaled_add(sum, at_root(model, root, message_load(values + c * VALUES)));
        if (model->pinvar > 0)
            sum = with_invariable(model, sites, lane, sum);
        for (int i = 0; i < LANES; i++)
            term += pattern_term(sites->weights[lane + i], sum.value[i], sum.exponent[i]);
    }
    return item_term(term);
}

static double run_tile(struct tile *tile)
{
    alignas(64) double running[TILE * VALUES];
    const struct pruning_plan *plan = tile->plan;
    for (const struct pruning_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        const struct messages out =
            step->slot == PRUNING_NOWHERE
                ? (struct messages){running, (size_t)plan->model.categories * VALUES}
                : messages_of(tile, PRUNING_SLOT(step->slot));
        if (step->left >= 0)
            take_step(tile, step, out, 2);
        else if (step->right >= 0)
            take_step(tile, step, out, 1);
        else
            take_step(tile, step, out, 0);
        tile->last = out;
    }
    double sum = 0;
    for (int item = 0; item < tile->count; item++)
        sum += finish_item(tile, item);
    tile->last = tile->slots;
    return sum;
}

CPU_KERNEL(pruning)
{
    const struct pruning_args *args = call->args;
    const size_t stride = (size_t)args->trees * pruning_tree_values(args);
    double *results = call->views[3].data;
    struct tile tile = {.args = args};
    for (int64_t done = 0; done < call->count; done += tile.count) {
        tile.sites = (const char *)call->views[0].data + (size_t)done * pruning_sites_bytes(args);
        const int partition = sites_of(&tile, 0)->partition;
        tile.count = 1;
        while (done + tile.count < call->count && tile.count < TILE / args->categories &&
               sites_of(&tile, tile.count)->partition == partition)
            tile.count++;
        for (int tree = 0; tree < args->trees; tree++) {
            const size_t plan = (size_t)tree * (size_t)args->partitions + (size_t)partition;
            tile.plan =
                (const void *)((const char *)call->views[2].data + plan * pruning_plan_bytes(args));
            tile.slots = tile.last =
                (struct messages){(double *)call->views[1].data + (size_t)done * stride +
                                      (size_t)tree * pruning_tree_values(args),
                                  stride};
            results[tree] += tile.plan->last ? run_tile(&tile) : 0;
        }
    }
}
