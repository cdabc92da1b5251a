/* The kinds of value that options take. */
#include "apps/common/figures.h"
#include "apps/common/options.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const PRECISIONS[] = {"double", "mixed", "single", nullptr};

error_t option_integer(const char *name, const char *text, int64_t least, int64_t most,
                       int64_t *out)
{
    char *end = nullptr;
    const long double value = strtold(text, &end);
    if (end == text || *end || value != floorl(value) || value < (long double)least ||
        value > (long double)most)
        return OPTION_ERROR("%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                            name, least, most, text);
    *out = (int64_t)value;
    return 0;
}

error_t option_number(const char *name, const char *text, double least, double *out)
{
    char *end = nullptr;
    *out = strtod(text, &end);
    if (end == text || *end || !isfinite(*out))
        return OPTION_ERROR("%s takes a finite number, not '%s'", name, text);
    return *out < least ? OPTION_ERROR("%s must be at least %g, not %s", name, least, text) : 0;
}

error_t option_range(const char *name, const char *text, double least, double most, double *out)
{
    if (option_number(name, text, least, out))
        return EINVAL;
    return *out > most ? OPTION_ERROR("%s must be at most %g, not %s", name, most, text) : 0;
}

const char *precision_name(enum precision precision)
{
    return PRECISIONS[precision];
}

error_t option_choice(const char *name, const char *text, const char *const words[], int *out)
{
    for (int w = 0; words[w]; w++)
        if (strcmp(text, words[w]) == 0) {
            *out = w;
            return 0;
        }
    return OPTION_ERROR("%s is %s, not '%s'", name, listing_of_choices(words).text, text);
}

error_t option_output(const char *text, const struct output_kind kinds[])
{
    const char *ending = strrchr(text, '.') ?: "";
    const char *endings[MOST_CLAIMS + 1] = {};
    int count = 0;
    for (const struct output_kind *kind = kinds; kind->ending; kind++) {
        if (!kind->path)
            continue;
        endings[count++] = kind->ending;
        if (kind->ending[0] && strcasecmp(ending, kind->ending) != 0)
            continue;
        if (*kind->path)
            return OPTION_ERROR("--output takes one %s file, not both %s and %s",
                                kind->ending[0] ? kind->ending : "such", *kind->path, text);
        *kind->path = text;
        return 0;
    }
    return OPTION_ERROR("--output takes a name that ends in %s, not '%s'",
                        listing_of_choices(endings).text, text);
}

error_t option_file(const char *text, const char **out)
{
    if (*out)
        return ARGP_ERR_UNKNOWN;
    *out = text;
    return 0;
}

error_t option_precision(const char *text, enum precision *out)
{
    int choice = 0;
    const error_t error = option_choice("--precision", text, PRECISIONS, &choice);
    *out = (enum precision)choice;
    return error;
}
