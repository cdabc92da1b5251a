/* yoke compare: its options, who runs, and in what order. */
#include "apps/commands.h"
#include "apps/common/guard.h"
#include "apps/common/members.h"
#include "apps/common/options.h"
#include "apps/common/output.h"
#include "apps/compare/comparison.h"

#include <math.h>
#include <stdlib.h>

static const char DEFAULT_SCHEDULERS[] = "cpu,gpu,static,adaptive,starpu";
static const char *const STARPU_CANDIDATES[] = {"dmdas", "dmdar", "lws", "eager", nullptr};
enum { CALIBRATION_RUNS = 2, DEFAULT_POINTS = 11 };

struct plan {
    struct comparison comparison;
    const char *schedulers;
    struct words extras; /* each --with */
    struct words outputs;
    int64_t rounds, points;
    bool calibrated;
};

/* ---- The command line ---- */

enum {
    KEY_SCHEDULERS = 0x100,
    KEY_WITH,
    KEY_REPEAT,
    KEY_SWEEP,
    KEY_LAUNCHER,
    KEY_TOLERANCE,
    KEY_OUTPUT,
    KEY_REPORT
};

static const struct argp_option OPTIONS[] = {
    {"schedulers", KEY_SCHEDULERS, "LIST", 0,
     "With commas; 'starpu' is its best policy (cpu,gpu,static,adaptive,starpu)", 0},
    {"with", KEY_WITH, "NAME=OPTIONS", 0, "One more way to run the job; may be repeated", 0},
    {"repeat", KEY_REPEAT, "N", 0, "Timed runs of each (3)", 0},
    {"sweep", KEY_SWEEP, "N", OPTION_ARG_OPTIONAL, "Also try N hand splits from 0 to 100% (11)", 0},
    {"launcher", KEY_LAUNCHER, "COMMAND", 0, "What starts each run, such as 'mpirun -n 4'", 0},
    {"tolerance", KEY_TOLERANCE, "T", 0, "Let answers differ by this part of their size", 0},
    {"output", KEY_OUTPUT, "FILE", 0, "Write FILE.json or FILE.csv; may be repeated", 0},
    {"report", KEY_REPORT, "FILE", 0, "The same, but with any name; JSON unless it ends in .csv",
     0},
    {0}};

static bool ends_in(const char *path, const char *ending)
{
    return strcasecmp(strrchr(path, '.') ?: "", ending) == 0;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct plan *plan = state->input;
    struct comparison *comparison = &plan->comparison;
    switch (key) {
    case KEY_SCHEDULERS:
        plan->schedulers = text;
        return 0;
    case KEY_WITH:
        if (text[0] == '=' || !strchr(text, '='))
            return OPTION_ERROR("--with takes NAME=OPTIONS, not '%s'", text);
        return words_add(&comparison->pool, &plan->extras, text) ? EINVAL : 0;
    case KEY_REPEAT:
        return option_integer("--repeat", text, 1, MOST_ROUNDS, &plan->rounds);
    case KEY_SWEEP:
        plan->points = DEFAULT_POINTS;
        return text ? option_integer("--sweep", text, 2, 101, &plan->points) : 0;
    case KEY_LAUNCHER:
        return words_split(&comparison->pool, &comparison->launcher, text) ? EINVAL : 0;
    case KEY_TOLERANCE:
        return option_number("--tolerance", text, 0, &comparison->tolerance);
    case KEY_OUTPUT:
    case KEY_REPORT:
        if (key == KEY_OUTPUT && !ends_in(text, ".json") && !ends_in(text, ".csv"))
            return OPTION_ERROR(
                "compare writes .json or .csv, not '%s'; put the app's own --output after --",
                text);
        return words_add(&comparison->pool, &plan->outputs, text) ? EINVAL : 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* How many words, from this one, are the comparison's own. */
static int own_words(const char *word)
{
    for (const struct argp_option *option = OPTIONS; option->name; option++)
        if (word_is(word, option->name))
            return strchr(word, '=') || option->flags & OPTION_ARG_OPTIONAL ? 1 : 2;
    return word_is(word, "quiet") || word_is(word, "help") || strcmp(word, "-h") == 0;
}

/* The comparison's options may stand anywhere before "--". The rest are the app and its own. */
static yoke_status read_line(struct plan *plan, int argc, char **argv)
{
    struct comparison *comparison = &plan->comparison;
    struct words own = {};
    int i = 0;
    for (int owed = 1; i < argc && (owed > 0 || strcmp(argv[i], "--") != 0); i++) {
        if (owed == 0)
            owed = own_words(argv[i]);
        YOKE_TRY(words_add(&comparison->pool, owed > 0 ? &own : &comparison->job, argv[i]));
        if (owed > 0)
            owed--;
    }
    while (++i < argc)
        YOKE_TRY(words_add(&comparison->pool, &comparison->job, argv[i]));
    const struct argp argp = {
        .options = OPTIONS,
        .parser = parse,
        .args_doc = "APP [APP OPTION...]",
        .doc = "Runs a job under several schedulers in turn, checks that the answers agree, and "
               "compares the times. APP is one of yoke's, or the path of a program that uses "
               "yoke_main. All after -- goes to APP."};
    return options_parse_tool(comparison->run, &argp, plan, own.count, own.at);
}

static yoke_status find_program(struct comparison *comparison)
{
    struct words *job = &comparison->job;
    YOKE_REQUIRE(job->count > 0 && job->at[0][0] != '-', YOKE_ERR_INPUT,
                 "name an app first, as in 'yoke compare stencil --size 200'");
    const struct command *command = command_named(job->at[0]);
    YOKE_REQUIRE(!command || command->kind != TOOL, YOKE_ERR_INPUT, "'%s' is not an app",
                 job->at[0]);
    if (!command) {
        YOKE_REQUIRE(strchr(job->at[0], '/'), YOKE_ERR_INPUT,
                     "there is no app '%s'; give a program of your own by its path, such as ./%s",
                     job->at[0], job->at[0]);
        comparison->program = *job->at++;
        job->count--;
        return YOKE_OK;
    }
    comparison->sampler = command->kind == SAMPLER;
    char *self = nullptr;
    POOL_NEW(&comparison->pool, self, PATH_MAX);
    YOKE_REQUIRE(comparison->program = realpath("/proc/self/exe", self), YOKE_ERR_RUN,
                 "cannot find the yoke command itself");
    return YOKE_OK;
}

static yoke_status check_plan(struct plan *plan)
{
    static const char *const REFUSED[][2] = {{"sched", "list them in --schedulers"},
                                             {"split", "use --sweep or --with"},
                                             {"trace", "trace one run by itself"},
                                             {"checkpoint", "each run must start afresh"},
                                             {"resume", "each run must start afresh"}};
    struct comparison *comparison = &plan->comparison;
    YOKE_REQUIRE(yoke_ranks() == 1, YOKE_ERR_INPUT,
                 "compare starts the ranks itself; run it alone, with --launcher 'mpirun -n %d'",
                 yoke_ranks());
    YOKE_TRY(find_program(comparison));
    for (int i = 0; i < plan->outputs.count; i++)
        YOKE_TRY(run_claim(comparison->run, "--output", plan->outputs.at[i]));
    YOKE_TRY(run_protect(comparison->run, comparison->program));
    for (int i = 0; i < comparison->job.count; i++) {
        const char *word = comparison->job.at[i];
        YOKE_TRY(run_protect(comparison->run,
                             word[0] == '-' && strchr(word, '=') ? strchr(word, '=') + 1 : word));
        for (size_t r = 0; r < sizeof REFUSED / sizeof *REFUSED; r++)
            YOKE_REQUIRE(!word_is(word, REFUSED[r][0]), YOKE_ERR_INPUT, "compare takes no --%s; %s",
                         REFUSED[r][0], REFUSED[r][1]);
    }
    return YOKE_OK;
}

/* ---- Who runs ---- */

/* A run that is not timed with the rest. */
static yoke_status try_out(struct comparison *comparison, const char *options, json_t **report)
{
    struct words words = {};
    guard_show_progress(comparison->run->quiet ? nullptr : "compare: trying the job out");
    YOKE_TRY(words_split(&comparison->pool, &words, options));
    return trial_run(comparison, &words, report);
}

static yoke_status rate_under(struct comparison *comparison, const char *policy, double *rate)
{
    json_t *report = nullptr;
    YOKE_TRY(try_out(comparison, pool_format(&comparison->pool, "--sched %s", policy), &report));
    *rate = number_at(report, "rate.value");
    json_decref(report);
    return YOKE_OK;
}

/* All of StarPU's policies share its models. */
static yoke_status calibrate(struct plan *plan)
{
    double rate = 0;
    for (int i = 0; !plan->calibrated && i < CALIBRATION_RUNS; i++)
        YOKE_TRY(rate_under(&plan->comparison, STARPU_CANDIDATES[0], &rate));
    plan->calibrated = true;
    return YOKE_OK;
}

static yoke_status find_best_policy(struct plan *plan, const char **best)
{
    double best_rate = -1;
    YOKE_TRY(calibrate(plan));
    for (const char *const *policy = STARPU_CANDIDATES; *policy; policy++) {
        double rate = 0;
        YOKE_TRY(rate_under(&plan->comparison, *policy, &rate));
        *best = rate > best_rate ? *policy : *best;
        best_rate = fmax(rate, best_rate);
    }
    return YOKE_OK;
}

static yoke_status add_scheduler(struct plan *plan, const char *name)
{
    struct comparison *comparison = &plan->comparison;
    const bool optional = !plan->schedulers;
    if (optional && !has_gpu(comparison->probe) && strcmp(name, "gpu") == 0)
        return YOKE_OK;
    if (strcmp(name, "starpu") == 0) {
        YOKE_TRY(find_best_policy(plan, &name));
        comparison->best_policy = name;
    } else if (yoke_scheduler_is_starpu(name)) {
        YOKE_TRY(calibrate(plan));
    }
    /* Yoke's own pay for their learning in every run. */
    return contender_add(comparison, name,
                         pool_format(&comparison->pool, "--sched '%s' %s", name,
                                     yoke_scheduler_is_starpu(name) ? "" : "--no-cache"),
                         optional);
}

static yoke_status add_contenders(struct plan *plan)
{
    struct comparison *comparison = &plan->comparison;
    const char *names = plan->schedulers ?: DEFAULT_SCHEDULERS;
    if (!plan->schedulers || plan->points)
        YOKE_TRY(try_out(comparison, "--sched adaptive --no-cache", &comparison->probe));
    if (plan->points)
        YOKE_TRY(sweep_add(comparison, (int)plan->points));
    char *list = pool_format(&comparison->pool, "%s", names);
    REQUIRE_ROOM(list);
    const int before = comparison->count;
    for (char *name = nullptr; (name = strtok_r(list, ", ", &list));) {
        const yoke_status status = add_scheduler(plan, name);
        if (status != YOKE_ERR_INPUT || plan->schedulers)
            YOKE_TRY(status);
        else
            run_note("%s is left out: %s", name, yoke_error());
    }
    for (int i = 0; i < plan->extras.count; i++) {
        char *options = plan->extras.at[i];
        const char *name = strsep(&options, "=");
        YOKE_TRY(contender_add(comparison, name, options, false));
    }
    YOKE_REQUIRE(comparison->count > before, YOKE_ERR_INPUT,
                 "there is nothing to compare; name some --schedulers");
    return YOKE_OK;
}

/* ---- In what order ---- */

static yoke_status time_once(struct comparison *comparison, struct contender *contender)
{
    json_t *report = nullptr;
    const yoke_status status = trial_run(comparison, &contender->options, &report);
    if (status == YOKE_ERR_INPUT && contender->optional &&
        json_array_size(contender->reports) == 0) {
        run_note("%s is left out: %s", contender->name, yoke_error());
        json_decref(contender->reports);
        contender->reports = nullptr;
        return YOKE_OK;
    }
    YOKE_REQUIRE(status == YOKE_OK, status, "under %s: %s", contender->name, yoke_error());
    json_array_append_new(contender->reports, report);
    return YOKE_OK;
}

/* Every other round runs backwards, so that a machine that warms up favours none. */
static yoke_status race(struct comparison *comparison, int rounds)
{
    for (int round = 0; round < rounds; round++)
        for (int c = 0; c < comparison->count; c++) {
            struct contender *contender =
                &comparison->contenders[round % 2 ? comparison->count - 1 - c : c];
            char line[128];
            snprintf(line, sizeof line, "compare: round %d of %d, %.60s", round + 1, rounds,
                     contender->name);
            guard_show_progress(comparison->run->quiet ? nullptr : line);
            if (contender->reports)
                YOKE_TRY(time_once(comparison, contender));
        }
    guard_show_progress(nullptr);
    return YOKE_OK;
}

static yoke_status present(const struct plan *plan, json_t *summary)
{
    if (!plan->comparison.run->quiet)
        tables_print(summary);
    for (int i = 0; i < plan->outputs.count; i++) {
        const char *path = plan->outputs.at[i];
        YOKE_TRY(ends_in(path, ".csv") ? tables_write_csv(path, summary)
                                       : output_json(path, summary));
    }
    YOKE_REQUIRE(json_is_true(member(summary, "answers_agree")), YOKE_ERR_RUN,
                 "the answers differ: %s", text_at(summary, "disagreement"));
    return YOKE_OK;
}

static yoke_status compare(struct plan *plan)
{
    YOKE_TRY(check_plan(plan));
    YOKE_TRY(add_contenders(plan));
    YOKE_TRY(race(&plan->comparison, (int)plan->rounds));
    json_t *summary = summary_of(&plan->comparison);
    REQUIRE_ROOM(summary);
    const yoke_status status = present(plan, summary);
    json_decref(summary);
    return status;
}

yoke_status compare_main(struct run *run, int argc, char **argv)
{
    struct plan plan = {.comparison = {.run = run}, .rounds = 3};
    struct comparison *comparison = &plan.comparison;
    guard_defer_stops(true);
    yoke_status status = read_line(&plan, argc, argv);
    if (status == YOKE_OK && !run->helped)
        status = compare(&plan);
    trial_clean(comparison);
    guard_defer_stops(false);
    comparison_free(comparison);
    return status;
}
