#include "apps/mc3/crew.h"

#include "apps/phylo/plan.h"

#include <math.h>
#include <stdlib.h>

static const int64_t WIDE = 200000; /* patterns times taxa */

/* Seconds to wait for a crew of the same rank, whose turn may be queued behind this one. */
static const double MOST_PATIENCE = 10e-3, LEAST_PATIENCE = 50e-6;

/* Chains that are scored by one task. */
struct batch {
    struct base *base;
    struct walker *walkers;
    int count;
    const struct forest *forest;
    struct parsimony parsimony;
    struct post post;
    double patience;
    int64_t burst; /* with no data: the turns to take at once */
    /* Its part of a generation's effort; 0 for a narrow alignment, whose time is mostly latency. */
    double weight;
    struct batch *self; /* the host task's argument */
};

bool patterns_are_wide(const struct patterns *patterns)
{
    return patterns->count * patterns->alignment->count >= WIDE;
}

static const struct settings *settings_of(const struct batch *batch)
{
    return batch->walkers->recipe->model.settings;
}

static void take_sample(struct base *base, struct walker *walker)
{
    if (!walker->sampling || walker->swaps_left > 0)
        return;
    walker->sampling = false;
    if (walker->chain.heat > 0)
        return;
    flockfile(base->samples);
    walker_print(walker, &base->drawn, base->samples);
    funlockfile(base->samples);
}

static void decide(struct batch *batch, const double lnls[])
{
    for (int w = 0; w < batch->count; w++)
        if (batch->walkers[w].proposed) {
            walker_decide(&batch->walkers[w], lnls[w]);
            swap_advance(&batch->walkers[w], &batch->post, 0);
        }
}

/* The chain that is furthest behind. Any partner that it waits for is in another batch, once no
 * offer is left to take. */
static struct walker *laggard(const struct batch *batch)
{
    struct walker *last = batch->walkers;
    for (struct walker *walker = last; walker < batch->walkers + batch->count; walker++)
        if (walker->generation < last->generation ||
            (walker->generation == last->generation && walker->swaps_left > last->swaps_left))
            last = walker;
    return last;
}

static bool wait_for_offer(struct batch *batch)
{
    struct walker *last = laggard(batch);
    if (last->swaps_left == 0)
        return false;
    const bool came = swap_advance(last, &batch->post, batch->patience);
    if (isfinite(batch->patience))
        batch->patience = came ? fmin(MOST_PATIENCE, 1.1 * batch->patience)
                               : fmax(LEAST_PATIENCE, batch->patience / 2);
    return came;
}

static void finish_swaps(struct batch *batch)
{
    for (bool took = true; took || wait_for_offer(batch);) {
        took = false;
        for (int w = 0; w < batch->count; w++)
            took |= swap_advance(&batch->walkers[w], &batch->post, 0);
    }
    for (int w = 0; w < batch->count; w++)
        take_sample(batch->base, &batch->walkers[w]);
}

/* The turns that a chain needs, if it never sits one out. */
static int64_t turns_left(const struct batch *batch, const struct walker *walker)
{
    return batch->base->goal - walker->generation + !walker->scored;
}

/* Plans differ tenfold in length. An ordinary one has about a quarter of the nodes, and the root
 * costs as much as two more. */
static double effort_of(const struct forest *forest, void *plans)
{
    const struct pruning_args *args = &forest->args;
    double nodes = 0;
    for (int tree = 0; tree < args->trees; tree++)
        for (int partition = 0; partition < args->partitions; partition++)
            nodes += 2 + forest_plan(forest, plans, tree, partition)->count;
    return nodes / args->trees / args->partitions / (4 + args->taxa / 4.0);
}

static void turn(const yoke_call *call)
{
    struct batch *batch = *(struct batch *const *)call->args;
    for (int64_t done = 0; done < batch->burst; done++) {
        decide(batch, call->views[0].data);
        finish_swaps(batch);
        for (struct walker *walker = batch->walkers; walker < batch->walkers + batch->count;
             walker++)
            if (walker->swaps_left == 0 && turns_left(batch, walker) > 0)
                walker_propose(walker, &batch->parsimony);
    }
    for (int w = 0; w < batch->count; w++)
        chain_plan(&batch->walkers[w].chain, batch->walkers[w].proposed, batch->forest,
                   call->views[1].data, w);
    *call->effort += batch->weight * effort_of(batch->forest, call->views[1].data);
}

static const yoke_codelet TURN = {"mc3_propose", turn, .args_size = sizeof(struct batch *),
                                  .access = {YOKE_READ, YOKE_WRITE}, .host = true};

static yoke_status open_batch(struct batch *batch, struct pool *pool, struct forest *forest)
{
    const struct recipe *recipe = batch->walkers->recipe;
    const struct model *model = &recipe->model;
    batch->self = batch;
    batch->forest = forest;
    batch->post = (struct post){batch->base->runtime, batch->base->ranks,
                                pool_new(pool, 1, offer_bytes(recipe))};
    REQUIRE_ROOM(batch->post.offer);
    forest->args =
        (struct pruning_args){.trees = batch->count,
                              .slots = model->settings->data ? plan_slots(model->taxa, true) : 1,
                              .categories = model->categories};
    return parsimony_create(&batch->parsimony, pool, batch->base->patterns);
}

/* A run's chains stay in one batch, which could not wait for another of its crew. */
yoke_status crew_open(struct crew *crew, struct pool *pool, struct base *base,
                      struct walker walkers[], int count, bool alone)
{
    const int runs = walkers[count - 1].run - walkers->run + 1;
    const int chains = (int)walkers->recipe->model.settings->chains;
    const bool wide = patterns_are_wide(base->patterns);
    int batches = (runs - 1) / (YOKE_MAX_SCALAR / chains) + 1;
    /* One batch's proposals are then made while the other is scored. */
    if (batches == 1 && runs > 1 && wide)
        batches = 2;
    *crew = (struct crew){.base = base, .batch_count = batches};
    POOL_NEW(pool, crew->batches, batches);
    POOL_NEW(pool, crew->tasks, 2 * batches);
    POOL_NEW(pool, crew->forests, batches);
    for (int b = 0, w = 0; b < batches; b++) {
        struct batch *batch = &crew->batches[b];
        *batch = (struct batch){base, &walkers[w], .patience = alone ? INFINITY : MOST_PATIENCE,
                                .weight = wide ? 1.0 / batches : 0};
        for (; w < count && walkers[w].run - walkers->run < (b + 1) * runs / batches; w++)
            batch->count++;
        YOKE_TRY(open_batch(batch, pool, &crew->forests[b]));
    }
    return YOKE_OK;
}

yoke_status crew_place(struct crew *crew)
{
    YOKE_TRY(likelihood_create(&crew->likelihood, crew->base->runtime, crew->base->patterns,
                               crew->forests, crew->batch_count));
    for (ptrdiff_t b = 0; b < crew->batch_count; b++) {
        const struct forest *forest = &crew->forests[b];
        crew->tasks[2 * b] =
            (yoke_task){&TURN, {forest->results, forest->plans}, &crew->batches[b].self};
        crew->tasks[2 * b + 1] = forest->task;
    }
    return YOKE_OK;
}

static yoke_loop loop_of(struct crew *crew, int64_t turns, int64_t more)
{
    const bool data = settings_of(crew->batches)->data;
    for (int b = 0; b < crew->batch_count; b++)
        crew->batches[b].burst = data ? 1 : turns;
    return (yoke_loop){crew->tasks, 2 * crew->batch_count, .iterations = data ? turns : 1,
                       .more = data ? more : 0};
}

/* Settle the last turn, and say how many more the crews need. */
static yoke_status settle(const struct crew crews[], int count, int64_t *turns)
{
    for (const struct crew *crew = crews; crew < crews + count; crew++)
        for (int b = 0; b < crew->batch_count; b++) {
            double lnls[YOKE_MAX_SCALAR];
            YOKE_TRY(yoke_array_read(crew->forests[b].results, 0, 1, lnls));
            decide(&crew->batches[b], lnls);
        }
    *turns = 0;
    for (const struct crew *crew = crews; crew < crews + count; crew++)
        for (struct batch *batch = crew->batches; batch < crew->batches + crew->batch_count;
             batch++) {
            finish_swaps(batch);
            for (const struct walker *walker = batch->walkers;
                 walker < batch->walkers + batch->count; walker++) {
                const int64_t left = turns_left(batch, walker) ?: walker->swaps_left > 0;
                *turns = left > *turns ? left : *turns;
            }
        }
    return YOKE_OK;
}

yoke_status crews_advance(struct crew crews[], int count, int64_t more)
{
    for (int64_t turns = turns_left(crews->batches, crews->batches->walkers); turns > 0;) {
        yoke_loop loops[YOKE_MAX_GROUPS];
        for (int c = 0; c < count; c++)
            loops[c] = loop_of(&crews[c], turns, more);
        YOKE_TRY(yoke_repeat_together(loops, count, nullptr));
        YOKE_TRY(yoke_wait(crews->base->runtime));
        YOKE_TRY(settle(crews, count, &turns));
    }
    return YOKE_OK;
}
