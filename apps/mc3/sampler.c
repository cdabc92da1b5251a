#include "apps/mc3/sampler.h"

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

static yoke_status open_runs(struct sampler *sampler, struct pool *pool,
                             const struct recipe *recipe, int first, int count)
{
    POOL_NEW(pool, sampler->runs, count);
    while (sampler->run_count < count) {
        struct sampled_run *run = &sampler->runs[sampler->run_count++];
        YOKE_TRY(coupled_create(&run->coupled, pool, recipe, first++));
        for (int f = 0; f < SAMPLE_FILES; f++)
            REQUIRE_ROOM(run->streams[f] = open_memstream(&run->texts[f], &run->sizes[f]));
    }
    return YOKE_OK;
}

yoke_status sampler_open(struct sampler *sampler, struct pool *pool, yoke_runtime *runtime,
                         const struct recipe *recipe, const struct patterns *patterns, int first,
                         int count)
{
    const struct model *model = &recipe->model;
    const int chains = (int)model->settings->chains;
    int batches = (count - 1) / (YOKE_MAX_SCALAR / chains) + 1;
    /* One batch's proposals are then made while the other is scored. */
    if (batches == 1 && count > 1 && patterns_are_wide(patterns))
        batches = 2;
    *sampler = (struct sampler){.runtime = runtime, .batch_count = batches};
    struct forest *forests = NULL;
    YOKE_TRY(open_runs(sampler, pool, recipe, first, count));
    POOL_NEW(pool, sampler->batches, batches);
    POOL_NEW(pool, sampler->tasks, 2 * batches);
    POOL_NEW(pool, forests, batches);
    for (int b = 0; b < batches; b++) {
        struct batch *batch = &sampler->batches[b];
        *batch = (struct batch){&sampler->runs[b * count / batches],
                                (b + 1) * count / batches - b * count / batches,
                                &forests[b],
                                .burst = 1,
                                .weight = patterns_are_wide(patterns) ? 1.0 / batches : 0,
                                .self = batch};
        forests[b].args = (struct pruning_args){
            .trees = batch->count * chains,
            .slots = model->settings->data ? plan_slots(model->taxa, true) : 1,
            .categories = model->categories};
        YOKE_TRY(parsimony_create(&batch->parsimony, pool, patterns));
    }
    YOKE_TRY(likelihood_create(&sampler->likelihood, runtime, patterns, forests, batches));
    for (ptrdiff_t b = 0; b < batches; b++) {
        sampler->tasks[2 * b] =
            (yoke_task){&TURN, {forests[b].results, forests[b].plans}, &sampler->batches[b].self};
        sampler->tasks[2 * b + 1] = forests[b].task;
    }
    return YOKE_OK;
}

void sampler_close(struct sampler *sampler)
{
    yoke_domain_destroy(&sampler->likelihood.domain);
    for (struct sampled_run *run = sampler->runs; run && run < sampler->runs + sampler->run_count;
         run++)
        for (int f = 0; f < SAMPLE_FILES && run->streams[f]; f++) {
            fclose(run->streams[f]);
            free(run->texts[f]);
        }
}

yoke_status sampler_advance(struct sampler *sampler, int64_t generations, int64_t more)
{
    struct batch *const end = sampler->batches + sampler->batch_count;
    const bool data = settings_of(sampler->batches)->data;
    const int64_t turns = generations + !sampler->runs->coupled.scored;
    for (struct batch *batch = sampler->batches; batch < end; batch++)
        batch->burst = data ? 1 : turns;
    YOKE_TRY(yoke_repeat(&(yoke_loop){sampler->tasks, 2 * sampler->batch_count,
                                      .iterations = data ? turns : 1, .more = data ? more : 0},
                         NULL));
    YOKE_TRY(yoke_wait(sampler->runtime));
    for (struct batch *batch = sampler->batches; batch < end; batch++) {
        double lnls[YOKE_MAX_SCALAR];
        YOKE_TRY(yoke_array_read(batch->forest->results, 0, 1, lnls));
        settle(batch, lnls);
    }
    for (const struct sampled_run *run = sampler->runs; run < sampler->runs + sampler->run_count;
         run++)
        for (int c = 0; c < settings_of(sampler->batches)->chains; c++)
            YOKE_REQUIRE(isfinite(chain_log_posterior(&run->coupled.chains[c])), YOKE_ERR_RUN,
                         "the starting state has no finite likelihood or prior; check the fixed "
                         "values and bounds");
    return YOKE_OK;
}
