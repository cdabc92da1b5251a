#include "apps/phylo/scanner.h"

#include "apps/common/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const size_t LARGEST_FILE = (size_t)16 << 30;

yoke_status scanner_open(struct scanner *scanner, struct pool *pool, const char *path,
                         const char *text)
{
    if (!text)
        YOKE_TRY(text_read_all(pool, path, LARGEST_FILE, &text));
    *scanner = (struct scanner){pool, path, text, .at = text};
    return YOKE_OK;
}

yoke_status scanner_blame(const struct scanner *scanner)
{
    int64_t line = 1;
    for (const char *at = scanner->text; at < scanner->at; at++)
        line += *at == '\n' && at[1];
    return YOKE_FAIL(YOKE_ERR_INPUT, "%s:%" PRId64 ": %s", scanner->path, line, yoke_error());
}

/* Comments nest. nullptr if this one is never closed. */
static const char *past_comment(const char *at)
{
    for (int64_t depth = 0; (at = strpbrk(at, "[]")); at++)
        if ((depth += *at == '[' ? 1 : -1) == 0)
            return at + 1;
    return nullptr;
}

char scan_peek(struct scanner *scanner, bool in_line)
{
    for (;;) {
        const char next = *scanner->at;
        const char *after = next == '[' ? past_comment(scanner->at) : nullptr;
        if (after)
            scanner->at = after;
        else if (isspace((unsigned char)next) && !(in_line && next == '\n'))
            scanner->at++;
        else
            return next;
    }
}

bool scan_take(struct scanner *scanner, char wanted)
{
    const bool found = scan_peek(scanner, false) == wanted;
    scanner->at += found;
    return found;
}

/* A doubled quote stands for itself. */
static yoke_status scan_quoted(struct scanner *scanner)
{
    const char quote = *scanner->at;
    size_t length = 0;
    for (const char *at = scanner->at + 1;; at++) {
        SCAN_REQUIRE(scanner, *at && *at != '\n', "a quote (%c) is not closed", quote);
        POOL_GROW(scanner->pool, scanner->word, length + 1);
        if (*at == quote && *++at != quote) {
            scanner->word[length] = '\0';
            scanner->at = at;
            return YOKE_OK;
        }
        scanner->word[length++] = *at;
    }
}

yoke_status scan_word(struct scanner *scanner, const char *punctuation)
{
    const char first = scan_peek(scanner, false);
    SCAN_REQUIRE(scanner, first != '[', "a comment ([) is not closed");
    scanner->quoted = first == '\'' || first == '"';
    if (scanner->quoted)
        return scan_quoted(scanner);
    const char *at = scanner->at;
    size_t length = 0;
    while (at[length] && !isspace((unsigned char)at[length]) && at[length] != '[' &&
           !strchr(punctuation, at[length]))
        length++;
    length += length == 0 && first;
    POOL_GROW(scanner->pool, scanner->word, length + 1);
    memcpy(scanner->word, at, length);
    scanner->word[length] = '\0';
    scanner->at += length;
    return YOKE_OK;
}

bool scan_is(const struct scanner *scanner, const char *word)
{
    return !scanner->quoted && strcasecmp(scanner->word, word) == 0;
}

yoke_status scan_expect(struct scanner *scanner, char wanted)
{
    if (scan_take(scanner, wanted))
        return YOKE_OK;
    YOKE_TRY(scan_word(scanner, PUNCTUATION));
    SCAN_REQUIRE(scanner, scanner->word[0], "the file ends where '%c' should come", wanted);
    return SCAN_FAIL(scanner, "'%.40s' stands where '%c' should", scanner->word, wanted);
}

yoke_status scan_as_number(const struct scanner *scanner, const char *what, double *out)
{
    char *end = nullptr;
    *out = strtod(scanner->word, &end);
    SCAN_REQUIRE(scanner, end != scanner->word && !*end && isfinite(*out),
                 "%s must be a number, not '%.40s'", what, scanner->word);
    return YOKE_OK;
}

yoke_status scan_as_integer(const struct scanner *scanner, const char *what, int64_t least,
                            int64_t most, int64_t *out)
{
    double value = 0;
    YOKE_TRY(scan_as_number(scanner, what, &value));
    SCAN_REQUIRE(scanner, value == floor(value) && value >= (double)least && value <= (double)most,
                 "%s must be a whole number from %" PRId64 " to %" PRId64 ", not %.40s", what,
                 least, most, scanner->word);
    *out = (int64_t)value;
    return YOKE_OK;
}

yoke_status scan_past_command(struct scanner *scanner)
{
    while (scan_peek(scanner, false) && !scan_take(scanner, ';'))
        YOKE_TRY(scan_word(scanner, PUNCTUATION));
    return YOKE_OK;
}
