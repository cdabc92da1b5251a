#include "apps/mc3/options.h"

#include <string.h>

enum { NONE = -1, SEVERAL = -2, MOST_WORDS = 8, MOST_VALUES = 6 };

int abbreviation_find(const char *word, const char *const *names, size_t stride)
{
    int found = NONE;
    for (int i = 0; *names; i++, names = (const void *)((const char *)names + stride)) {
        if (strcasecmp(word, *names) == 0)
            return i;
        if (word[0] && strncasecmp(word, *names, strlen(word)) == 0)
            found = found == NONE ? i : SEVERAL;
    }
    return found;
}

yoke_status option_read_name(struct scanner *scanner, const char *command,
                             const struct option table[], const struct option **out)
{
    YOKE_TRY(scan_word(scanner, PUNCTUATION));
    SCAN_REQUIRE(scanner, scanner->word[0], "%s does not end with ';'", command);
    const int found = abbreviation_find(scanner->word, &table->name, sizeof *table);
    SCAN_REQUIRE(scanner, found >= 0, "%s %.40s is %s", command, scanner->word,
                 found == NONE ? "not supported" : "ambiguous; write more of it");
    *out = &table[found];
    return table == LOG_OPTIONS && (*out)->kind == SPECIAL ? YOKE_OK : scan_expect(scanner, '=');
}

/* The number, among an option's words, of the scanner's. A prior's count is put in `*digit`. */
static yoke_status match_word(const struct scanner *scanner, const struct option *option,
                              int *number, char name[32], int *digit)
{
    char words[MOST_WORDS][32] = {""};
    const char *names[MOST_WORDS + 1] = {nullptr};
    int digits[MOST_WORDS] = {};
    const char *at = option->words;
    for (int i = 0; *at; i++, at += *at == ' ') {
        const size_t length = strcspn(at, " ");
        names[i] = memcpy(words[i], at, length - (option->kind == PRIOR));
        at += length;
        digits[i] = at[-1] - '0';
    }
    *number = abbreviation_find(scanner->word, names, sizeof *names);
    SCAN_REQUIRE(scanner, *number >= 0, "%s=%.40s is not supported", option->name, scanner->word);
    memcpy(name, words[*number], 32);
    *digit = digits[*number];
    return YOKE_OK;
}

/* ---- Priors ---- */

static enum prior_kind kind_named(const char *name)
{
    static const char *const NAMES[] = {[FIXED] = "fixed",
                                        [EXPONENTIAL] = "exponential",
                                        [UNIFORM] = "uniform",
                                        [GAMMA_DIRICHLET] = "gammadir"};
    for (enum prior_kind kind = FIXED; kind <= GAMMA_DIRICHLET; kind++)
        if (NAMES[kind] && strcmp(name, NAMES[kind]) == 0)
            return kind;
    return DIRICHLET;
}

static bool is_valid(const struct prior *prior, int count, const struct option *option)
{
    const double *values = prior->values;
    const bool proportion = option->most == 1;
    for (int i = 0; i < count; i++)
        if (values[i] < 0 || values[i] > option->most ||
            (values[i] == 0 && !(i == 0 && (prior->kind == UNIFORM || proportion))))
            return false;
    return prior->kind == UNIFORM ? values[0] < values[1] : !proportion || values[0] < 1;
}

static yoke_status read_frequency_word(struct scanner *scanner, struct prior *prior)
{
    const int word = abbreviation_find(
        scanner->word, (const char *[]){"equal", "empirical", nullptr}, sizeof(char *));
    SCAN_REQUIRE(scanner, word >= 0,
                 "statefreqpr=fixed takes equal, empirical or four numbers, not '%.40s'",
                 scanner->word);
    *prior = (struct prior){word ? EMPIRICAL : FIXED, {1, 1, 1, 1}};
    return scan_expect(scanner, ')');
}

static yoke_status read_numbers(struct scanner *scanner, const struct option *option,
                                const char *name, int wanted, struct prior *prior)
{
    int count = 0;
    YOKE_TRY(scan_expect(scanner, '('));
    do {
        YOKE_TRY(scan_word(scanner, PUNCTUATION));
        if (wanted == 4 && prior->kind == FIXED && strchr("eE", scanner->word[0]))
            return read_frequency_word(scanner, prior);
        YOKE_TRY(scan_as_number(scanner, "a prior's parameter", &prior->values[count++]));
    } while (count < MOST_VALUES && scan_take(scanner, ','));
    YOKE_TRY(scan_expect(scanner, ')'));

    /* One number gives a symmetric Dirichlet. */
    const bool symmetric = count == 1 && prior->kind == DIRICHLET;
    for (; symmetric && count < wanted; count++)
        prior->values[count] = prior->values[0];
    SCAN_REQUIRE(scanner, count == wanted, "%s=%s takes %d number%s", option->name, name, wanted,
                 wanted > 1 ? "s" : "");
    SCAN_REQUIRE(scanner, is_valid(prior, count, option), "%s=%s has a number out of range",
                 option->name, name);
    return YOKE_OK;
}

static yoke_status read_prior(struct scanner *scanner, const struct option *option,
                              struct prior *prior)
{
    char name[32];
    int number = 0;
    int count = 0;
    if (option->home == IN_SETTINGS) { /* of the branch lengths */
        YOKE_TRY(match_word(scanner,
                            &(struct option){option->name, CHOICE, .words = "unconstrained"},
                            &number, name, &count));
        YOKE_TRY(scan_expect(scanner, ':'));
        YOKE_TRY(scan_word(scanner, PUNCTUATION));
    }
    YOKE_TRY(match_word(scanner, option, &number, name, &count));
    *prior = (struct prior){kind_named(name), {0}};
    return count ? read_numbers(scanner, option, name, count, prior) : YOKE_OK;
}

/* ---- Values ---- */

union value {
    int64_t integer;
    double real;
    const char *text;
    struct prior prior;
};

static yoke_status read_value(struct scanner *scanner, const struct option *option,
                              union value *value)
{
    char name[32];
    int number = 0;
    int digit = 0;
    YOKE_TRY(scan_word(scanner, option->kind == TEXT ? ";" : PUNCTUATION));
    SCAN_REQUIRE(scanner, scanner->word[0] && !scan_is(scanner, ";"), "%s has no value",
                 option->name);
    switch (option->kind) {
    case INTEGER:
        return scan_as_integer(scanner, option->name, (int64_t)option->least, (int64_t)option->most,
                               &value->integer);
    case REAL:
        YOKE_TRY(scan_as_number(scanner, option->name, &value->real));
        SCAN_REQUIRE(scanner, value->real >= option->least && value->real <= option->most,
                     "%s must be from %g to %g", option->name, option->least, option->most);
        return YOKE_OK;
    case CHOICE:
        YOKE_TRY(match_word(scanner, option, &number, name, &digit));
        value->integer = number;
        return YOKE_OK;
    case TEXT:
        REQUIRE_ROOM(value->text = pool_format(scanner->pool, "%s", scanner->word));
        return YOKE_OK;
    case PRIOR:
        return read_prior(scanner, option, &value->prior);
    default:
        for (bool list = scan_is(scanner, "("); list;
             list = scanner->word[0] && !scan_is(scanner, ")"))
            YOKE_TRY(scan_word(scanner, PUNCTUATION));
        return YOKE_OK;
    }
}

yoke_status option_read_value(struct scanner *scanner, const struct option *option,
                              struct settings *settings, const bool chosen[])
{
    union value value = {};
    YOKE_TRY(read_value(scanner, option, &value));
    const size_t size = option->kind == PRIOR  ? sizeof value.prior
                        : option->kind == TEXT ? sizeof(char *)
                                               : sizeof value.integer;
    if (option->home == IN_SETTINGS)
        memcpy((char *)settings + option->offset, &value, size);
    for (int d = 0; option->home == IN_DIVISION && d < settings->division_count; d++)
        if (chosen[d])
            memcpy((char *)&settings->divisions[d] + option->offset, &value, size);
    return YOKE_OK;
}

static yoke_status read_division(struct scanner *scanner, int64_t least, int count, int64_t *out)
{
    YOKE_TRY(scan_word(scanner, PUNCTUATION "-"));
    *out = count;
    return scan_is(scanner, ".") || scan_is(scanner, "all")
               ? YOKE_OK
               : scan_as_integer(scanner, "a part of the partition", least, count, out);
}

yoke_status option_read_divisions(struct scanner *scanner, int count, bool chosen[])
{
    memset(chosen, 0, (size_t)count);
    YOKE_TRY(scan_expect(scanner, '('));
    do {
        int64_t last = 0;
        YOKE_TRY(read_division(scanner, 1, count, &last));
        const int64_t first = scan_is(scanner, "all") ? 1 : last;
        if (scan_take(scanner, '-'))
            YOKE_TRY(read_division(scanner, first, count, &last));
        memset(chosen + first - 1, true, (size_t)(last - first + 1));
        scan_take(scanner, ',');
    } while (!scan_take(scanner, ')'));
    return YOKE_OK;
}
