#include "apps/mc3/script.h"

#include "apps/mc3/options.h"
#include "apps/phylo/formats.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* MrBayes 3.2.7's. */
static const struct division DEFAULT_DIVISION = {
    .categories = 4,
    .priors = {[TRATIO] = {DIRICHLET, {1, 1}},
               [REVMAT] = {DIRICHLET, {1, 1, 1, 1, 1, 1}},
               [STATEFREQ] = {DIRICHLET, {1, 1, 1, 1}},
               [SHAPE] = {EXPONENTIAL, {1}},
               [PINVAR] = {UNIFORM, {0, 1}},
               [RATE] = {FIXED, {0}}},
    .mixed_prior = {DIRICHLET, {1}}};
static const struct prior DEFAULT_LENGTHS = {GAMMA_DIRICHLET, {1, 0.1, 1, 1}};
static const struct settings DEFAULT_SETTINGS = {.seed = -1,
                                                 .swap_seed = -1,
                                                 .generations = 1000000,
                                                 .runs = 2,
                                                 .chains = 4,
                                                 .swap_every = 1,
                                                 .swaps = 1,
                                                 .temperature = 0.1,
                                                 .sample_every = 500,
                                                 .diagnose_every = 5000,
                                                 .data = true,
                                                 .checkpoint = true,
                                                 .stop_value = 0.05,
                                                 .relative_burnin = true,
                                                 .burnin_fraction = 0.25,
                                                 .least_frequency = 0.1};

struct command;
typedef yoke_status handler(struct script *script, struct scanner *scanner,
                            const struct command *command);

struct command {
    const char *name;
    handler
        *read; /* nullptr for one that only shows things, or defines what no supported one uses */
    const struct option *options;
    int detail; /* for `read` */
    bool needs_data;
};

/* As in MrBayes, a new partition starts from the default model. */
static yoke_status use_partition(struct script *script, const struct partition *partition)
{
    struct settings *settings = &script->settings;
    settings->division_count = partition ? partition->count : 1;
    settings->lengths = DEFAULT_LENGTHS;
    POOL_NEW(script->pool, settings->divisions, settings->division_count);
    POOL_NEW(script->pool, settings->division_of, script->alignment.sites);
    for (int d = 0; d < settings->division_count; d++)
        settings->divisions[d] = DEFAULT_DIVISION;
    return partition ? partition_assign(partition, script->alignment.sites, settings->division_of)
                     : YOKE_OK;
}

/* Once the matrix has been read, by the file in hand. */
static yoke_status notice_data(struct script *script)
{
    if (script->sets.sites || !script->alignment.sites)
        return YOKE_OK;
    script->sets.sites = script->alignment.sites;
    script->settings.prefix = script->settings.prefix ?: script->reading;
    POOL_NEW(script->pool, script->excluded, script->alignment.sites);
    return use_partition(script, nullptr);
}

static yoke_status add_action(struct script *script, enum action_kind kind)
{
    const struct settings *now = &script->settings;
    POOL_GROW(script->pool, script->actions, script->action_count + 1);
    struct action *action = &script->actions[script->action_count++];
    *action = (struct action){kind, *now};
    struct settings *kept = &action->settings;
    POOL_NEW(script->pool, kept->divisions, now->division_count);
    POOL_NEW(script->pool, kept->division_of, script->alignment.sites);
    memcpy(kept->divisions, now->divisions, (size_t)now->division_count * sizeof *now->divisions);
    bool used[MOST_DIVISIONS] = {false};
    for (int64_t site = 0; site < script->alignment.sites; site++) {
        kept->division_of[site] = script->excluded[site] ? -1 : now->division_of[site];
        used[now->division_of[site]] |= !script->excluded[site];
    }
    for (int d = 0; d < now->division_count; d++)
        YOKE_REQUIRE(used[d], YOKE_ERR_INPUT, "every site of part %d is excluded", d + 1);
    YOKE_REQUIRE(script->alignment.count >= 4, YOKE_ERR_INPUT, "an analysis needs four taxa");
    return YOKE_OK;
}

/* ---- Commands ---- */

static void link_divisions(struct script *script, size_t kind, const bool chosen[], bool together)
{
    const int shared = ++script->last_link;
    for (int d = 0; d < script->settings.division_count; d++)
        if (chosen[d])
            script->settings.divisions[d].links[kind] = together ? shared : ++script->last_link;
}

static yoke_status read_special(struct script *script, struct scanner *scanner,
                                const struct command *command, const struct option *option,
                                bool chosen[])
{
    struct settings *settings = &script->settings;
    if (command->options == LOG_OPTIONS) {
        if (strcmp(option->name, "start") == 0)
            settings->log = settings->log ?: "log.out";
        settings->log = strcmp(option->name, "stop") == 0 ? nullptr : settings->log;
        settings->replace_log |= strcmp(option->name, "replace") == 0;
        return YOKE_OK;
    }
    if (command->options == SET_OPTIONS) {
        const struct partition *partition = nullptr;
        YOKE_TRY(scan_word(scanner, PUNCTUATION));
        YOKE_TRY(sets_find_partition(&script->sets, scanner, &partition));
        return use_partition(script, partition) == YOKE_OK ? YOKE_OK : scanner_blame(scanner);
    }
    YOKE_TRY(option_read_divisions(scanner, settings->division_count, chosen));
    if (command->options == LINK_OPTIONS)
        link_divisions(script, option->offset, chosen, command->detail);
    return YOKE_OK;
}

static yoke_status read_options(struct script *script, struct scanner *scanner,
                                const struct command *command)
{
    bool chosen[MOST_DIVISIONS];
    memset(chosen, true, sizeof chosen);
    while (!scan_take(scanner, ';')) {
        const struct option *option = nullptr;
        YOKE_TRY(option_read_name(scanner, command->name, command->options, &option));
        YOKE_TRY(option->kind == SPECIAL
                     ? read_special(script, scanner, command, option, chosen)
                     : option_read_value(scanner, option, &script->settings, chosen));
    }
    return YOKE_OK;
}

static yoke_status read_action(struct script *script, struct scanner *scanner,
                               const struct command *command)
{
    YOKE_TRY(read_options(script, scanner, command));
    return add_action(script, (enum action_kind)command->detail) == YOKE_OK
               ? YOKE_OK
               : scanner_blame(scanner);
}

static yoke_status read_set(struct script *script, struct scanner *scanner,
                            const struct command *command)
{
    return (command->detail ? sets_read_partition : sets_read_charset)(&script->sets, scanner);
}

static yoke_status read_exclusion(struct script *script, struct scanner *scanner,
                                  const struct command *command)
{
    struct set set = {};
    YOKE_TRY(sets_read_list(&script->sets, scanner, &set));
    for (const struct stretch *stretch = set.stretches; stretch < set.stretches + set.count;
         stretch++)
        for (int64_t site = stretch->first; site <= stretch->last; site += stretch->stride)
            script->excluded[site] = command->detail;
    return scan_expect(scanner, ';');
}

static yoke_status read_outgroup(struct script *script, struct scanner *scanner,
                                 const struct command *command)
{
    (void)command;
    YOKE_TRY(scan_word(scanner, ";"));
    int taxon = alignment_find(&script->alignment, scanner->word);
    char *end = nullptr;
    const long number = strtol(scanner->word, &end, 10);
    if (taxon < 0 && !*end && number >= 1 && number <= script->alignment.count)
        taxon = (int)number - 1;
    SCAN_REQUIRE(scanner, taxon >= 0, "the outgroup '%.80s' is not a taxon's name or number",
                 scanner->word);
    script->settings.outgroup = taxon;
    return scan_expect(scanner, ';');
}

static yoke_status read_quit(struct script *script, struct scanner *scanner,
                             const struct command *command)
{
    (void)command;
    script->quit = true;
    return scan_past_command(scanner);
}

static yoke_status read_file(struct script *script, const char *path, const char *text);

/* MrBayes looks only in the working folder; beside the file that names it is the next best. */
static yoke_status read_execute(struct script *script, struct scanner *scanner,
                                const struct command *command)
{
    (void)command;
    YOKE_TRY(scan_word(scanner, ";"));
    const char *slash = strrchr(scanner->path, '/');
    const bool beside = slash && scanner->word[0] != '/' && access(scanner->word, F_OK) != 0;
    const char *path =
        pool_format(script->pool, "%.*s%s", beside ? (int)(slash + 1 - scanner->path) : 0,
                    scanner->path, scanner->word);
    REQUIRE_ROOM(path);
    SCAN_REQUIRE(scanner, access(path, R_OK) == 0, "cannot read %s", scanner->word);
    SCAN_REQUIRE(scanner, script->file_count < MOST_FILES, "more than %d files are executed",
                 MOST_FILES);
    YOKE_TRY(scan_expect(scanner, ';'));
    return read_file(script, path, nullptr);
}

static const struct command COMMANDS[] = {{"set", read_options, SET_OPTIONS, 0, false},
                                          {"log", read_options, LOG_OPTIONS, 0, false},
                                          {"mcmcp", read_options, MCMC_OPTIONS, 0, false},
                                          {"execute", read_execute, nullptr, 0, false},
                                          {"quit", read_quit, nullptr, 0, false},
                                          {"lset", read_options, LSET_OPTIONS, 0, true},
                                          {"prset", read_options, PRSET_OPTIONS, 0, true},
                                          {"link", read_options, LINK_OPTIONS, true, true},
                                          {"unlink", read_options, LINK_OPTIONS, false, true},
                                          {"charset", read_set, nullptr, false, true},
                                          {"partition", read_set, nullptr, true, true},
                                          {"exclude", read_exclusion, nullptr, true, true},
                                          {"include", read_exclusion, nullptr, false, true},
                                          {"outgroup", read_outgroup, nullptr, 0, true},
                                          {"mcmc", read_action, MCMC_OPTIONS, MCMC, true},
                                          {"sump", read_action, SUMMARY_OPTIONS, SUMP, true},
                                          {"sumt", read_action, SUMMARY_OPTIONS, SUMT, true},
                                          {.name = "taxset"},
                                          {.name = "constraint"},
                                          {.name = "showmodel"},
                                          {.name = "showparams"},
                                          {.name = "showmoves"},
                                          {.name = "showmatrix"},
                                          {.name = "showbeagle"},
                                          {.name = "charstat"},
                                          {.name = "taxastat"},
                                          {.name = "plot"},
                                          {.name = "help"},
                                          {.name = "version"},
                                          {0}};

static yoke_status obey(void *context, struct scanner *scanner)
{
    struct script *script = context;
    if (script->quit)
        return scan_past_command(scanner);
    const int found = abbreviation_find(scanner->word, &COMMANDS->name, sizeof *COMMANDS);
    SCAN_REQUIRE(scanner, found >= 0, "the command %.40s is %s", scanner->word,
                 found == -1 ? "not supported" : "ambiguous; write more of it");
    const struct command *command = &COMMANDS[found];
    YOKE_TRY(notice_data(script));
    SCAN_REQUIRE(scanner, script->alignment.sites || !command->needs_data,
                 "%s needs a matrix before it", command->name);
    return command->read ? command->read(script, scanner, command) : scan_past_command(scanner);
}

static yoke_status read_file(struct script *script, const char *path, const char *text)
{
    struct scanner scanner;
    YOKE_TRY(scanner_open(&scanner, script->pool, path, text));
    const char *outer = script->reading;
    script->reading = script->files[script->file_count++] = path;
    YOKE_TRY(formats_read(&scanner, &script->alignment, obey, script));
    YOKE_TRY(notice_data(script));
    script->reading = outer;
    return YOKE_OK;
}

yoke_status script_read(struct script *script, const char *path, const char *text)
{
    script->settings = DEFAULT_SETTINGS;
    const yoke_status status = read_file(script, path, text);
    names_free(&script->sets.charset_names);
    YOKE_TRY(status);
    YOKE_REQUIRE(script->alignment.sites, YOKE_ERR_INPUT, "%s has no matrix", path);
    YOKE_REQUIRE(script->action_count || add_action(script, MCMC) == YOKE_OK, YOKE_ERR_INPUT,
                 "%s: %s", path, yoke_error());
    return YOKE_OK;
}
