/* yoke mc3: its options, and the order of a script's actions. */
#include "apps/commands.h"
#include "apps/common/options.h"
#include "apps/common/output.h"
#include "apps/common/restart.h"
#include "apps/mc3/job.h"
#include "apps/mc3/script.h"
#include "apps/phylo/example.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

static const int64_t MOST_SEED = INT64_C(1) << 53;
enum { EXAMPLE_GENERATIONS = 20000 };

/* What the command line sets. Numbers are 0 if it does not, and the seed is -1. */
struct mc3 {
    const char *input, *prefix;
    int64_t generations, runs, chains, sample_every, seed;
    bool overwrite;
    int divide;
    const struct named_model *model;
    int64_t rates;
    struct pool pool;
    struct script script;
    FILE *log;
    const char *log_path;
};

static const struct named_model {
    const char *name, *other_name;
    int nst;
    bool equal_frequencies;
} MODELS[] = {{"JC69", "JC", NST_1, true}, {"F81", "F81", NST_1, false},
              {"K80", "K2P", NST_2, true}, {"HKY85", "HKY", NST_2, false},
              {"SYM", "SYM", NST_6, true}, {"GTR", "GTR", NST_6, false}};

enum {
    KEY_NGEN = 0x100,
    KEY_NRUNS,
    KEY_NCHAINS,
    KEY_SAMPLEFREQ,
    KEY_MODEL,
    KEY_SEED,
    KEY_OUTPUT,
    KEY_OVERWRITE,
    KEY_DIVIDE
};

static const struct argp_option OPTIONS[] = {
    {"ngen", KEY_NGEN, "N", 0, "Generations (1000000)", 0},
    {"steps", 0, nullptr, OPTION_ALIAS, nullptr, 0},
    {"nruns", KEY_NRUNS, "N", 0, "Independent runs (2)", 0},
    {"nchains", KEY_NCHAINS, "N", 0, "Chains in each run (4)", 0},
    {"samplefreq", KEY_SAMPLEFREQ, "N", 0, "Generations between samples (500)", 0},
    {"model", KEY_MODEL, "NAME", 0,
     "JC69, K80, F81, HKY85, SYM or GTR, with any of +I and +G (F81)", 0},
    {"seed", KEY_SEED, "N", 0, "The random seed (a new one)", 0},
    {"output", KEY_OUTPUT, "PREFIX", 0, "How the outputs' names begin (the alignment's name)", 0},
    {"overwrite", KEY_OVERWRITE, nullptr, 0, "Replace an earlier analysis, as nowarn=yes does", 0},
    {"divide", KEY_DIVIDE, "WHAT", 0,
     "What devices and ranks share out: runs, chains, patterns or either (either)", 0},
    {0}};

static bool is_named(const char *text, size_t length, const char *name)
{
    return strlen(name) == length && strncasecmp(text, name, length) == 0;
}

static error_t parse_model(struct mc3 *mc3, const char *text)
{
    size_t length = strcspn(text, "+");
    mc3->model = nullptr;
    mc3->rates = 0;
    for (size_t m = 0; m < sizeof MODELS / sizeof *MODELS; m++)
        if (is_named(text, length, MODELS[m].name) || is_named(text, length, MODELS[m].other_name))
            mc3->model = &MODELS[m];
    for (const char *at = text + length; *at; at += length) {
        length = strcspn(++at, "+");
        const bool gamma = is_named(at, length, "G") || is_named(at, length, "G4");
        mc3->rates |= gamma ? RATES_GAMMA : RATES_INVARIABLE;
        mc3->model = gamma || is_named(at, length, "I") ? mc3->model : nullptr;
    }
    return mc3->model ? 0
                      : OPTION_ERROR("--model is JC69, K80, F81, HKY85, SYM or GTR, with any of +I "
                                     "and +G, not '%s'",
                                     text);
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct mc3 *mc3 = state->input;
    switch (key) {
    case KEY_NGEN:
        return option_integer("--ngen", text, 1, MOST_STEPS, &mc3->generations);
    case KEY_NRUNS:
        return option_integer("--nruns", text, 1, MOST_RUNS, &mc3->runs);
    case KEY_NCHAINS:
        return option_integer("--nchains", text, 1, MOST_CHAINS, &mc3->chains);
    case KEY_SAMPLEFREQ:
        return option_integer("--samplefreq", text, 1, MOST_STEPS, &mc3->sample_every);
    case KEY_MODEL:
        return parse_model(mc3, text);
    case KEY_SEED:
        return option_integer("--seed", text, 0, MOST_SEED, &mc3->seed);
    case KEY_OUTPUT:
        mc3->prefix = text;
        return 0;
    case KEY_OVERWRITE:
        mc3->overwrite = true;
        return 0;
    case KEY_DIVIDE:
        return option_choice("--divide", text,
                             (const char *const[]){"either", "runs", "chains", "patterns", nullptr},
                             &mc3->divide);
    case ARGP_KEY_ARG:
        return option_file(text, &mc3->input);
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* The command line outranks the script. */
static void override(const struct mc3 *mc3, const struct run *run, int64_t fresh_seed,
                     struct settings *settings)
{
    settings->prefix = mc3->prefix ?: settings->prefix;
    settings->generations = mc3->generations ?: settings->generations;
    settings->runs = mc3->runs ?: settings->runs;
    settings->chains = mc3->chains ?: settings->chains;
    settings->sample_every = mc3->sample_every ?: settings->sample_every;
    settings->overwrite |= mc3->overwrite;
    settings->divide = (enum divide)mc3->divide;
    settings->append |= run->restart.resume;
    settings->checkpoint |= run->restart.path || run->restart.every > 0 || settings->append;
    if (mc3->seed >= 0)
        settings->seed = settings->swap_seed = mc3->seed;
    settings->seed = settings->seed >= 0 ? settings->seed : fresh_seed;
    settings->swap_seed = settings->swap_seed >= 0 ? settings->swap_seed : settings->seed;
    for (int d = 0; mc3->model && d < settings->division_count; d++) {
        struct division *division = &settings->divisions[d];
        division->nst = mc3->model->nst;
        division->rates = mc3->rates;
        division->priors[STATEFREQ] =
            (struct prior){mc3->model->equal_frequencies ? FIXED : DIRICHLET, {1, 1, 1, 1}};
    }
}

/* Whether an action of this kind is on the same files as action `a`, among those before or after
 * it. */
static bool has_partner(const struct script *script, int a, enum action_kind kind, int direction)
{
    for (int other = a + direction; other >= 0 && other < script->action_count; other += direction)
        if (script->actions[other].kind == kind &&
            strcmp(script->actions[other].settings.prefix, script->actions[a].settings.prefix) == 0)
            return true;
    return false;
}

static yoke_status check_action(const struct mc3 *mc3, struct run *run, struct pool *pool, int a)
{
    static const char *const ENDINGS[] = {"pstat", "con.tre", "parts", "tstat", "vstat", "ckp.h5"};
    const struct action *action = &mc3->script.actions[a];
    const struct settings *settings = &action->settings;
    const struct job job = {run, pool, &mc3->script.alignment, settings, nullptr};
    const bool follows = has_partner(&mc3->script, a, MCMC, -1);
    YOKE_REQUIRE(action->kind != MCMC || !settings->stop_rule || settings->runs > 1, YOKE_ERR_INPUT,
                 "stoprule=yes needs two runs or more");
    YOKE_REQUIRE(
        action->kind != MCMC || !follows || settings->overwrite || settings->append, YOKE_ERR_INPUT,
        "a second mcmc would replace the first's %s; give it another filename", settings->prefix);
    if (follows && action->kind != MCMC)
        YOKE_TRY(job_check_burnin(&job, settings->generations / settings->sample_every + 1));
    const int first = action->kind == SUMT;
    const int end = action->kind == SUMP ? 1 : action->kind == SUMT ? 5 : 6;
    for (int e = first; e < end; e++) {
        const char *path = nullptr;
        YOKE_TRY(job_path(&job, -1, ENDINGS[e], &path));
        YOKE_TRY(run_protect(run, path));
        YOKE_REQUIRE(output_check(path) == YOKE_OK, YOKE_ERR_INPUT,
                     "%s; choose another place with --output", yoke_error());
        /* The sample files are checked later, under their lock. */
        YOKE_REQUIRE(yoke_rank() > 0 || e == 5 || follows || settings->overwrite ||
                         settings->append || access(path, F_OK) != 0,
                     YOKE_ERR_INPUT, EXISTS_ALREADY, path);
    }
    return YOKE_OK;
}

static yoke_status load(struct mc3 *mc3, struct run *run)
{
    struct script *script = &mc3->script;
    script->pool = &mc3->pool;
    if (!mc3->input) {
        char folder[PATH_MAX] = "";
        if (!mc3->prefix)
            YOKE_TRY(output_make_folder("yoke-mc3", folder));
        REQUIRE_ROOM(mc3->prefix = mc3->prefix ?: pool_format(&mc3->pool, "%s/example", folder));
        mc3->generations = mc3->generations ?: EXAMPLE_GENERATIONS;
        mc3->sample_every = mc3->sample_every ?: 20;
    }
    YOKE_TRY(
        script_read(script, mc3->input ?: "the example", mc3->input ? nullptr : EXAMPLE_ALIGNMENT));
    YOKE_TRY(run_claim(run, "--checkpoint", run->restart.path));
    for (int f = 0; f < script->file_count; f++)
        YOKE_TRY(run_protect(run, script->files[f]));

    uint32_t seed = 0;
    YOKE_REQUIRE(getrandom(&seed, sizeof seed, 0) > 0, YOKE_ERR_RUN,
                 "the system has no random seed; give --seed");
    yoke_broadcast(0, &seed, sizeof seed);
    for (int a = 0; a < script->action_count; a++)
        override(mc3, run, (int64_t)seed + a, &script->actions[a].settings);
    for (int a = 0; a < script->action_count; a++)
        YOKE_TRY(check_action(mc3, run, &mc3->pool, a));
    return YOKE_OK;
}

static yoke_status open_log(struct mc3 *mc3, const struct settings *settings)
{
    if (settings->log == mc3->log_path || yoke_rank() > 0)
        return YOKE_OK;
    if (mc3->log)
        fclose(mc3->log);
    mc3->log = nullptr;
    mc3->log_path = settings->log;
    for (int f = 0; f < mc3->script.file_count; f++)
        YOKE_REQUIRE(!output_same_file(settings->log, mc3->script.files[f]), YOKE_ERR_INPUT,
                     "the log would be written into %s; choose another name", settings->log);
    if (settings->log)
        mc3->log = fopen(settings->log, settings->replace_log ? "we" : "ae");
    YOKE_REQUIRE(mc3->log || !settings->log, YOKE_ERR_INPUT, "cannot write %s: %s", settings->log,
                 strerror(errno));
    return YOKE_OK;
}

static yoke_status perform(struct mc3 *mc3, struct run *run, enum action_kind kind,
                           const struct settings *settings)
{
    static yoke_status (*const JOBS[])(const struct job *) = {
        [MCMC] = job_mcmc, [SUMP] = job_sump, [SUMT] = job_sumt};
    YOKE_TRY(open_log(mc3, settings));
    struct pool pool = {};
    const struct job job = {run, &pool, &mc3->script.alignment, settings, mc3->log};
    const yoke_status status = kind == MCMC || yoke_rank() == 0 ? JOBS[kind](&job) : YOKE_OK;
    /* After a failure on one rank, its tasks may still be using the memory. */
    if (status == YOKE_OK || yoke_ranks() == 1)
        pool_free(&pool);
    YOKE_TRY(status);
    YOKE_REQUIRE(!mc3->log || !ferror(mc3->log), YOKE_ERR_RUN,
                 "cannot write all of %s; is the disk full?", mc3->log_path);
    return YOKE_OK;
}

static yoke_status run_mc3(struct mc3 *mc3, struct run *run)
{
    const struct script *script = &mc3->script;
    YOKE_TRY(load(mc3, run));
    run->options.host_tasks = true;
    run->parameters = json_object();
    run->unit = "generations/s";
    YOKE_TRY(run_start(run));
    for (int a = 0; a < script->action_count; a++) {
        const struct action *action = &script->actions[a];
        YOKE_TRY(perform(mc3, run, action->kind, &action->settings));
        /* Every analysis is summarized, whether or not the script asks. */
        for (enum action_kind kind = SUMP; action->kind == MCMC && kind <= SUMT; kind++)
            if (!has_partner(script, a, kind, 1))
                YOKE_TRY(perform(mc3, run, kind, &action->settings));
    }
    return run_finish(run);
}

yoke_status mc3_main(struct run *run, int argc, char **argv)
{
    struct mc3 mc3 = {.seed = -1};
    const struct argp argp = {
        .options = OPTIONS,
        .parser = parse,
        .args_doc = "[FILE]",
        .doc = "Samples phylogenies by Metropolis-coupled MCMC, as MrBayes does. FILE is "
               "NEXUS, with or without a mrbayes block; or FASTA or PHYLIP."};
    YOKE_TRY(options_parse(run, &argp, &mc3, &RESTART_ARGP, argc, argv));
    const yoke_status status = run->helped ? YOKE_OK : run_mc3(&mc3, run);
    if (mc3.log)
        fclose(mc3.log);
    alignment_close(&mc3.script.alignment);
    pool_free(&mc3.pool);
    return status;
}
