/* The mcmc command: runs advance in stretches, and between those their samples are written. */
#include "apps/common/guard.h"
#include "apps/common/restart.h"
#include "apps/common/series.h"
#include "apps/mc3/record.h"
#include "apps/mc3/sampler.h"
#include "apps/mc3/state.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static const double STRETCH_SECONDS = 0.4; /* so that a signal is soon answered */
static const double CHECKPOINT_SECONDS = 10;
enum { FIRST_STRETCH = 16, SEEDS = 2, FIELDS = 3 };

struct mcmc {
    const struct job *job;
    struct patterns patterns;
    struct recipe recipe;
    struct sampler sampler;
    struct record record;
    struct deal ranks; /* of all chains, among the groups of ranks */
    int group;
    int64_t generation;
    char *text;

    /* What a checkpoint holds. */
    double seeds[SEEDS];
    struct extent *extents;
    double *states;
    struct field fields[FIELDS];
    struct state state;
};

static bool leads(void)
{
    return yoke_rank() == 0;
}

static double *state_of(const struct mcmc *mcmc, int run)
{
    return mcmc->states + (size_t)run * run_state_size(&mcmc->recipe);
}

/* ---- Starting ---- */

/* Ranks that take chains exchange only offers to swap. But each group takes an equal share, and a
 * chain's generations differ tenfold in length. So a wide alignment is cut by patterns, unless like
 * groups can take whole runs. */
static yoke_status divide_ranks(struct mcmc *mcmc)
{
    const struct settings *settings = mcmc->job->settings;
    yoke_run_info info;
    YOKE_TRY(yoke_describe(mcmc->job->run->runtime, &info));
    double gpus[2] = {0, 0};
    for (const yoke_device_info *device = info.devices; device < info.devices + info.device_count;
         device++)
        gpus[0] += device->gpu && device->rank == yoke_rank();
    gpus[1] = -gpus[0];
    yoke_combine(gpus, 2, YOKE_MAX);
    const bool wide = settings->divide == DIVIDE_EITHER && patterns_are_wide(&mcmc->patterns);
    const int count = (int)(settings->runs * settings->chains);
    const int unit = wide || settings->divide == DIVIDE_RUNS ? (int)settings->chains : 1;
    int groups = yoke_ranks() < count / unit ? yoke_ranks() : count / unit;
    while (wide && groups > 1 &&
           (gpus[0] != -gpus[1] || settings->runs % groups || yoke_ranks() % groups))
        groups--;
    if (mcmc->job->run->options.split || settings->divide == DIVIDE_PATTERNS)
        groups = 1;
    mcmc->ranks = (struct deal){count, groups, unit};
    return yoke_divide(mcmc->job->run->runtime, groups, &mcmc->group);
}

static uLong add_prior(uLong crc, const struct prior *prior)
{
    const double kind = prior->kind;
    crc = crc32_z(crc, (const Bytef *)&kind, sizeof kind);
    return crc32_z(crc, (const Bytef *)prior->values, sizeof prior->values);
}

static json_t *describe_problem(const struct mcmc *mcmc)
{
    const struct settings *settings = mcmc->job->settings;
    const struct model *model = &mcmc->recipe.model;
    uLong crc = add_prior(0, &settings->lengths);
    for (const struct parameter *parameter = model->parameters;
         parameter < model->parameters + model->count; parameter++)
        crc = add_prior(crc, &parameter->prior);
    for (int d = 0; d < settings->division_count; d++) {
        const struct division *division = &settings->divisions[d];
        const int64_t choices[] = {division->nst, division->rates, division->categories};
        crc = crc32_z(crc, (const Bytef *)choices, sizeof choices);
        crc = crc32_z(crc, (const Bytef *)model->parts[d].parameters,
                      sizeof model->parts[d].parameters);
    }
    const uLong sites = crc32_z(0, (const Bytef *)settings->division_of,
                                (size_t)mcmc->job->alignment->sites * sizeof(int));
    return json_pack("{sI sI sI sb sI sI sf sI}", "data_checksum",
                     (json_int_t)job_data_checksum(mcmc->job), "partition_checksum",
                     (json_int_t)sites, "model_checksum", (json_int_t)crc, "data",
                     (int)settings->data, "nruns", (json_int_t)settings->runs, "nchains",
                     (json_int_t)settings->chains, "temp", settings->temperature, "samplefreq",
                     (json_int_t)settings->sample_every);
}

static yoke_status prepare_state(struct mcmc *mcmc)
{
    const struct job *job = mcmc->job;
    const struct settings *settings = job->settings;
    const int64_t size = (int64_t)run_state_size(&mcmc->recipe);
    POOL_NEW(job->pool, mcmc->extents, journal_files(settings));
    POOL_NEW(job->pool, mcmc->states, settings->runs * size);
    mcmc->seeds[0] = (double)settings->seed;
    mcmc->seeds[1] = (double)settings->swap_seed;
    mcmc->fields[0] = series_field(&(struct series){1, SEEDS, mcmc->seeds}, "seeds", 0);
    mcmc->fields[1] = series_field(
        &(struct series){journal_files(settings), 2, (double *)mcmc->extents}, "files", 0);
    mcmc->fields[2] = series_field(&(struct series){settings->runs, size, mcmc->states}, "runs", 0);
    json_decref(job->run->problem);
    job->run->problem = describe_problem(mcmc);
    mcmc->state = (struct state){job->run->app, job->run->problem, mcmc->fields, FIELDS};

    char problem[512] = "";
    char first[sizeof problem];
    json_dumpb(job->run->problem, problem, sizeof problem - 1, 0);
    yoke_broadcast(0, memcpy(first, problem, sizeof first), sizeof first);
    YOKE_REQUIRE(strcmp(first, problem) == 0, YOKE_ERR_INPUT,
                 "its data or settings differ from those of rank 0");
    return YOKE_OK;
}

/* On rank 0: refuse to lose an earlier analysis, and say whether there is one to go on from. */
static yoke_status claim_files(struct mcmc *mcmc, bool *resuming)
{
    const struct job *job = mcmc->job;
    const char *checkpoint = job->run->restart.path;
    YOKE_TRY(journal_open(&mcmc->record.journal, job, mcmc->extents));
    const bool saved = access(checkpoint, F_OK) == 0;
    const char *existing = journal_existing(&mcmc->record.journal) ?: saved ? checkpoint : nullptr;
    *resuming = job->settings->append && saved;
    YOKE_REQUIRE(!job->settings->append || saved || !existing, YOKE_ERR_INPUT,
                 "%s exists, but there is no checkpoint %s to go on from", existing, checkpoint);
    YOKE_REQUIRE(!existing || *resuming || job->settings->overwrite, YOKE_ERR_INPUT, EXISTS_ALREADY,
                 existing);
    if (job->settings->append && !saved)
        run_note("there is no checkpoint in %s yet; starting afresh", checkpoint);
    return YOKE_OK;
}

static yoke_status resume(struct mcmc *mcmc, const char *checkpoint)
{
    const struct settings *settings = mcmc->job->settings;
    YOKE_TRY(checkpoint_load(checkpoint, &mcmc->state, settings->generations, &mcmc->generation));
    for (int s = 0; s < SEEDS; s++)
        REQUIRE_SOUND(checkpoint, is_whole(mcmc->seeds[s], 0, 0x1p53), "seeds");
    for (int f = 0; f < journal_files(settings); f++)
        REQUIRE_SOUND(checkpoint, (mcmc->extents[f].bytes > 0) == (mcmc->generation > 0), "files");
    for (int run = 0; mcmc->generation > 0 && run < settings->runs; run++)
        REQUIRE_SOUND(checkpoint, run_state_is_sound(&mcmc->recipe, state_of(mcmc, run)), "runs");
    return YOKE_OK;
}

/* A checkpoint of generation 0 holds only the seeds. It is written before any sample, so that the
 * files never lack one. */
static yoke_status start(struct mcmc *mcmc)
{
    const struct job *job = mcmc->job;
    const struct settings *settings = job->settings;
    const char *checkpoint = job->run->restart.path;
    bool resuming = false;
    if (leads())
        YOKE_TRY(claim_files(mcmc, &resuming));
    yoke_broadcast(0, &resuming, sizeof resuming);
    if (resuming)
        YOKE_TRY(resume(mcmc, checkpoint));
    mcmc->recipe.seed = (uint64_t)mcmc->seeds[0];
    mcmc->recipe.swap_seed = (uint64_t)mcmc->seeds[1];

    YOKE_TRY(sampler_open(&mcmc->sampler, job->pool, job->run->runtime, &mcmc->recipe,
                          &mcmc->patterns, mcmc->ranks, mcmc->group));
    for (int w = 0; mcmc->generation > 0 && w < mcmc->sampler.count; w++) {
        struct walker *walker = &mcmc->sampler.walkers[w];
        walker_restore(walker, state_of(mcmc, walker->run), mcmc->generation);
    }
    if (!resuming && settings->checkpoint)
        YOKE_TRY(checkpoint_save(checkpoint, &mcmc->state, 0));
    else if (!resuming && leads())
        unlink(checkpoint);
    return leads() ? record_begin(&mcmc->record, &mcmc->recipe.model, mcmc->generation) : YOKE_OK;
}

/* ---- Running ---- */

/* The first rank of each group speaks for it. */
static yoke_status collect_samples(struct mcmc *mcmc)
{
    struct sampler *sampler = &mcmc->sampler;
    REQUIRE_ROOM(fflush(sampler->base.samples) == 0 && !ferror(sampler->base.samples));
    size_t length = 0;
    for (int group = 0; group < mcmc->ranks.groups; group++) {
        const int from = deal_first_rank(mcmc->ranks, group);
        size_t size = sampler->text_size;
        yoke_broadcast(from, &size, sizeof size);
        POOL_GROW(mcmc->job->pool, mcmc->text, length + size + 1);
        if (from == yoke_rank())
            memcpy(mcmc->text + length, sampler->text, size);
        yoke_broadcast(from, mcmc->text + length, size);
        length += size;
        mcmc->text[length] = '\0';
    }
    YOKE_REQUIRE(fseek(sampler->base.samples, 0, SEEK_SET) == 0, YOKE_ERR_RUN, "out of memory");
    return leads() ? record_add(&mcmc->record, mcmc->text) : YOKE_OK;
}

static yoke_status collect_states(struct mcmc *mcmc)
{
    const int runs = (int)mcmc->job->settings->runs;
    const size_t size = run_state_size(&mcmc->recipe);
    const size_t bytes = (size_t)runs * size * sizeof(double);
    memset(mcmc->states, 0, bytes);
    for (int w = 0; w < mcmc->sampler.count; w++)
        walker_save(&mcmc->sampler.walkers[w], state_of(mcmc, mcmc->sampler.walkers[w].run));
    const uLong own = crc32_z(0, (const Bytef *)mcmc->states, bytes);
    for (int group = 0; yoke_ranks() > mcmc->ranks.groups && group < mcmc->ranks.groups; group++) {
        const int from = deal_first_rank(mcmc->ranks, group);
        uLong crc = own;
        yoke_broadcast(from, &crc, sizeof crc);
        YOKE_REQUIRE(
            group != mcmc->group || crc == own, YOKE_ERR_RUN,
            "its proposals differ from those of rank %d; use hosts with the same processor "
            "and libraries",
            from);
    }
    if (yoke_rank() != deal_first_rank(mcmc->ranks, mcmc->group))
        memset(mcmc->states, 0, bytes);
    for (int run = 0; run < runs; run++)
        yoke_combine(state_of(mcmc, run), (int)size, YOKE_SUM);
    return YOKE_OK;
}

/* Sets `*stop` when the analysis is over. */
static yoke_status take_stretch(struct mcmc *mcmc, int64_t length, bool *stop)
{
    struct run *run = mcmc->job->run;
    const struct settings *settings = mcmc->job->settings;
    run->loop_step = mcmc->generation;
    mcmc->generation += length;
    YOKE_TRY(sampler_advance(&mcmc->sampler, length, settings->generations - mcmc->generation));
    YOKE_TRY(collect_samples(mcmc));
    YOKE_TRY(collect_states(mcmc));
    if (leads())
        YOKE_TRY(record_diagnose(&mcmc->record, mcmc->generation));

    double wishes[] = {mcmc->record.converged || mcmc->generation == settings->generations,
                       restart_is_due(&run->restart)};
    yoke_combine(wishes, 2, YOKE_MAX);
    *stop = wishes[0] > 0;
    if (!settings->checkpoint || wishes[0] + wishes[1] == 0)
        return YOKE_OK;
    YOKE_TRY(journal_flush(&mcmc->record.journal));
    return restart_save(run, &mcmc->state, mcmc->generation);
}

static yoke_status run_stretches(struct mcmc *mcmc)
{
    const struct settings *settings = mcmc->job->settings;
    double length = FIRST_STRETCH;
    for (bool stop = mcmc->generation == settings->generations; !stop;) {
        int64_t most = settings->generations - mcmc->generation;
        const int64_t to_diagnosis =
            settings->diagnose_every - mcmc->generation % settings->diagnose_every;
        if (settings->stop_rule && to_diagnosis < most)
            most = to_diagnosis;
        const int64_t taken = (int64_t)fmin(length, (double)most);
        const double began = run_clock();
        YOKE_TRY(take_stretch(mcmc, taken, &stop));
        length = ceil(fmin(16 * length, (double)taken * STRETCH_SECONDS / (run_clock() - began)));
        yoke_broadcast(0, &length, sizeof length);
    }
    return leads() ? record_end(&mcmc->record) : YOKE_OK;
}

static yoke_status report(const struct mcmc *mcmc, int64_t first)
{
    struct run *run = mcmc->job->run;
    const struct settings *settings = mcmc->job->settings;
    guard_show_progress(nullptr);
    if (mcmc->record.converged)
        job_say(mcmc->job, "The runs agreed to %g at generation %" PRId64 ".\n",
                settings->stop_value, mcmc->generation);
    run->first_step = first;
    run->work += (double)(mcmc->generation - first);
    json_decref(run->parameters);
    run->parameters = json_pack(
        "{si sI sI si sI sI sI}", "taxa", mcmc->recipe.model.taxa, "sites",
        (json_int_t)mcmc->job->alignment->sites, "patterns", (json_int_t)mcmc->patterns.count,
        "partitions", settings->division_count, "steps", (json_int_t)mcmc->generation, "seed",
        (json_int_t)mcmc->recipe.seed, "swapseed", (json_int_t)mcmc->recipe.swap_seed);
    double swaps[2] = {0, 0};
    for (int r = 0; r < settings->runs; r++)
        for (int i = 0; i < 2; i++)
            swaps[i] += state_of(mcmc, r)[i];
    return swaps[0] > 0 ? run_result(run, "swap_acceptance", swaps[1] / swaps[0], NAN) : YOKE_OK;
}

static yoke_status run_mcmc(struct mcmc *mcmc)
{
    const struct job *job = mcmc->job;
    const struct settings *settings = job->settings;
    struct restart *restart = &job->run->restart;
    YOKE_TRY(patterns_find(&mcmc->patterns, job->pool, job->alignment, settings->division_of,
                           settings->division_count));
    YOKE_TRY(recipe_create(&mcmc->recipe, job->pool, settings, job->alignment));
    YOKE_TRY(divide_ranks(mcmc));
    YOKE_TRY(prepare_state(mcmc));
    YOKE_TRY(start(mcmc));
    job_say(job,
            "%d taxa, %" PRId64 " patterns; %d x %d chains for %" PRId64
            " generations, with seed %" PRIu64 ", in %.3g MB\n",
            job->alignment->count, mcmc->patterns.count, (int)settings->runs, (int)settings->chains,
            settings->generations, mcmc->recipe.seed, (double)sampler_bytes(&mcmc->sampler) / 1e6);

    const int64_t first = mcmc->generation;
    job->run->last_step = settings->generations;
    restart->every = restart->every > 0 ? restart->every : CHECKPOINT_SECONDS;
    restart->due = run_clock() + restart->every;
    guard_defer_stops(settings->checkpoint);
    const yoke_status status = run_stretches(mcmc);
    guard_defer_stops(false);
    YOKE_TRY(status);
    return report(mcmc, first);
}

yoke_status job_mcmc(const struct job *job)
{
    struct mcmc mcmc = {.job = job};
    struct restart *restart = &job->run->restart;
    const char *given = restart->path;
    if (!given)
        YOKE_TRY(job_path(job, -1, "ckp.h5", &restart->path));
    const yoke_status status = run_mcmc(&mcmc);
    restart->path = given;
    /* After a failure on one rank, waiting for the devices could be waiting for the others. */
    if (status == YOKE_OK || yoke_ranks() == 1)
        sampler_close(&mcmc.sampler);
    journal_close(&mcmc.record.journal);
    return status;
}
