#include "codelets/pruning/pruning_math.h"

enum {
    /* Messages of one category in a tile, which takes each step together and stays in the first
     * cache. */
    TILE = 64,
    VALUES = PRUNING_MESSAGE_VALUES,
    EXPONENT = STATES * PRUNING_BLOCK,  /* its place in a message */
    VECTORS = VECTOR_BYTES < 64 ? 2 : 1 /* that share each load of a matrix's entry */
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

/* One side of a node, in one category. */
struct side {
    const double *values; /* of its message; or of its matrix, for a tip */
    struct message tip[VECTORS];
};

HOST_DEVICE lanes side_state(const struct side *side, bool tip, ptrdiff_t state, ptrdiff_t v)
{
    return tip ? state_carry(side->values + state * STATES, side->tip[v])
               : lanes_load(side->values + state * PRUNING_BLOCK + v * LANES);
}

HOST_DEVICE lanes side_exponent(const struct side *side, bool tip, ptrdiff_t v)
{
    return tip ? lanes_all(0) : lanes_load(side->values + EXPONENT + v * LANES);
}

/* Join the sides and carry that up, a state at a time, so that all stays in registers. */
HOST_DEVICE void pass_node(const struct side sides[2], int tips, const double *matrix, double *out)
{
    struct message joined[VECTORS];
    bool small = false;
    for (int i = 0; i < STATES; i++)
        for (int v = 0; v < VECTORS; v++)
            joined[v].at[i] =
                side_state(&sides[0], tips > 1, i, v) * side_state(&sides[1], tips > 0, i, v);
    for (int v = 0; v < VECTORS; v++) {
        joined[v].exponent =
            side_exponent(&sides[0], tips > 1, v) + side_exponent(&sides[1], tips > 0, v);
        small |= message_is_small(joined[v]);
    }
    for (ptrdiff_t v = 0; v < VECTORS; v++) {
        if (__builtin_expect(small, 0))
            joined[v] = message_scaled_up(joined[v]);
        lanes_store(out + EXPONENT + v * LANES, joined[v].exponent, false);
    }
    for (ptrdiff_t i = 0; i < STATES; i++, matrix += STATES) {
        const double row[] = {matrix[0], matrix[1], matrix[2], matrix[3]};
        for (ptrdiff_t v = 0; v < VECTORS; v++)
            lanes_store(out + i * PRUNING_BLOCK + v * LANES, state_carry(row, joined[v]), false);
    }
}

/* The slots that the next step uses. An item's are too far from the next item's for the hardware to
 * foresee. */
struct coming {
    const double *slots[EDGES];
    int count;
};

static struct coming coming_after(const struct tile *tile, const struct pruning_step *step)
{
    struct coming coming = {};
    if (++step == tile->plan->steps + tile->plan->count)
        return coming;
    const int sources[] = {step->left, step->right, PRUNING_SLOT(step->slot)};
    for (int edge = 0; edge < EDGES; edge++)
        if (sources[edge] < PRUNING_LAST)
            coming.slots[coming.count++] = messages_of(tile, sources[edge]).first;
    return coming;
}

HOST_DEVICE void fetch_messages(const struct coming *coming, size_t offset)
{
    for (int k = 0; k < coming->count; k++)
        for (ptrdiff_t i = 0; i < VALUES; i += PRUNING_BLOCK)
            __builtin_prefetch(coming->slots[k] + offset + i, 0, 2);
}

HOST_DEVICE void seat_tip(struct side *side, const pruning_states states, int lane)
{
    for (int v = 0; v < VECTORS; v++)
        side->tip[v] = message_of_tip(states, lane + v * LANES);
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
    const struct coming coming = coming_after(tile, step);

    for (size_t item = 0; item < (size_t)tile->count; item++)
        for (int lane = 0; lane < PRUNING_BLOCK; lane += VECTORS * LANES) {
            struct side sides[2];
            for (int s = 2 - tips; s < 2; s++)
                seat_tip(&sides[s], sites_of(tile, (int)item)->tips[sources[s]], lane);
            for (ptrdiff_t c = 0; c < categories; c++) {
                const ptrdiff_t at = c * VALUES + lane;
                fetch_messages(&coming, item * tile->slots.stride + (size_t)c * VALUES);
                for (int s = 0; s < 2; s++)
                    sides[s].values =
                        s >= 2 - tips ? matrices[s][c] : from[s].first + item * from[s].stride + at;
                pass_node(sides, tips, matrices[2][c], out.first + item * out.stride + at);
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
