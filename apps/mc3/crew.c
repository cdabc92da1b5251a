#include "apps/mc3/crew.h"

#include "apps/phylo/plan.h"

#include <math.h>
#include <stdlib.h>

static const int64_t WIDE = 200000; /* patterns times taxa */

/* Runs whose chains are scored by one task. */
struct batch {
    struct sampled_run *runs;
    int count;
    const struct forest *forest;
    struct parsimony parsimony;
    bool open;     /* its proposals await their scores */
    int64_t burst; /* with no data: the generations to take at once */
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
    return batch->runs->coupled.recipe->model.settings;
}

static void settle(struct batch *batch, const double lnls[])
{
    const struct settings *settings = settings_of(batch);
    for (int r = 0; batch->open && r < batch->count; r++) {
        struct sampled_run *run = &batch->runs[r];
        /* A resumed run has sampled the generation that it starts from. */
        const bool fresh = run->coupled.scored || run->coupled.generation == 0;
        coupled_decide(&run->coupled, lnls + r * settings->chains);
        if (fresh && run->coupled.generation % settings->sample_every == 0)
            coupled_print(&run->coupled, run->streams[PARAMETERS], run->streams[TREES]);
    }
    batch->open = false;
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
    const int chains = (int)settings_of(batch)->chains;
    for (int64_t done = 0; done < batch->burst; done++) {
        settle(batch, call->views[0].data);
        for (int r = 0; r < batch->count; r++)
            coupled_propose(&batch->runs[r].coupled, &batch->parsimony);
        batch->open = true;
    }
    for (int c = 0; c < batch->count * chains; c++)
        chain_plan(&batch->runs[c / chains].coupled.chains[c % chains], batch->forest,
                   call->views[1].data, c);
    *call->effort += batch->weight * effort_of(batch->forest, call->views[1].data);
}

static const yoke_codelet TURN = {"mc3_propose", turn, .args_size = sizeof(struct batch *),
                                  .access = {YOKE_READ, YOKE_WRITE}, .host = true};

yoke_status crew_open(struct crew *crew, struct pool *pool, const struct patterns *patterns,
                      struct sampled_run runs[], int count)
{
    const struct model *model = &runs->coupled.recipe->model;
    const int chains = (int)model->settings->chains;
    int batches = (count - 1) / (YOKE_MAX_SCALAR / chains) + 1;
    /* One batch's proposals are then made while the other is scored. */
    if (batches == 1 && count > 1 && patterns_are_wide(patterns))
        batches = 2;
    *crew = (struct crew){.patterns = patterns, .batch_count = batches};
    POOL_NEW(pool, crew->batches, batches);
    POOL_NEW(pool, crew->tasks, 2 * batches);
    POOL_NEW(pool, crew->forests, batches);
    for (int b = 0; b < batches; b++) {
        struct batch *batch = &crew->batches[b];
        *batch = (struct batch){&runs[b * count / batches],
                                (b + 1) * count / batches - b * count / batches,
                                &crew->forests[b],
                                .burst = 1,
                                .weight = patterns_are_wide(patterns) ? 1.0 / batches : 0,
                                .self = batch};
        crew->forests[b].args = (struct pruning_args){
            .trees = batch->count * chains,
            .slots = model->settings->data ? plan_slots(model->taxa, true) : 1,
            .categories = model->categories};
        YOKE_TRY(parsimony_create(&batch->parsimony, pool, patterns));
    }
    return YOKE_OK;
}

yoke_status crew_place(struct crew *crew, yoke_runtime *runtime)
{
    YOKE_TRY(likelihood_create(&crew->likelihood, runtime, crew->patterns, crew->forests,
                               crew->batch_count));
    for (ptrdiff_t b = 0; b < crew->batch_count; b++) {
        const struct forest *forest = &crew->forests[b];
        crew->tasks[2 * b] =
            (yoke_task){&TURN, {forest->results, forest->plans}, &crew->batches[b].self};
        crew->tasks[2 * b + 1] = forest->task;
    }
    return YOKE_OK;
}

static yoke_loop loop_of(struct crew *crew, int64_t generations, int64_t more)
{
    const bool data = settings_of(crew->batches)->data;
    const int64_t turns = generations + !crew->batches->runs->coupled.scored;
    for (int b = 0; b < crew->batch_count; b++)
        crew->batches[b].burst = data ? 1 : turns;
    return (yoke_loop){crew->tasks, 2 * crew->batch_count, .iterations = data ? turns : 1,
                       .more = data ? more : 0};
}

yoke_status crews_advance(struct crew crews[], int count, yoke_runtime *runtime,
                          int64_t generations, int64_t more)
{
    yoke_loop loops[YOKE_MAX_GROUPS];
    for (int c = 0; c < count; c++)
        loops[c] = loop_of(&crews[c], generations, more);
    YOKE_TRY(yoke_repeat_together(loops, count, NULL));
    YOKE_TRY(yoke_wait(runtime));
    for (const struct crew *crew = crews; crew < crews + count; crew++)
        for (int b = 0; b < crew->batch_count; b++) {
            double lnls[YOKE_MAX_SCALAR];
            YOKE_TRY(yoke_array_read(crew->forests[b].results, 0, 1, lnls));
            settle(&crew->batches[b], lnls);
        }
    return YOKE_OK;
}
