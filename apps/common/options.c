/* The options that commands share, and the parsing of a command line. */
#include "apps/common/options.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    KEY_HELP = 'h',
    KEY_SCHED = 0x1000,
    KEY_SPLIT,
    KEY_TILES,
    KEY_GPUS,
    KEY_CPUS,
    KEY_CPU_TEAMS,
    KEY_GPU_MEMORY,
    KEY_SLOW,
    KEY_NO_CACHE,
    KEY_REPORT,
    KEY_TRACE,
    KEY_VERIFY,
    KEY_QUIET,
    MOST_DEVICES = 1 << 16
};

static const struct argp_option SHARED[] = {
    {"sched", KEY_SCHED, "NAME", 0, "Scheduler (adaptive); see 'yoke schedulers'", 0},
    {"split", KEY_SPLIT, "SHARES", 0, "Split by hand, such as cpu0=0.1,gpu0=0.9", 0},
    {"tiles", KEY_TILES, "N", 0, "Tiles, for dynamic and StarPU's policies", 0},
    {"gpus", KEY_GPUS, "N", 0, "GPUs to use on each rank (all)", 0},
    {"cpus", KEY_CPUS, "N", 0, "Cores to compute on, on each rank (all)", 0},
    {"cpu-teams", KEY_CPU_TEAMS, "N", 0, "Teams to form from the cores (one per NUMA node)", 0},
    {"gpu-memory", KEY_GPU_MEMORY, "SIZE", 0, "Memory to use on each GPU, such as 8G (all free)",
     0},
    {"slow", KEY_SLOW, "DEVICE=FACTOR[@STEP]", 0, "Stretch a device's tasks, to emulate another",
     0},
    {"no-cache", KEY_NO_CACHE, nullptr, 0, "Use and keep nothing learned in other runs", 0},
    {"report", KEY_REPORT, "FILE", 0, "Write the result and the split as JSON", 0},
    {"trace", KEY_TRACE, "FILE", 0, "Write a timeline that Perfetto opens", 0},
    {"verify", KEY_VERIFY, nullptr, 0, "Check each codelet on every kind of device as it runs", 0},
    {0}};

static const struct argp_option BASIC[] = {{"quiet", KEY_QUIET, nullptr, 0, "Print only errors", 0},
                                           {"help", KEY_HELP, nullptr, 0, "Print this list", 0},
                                           {0}};

/* In the library 0 means the default, so a count of 0 becomes YOKE_NONE. */
static error_t parse_count(const char *name, const char *text, int least, int *out)
{
    int64_t count = 0;
    const error_t error = option_integer(name, text, least, MOST_DEVICES, &count);
    *out = count ? (int)count : YOKE_NONE;
    return error;
}

static error_t parse_memory(const char *text, uint64_t *out)
{
    static const char UNITS[] = "KMGT";
    char *end = nullptr;
    double bytes = strtod(text, &end);
    const char *unit = *end ? strchr(UNITS, toupper((unsigned char)*end)) : nullptr;
    if (unit) {
        bytes = ldexp(bytes, 10 * (int)(unit - UNITS + 1));
        end++;
    }
    if ((*end && strcasecmp(end, "B") != 0 && strcasecmp(end, "iB") != 0) ||
        !(bytes >= 0x1p20 && bytes < 0x1p60))
        return OPTION_ERROR("--gpu-memory takes a size from 1M up, such as 512M or 8G, not '%s'",
                            text);
    *out = (uint64_t)bytes;
    return 0;
}

static error_t add_slow(struct run *run, const char *text)
{
    const size_t used = strlen(run->slow);
    if (used + strlen(text) + 2 > sizeof run->slow)
        return OPTION_ERROR("--slow takes at most %zu characters in all", sizeof run->slow - 2);
    snprintf(run->slow + used, sizeof run->slow - used, "%s%s", used ? "," : "", text);
    run->options.slow = run->slow;
    return 0;
}

static error_t print_help(struct run *run, const struct argp_state *state)
{
    argp_help(state->root_argp, stdout, ARGP_HELP_SHORT_USAGE | ARGP_HELP_LONG | ARGP_HELP_DOC,
              run->command);
    run->helped = true;
    return ECANCELED;
}

static error_t parse_shared(int key, char *text, struct argp_state *state)
{
    struct run *run = state->input;
    yoke_options *options = &run->options;
    switch (key) {
    case KEY_SCHED:
        options->scheduler = text;
        return 0;
    case KEY_SPLIT:
        options->split = text;
        return 0;
    case KEY_TILES:
        return parse_count("--tiles", text, 1, &options->tiles);
    case KEY_GPUS:
        return parse_count("--gpus", text, 0, &options->gpus);
    case KEY_CPUS:
        return parse_count("--cpus", text, 0, &options->cpus);
    case KEY_CPU_TEAMS:
        return parse_count("--cpu-teams", text, 1, &options->cpu_teams);
    case KEY_GPU_MEMORY:
        return parse_memory(text, &options->gpu_memory);
    case KEY_SLOW:
        return add_slow(run, text);
    case KEY_NO_CACHE:
        options->no_cache = true;
        return 0;
    case KEY_REPORT:
        run->report = text;
        return 0;
    case KEY_TRACE:
        run->trace = text;
        return 0;
    case KEY_VERIFY:
        options->verify = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp's signature */
static error_t parse_basic(int key, char *text, struct argp_state *state)
{
    struct run *run = state->input;
    switch (key) {
    case KEY_QUIET:
        run->quiet = true;
        return 0;
    case KEY_HELP:
        return print_help(run, state);
    case ARGP_KEY_ARG:
        return OPTION_ERROR("unexpected argument '%s'; see '%s --help'", text, run->command);
    case ARGP_KEY_ERROR:
        if (!yoke_error()[0])
            yoke_set_error("'%s' is not an option, or its value is missing; see '%s --help'",
                           state->argv[state->next > 1 ? state->next - 1 : 1], run->command);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* Hands each child its input. */
/* NOLINTNEXTLINE(readability-non-const-parameter): argp's signature */
static error_t parse_root(int key, char *text, struct argp_state *state)
{
    (void)text;
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;
    void *const *inputs = state->input;
    for (int i = 0; inputs[i]; i++)
        state->child_inputs[i] = inputs[i];
    return 0;
}

/* `others` are the children that follow the command's own, up to one with no parser. */
static yoke_status parse_all(struct run *run, const struct argp *argp, void *input,
                             const struct argp_child others[2], int argc, char **argv)
{
    static const struct argp BASIC_ARGP = {.options = BASIC, .parser = parse_basic};

    /* argp passes inputs only to children with options or a parser. */
    const struct argp own = {.options = argp->options, .parser = argp->parser};
    const struct argp_child children[] = {
        {&own, 0, nullptr, 1}, {&BASIC_ARGP, 0, nullptr, 4}, others[0], others[1], {0}};
    const struct argp root = {
        .parser = parse_root, .args_doc = argp->args_doc, .doc = argp->doc, .children = children};
    void *inputs[] = {argp->parser ? input : run, run, others[0].argp ? run : nullptr,
                      others[1].argp ? run : nullptr, nullptr};
    yoke_set_error("%s", "");
    const error_t error = argp_parse(&root, argc, argv, ARGP_SILENT, nullptr, inputs);
    return error && !run->helped ? YOKE_ERR_INPUT : YOKE_OK;
}

yoke_status options_parse_tool(struct run *run, const struct argp *argp, void *input, int argc,
                               char **argv)
{
    return parse_all(run, argp, input, (struct argp_child[2]){}, argc, argv);
}

yoke_status options_parse(struct run *run, const struct argp *argp, void *input,
                          const struct argp *restarts, int argc, char **argv)
{
    static const struct argp SHARED_ARGP = {.options = SHARED, .parser = parse_shared};
    const struct argp_child others[] = {{&SHARED_ARGP, 0, "Options of every app:", 3},
                                        {restarts, 0, "Restarting:", 2}};
    YOKE_TRY(parse_all(run, argp, input, others, argc, argv));
    if (run->options.split && !run->options.scheduler)
        run->options.scheduler = "static";
    if (run->helped)
        return YOKE_OK;
    YOKE_TRY(run_claim(run, "--report", run->report));
    return run_claim(run, "--trace", run->trace);
}

bool option_is_shared(const char *name)
{
    bool found = false;
    for (const struct argp_option *option = SHARED; option->name; option++)
        found |= strcmp(option->name, name) == 0;
    for (const struct argp_option *option = BASIC; option->name; option++)
        found |= strcmp(option->name, name) == 0;
    return found;
}
