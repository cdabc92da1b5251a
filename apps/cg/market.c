/* A block of the file is cut into chunks of whole lines, which threads parse at once. */
#include "apps/cg/market.h"

#include "apps/common/threads.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 1 << 20, CHUNKS = 64, MOST_TITLE_LINES = 100, LONGEST_WORD = 63 };

struct chunk {
    char *first, *end;
    struct cg_entry *entries;
    int64_t count, lines; /* parsed */
    int64_t most;         /* entries, past which the file has too many */
    struct pool pool;
};

struct reader {
    struct market *market;
    struct chunk chunks[CHUNKS];
    int64_t count;       /* of entries so far */
    int32_t row, column; /* of an array's next entry */
};

yoke_status market_blame(const struct market *market)
{
    return YOKE_FAIL(YOKE_ERR_INPUT, "%s:%" PRId64 ": %s", market->text.path, market->line,
                     yoke_error());
}

/* ---- Words ---- */

static bool is_gap(char c)
{
    return c == ' ' || c == '\t' || c == ',' || c == ';';
}

static char *past_gaps(char *at)
{
    while (is_gap(*at))
        at++;
    return at;
}

static bool ends_line(char c)
{
    return c == '\n' || c == '%' || c == '#';
}

static bool ends_word(char c)
{
    return is_gap(c) || ends_line(c);
}

static int word_length(const char *at)
{
    int length = 0;
    while (length < LONGEST_WORD && !ends_word(at[length]))
        length++;
    return length;
}

static yoke_status refuse_word(const char *at, const char *what)
{
    return ends_line(*at)
               ? YOKE_FAIL(YOKE_ERR_INPUT, "the line ends before its %s", what)
               : YOKE_FAIL(YOKE_ERR_INPUT, "'%.*s' is not a valid %s", word_length(at), at, what);
}

/* strtod() would look past the end of the line for a number that is missing. */
static yoke_status parse_real(char **at, const char *what, double *out)
{
    char *end = *at;
    if (!ends_line(**at) && **at > ' ')
        *out = strtod(*at, &end);
    if (end > *at && (*end == 'D' || *end == 'd')) { /* Fortran's exponent */
        *end = 'e';
        *out = strtod(*at, &end);
    }
    if (end == *at || !ends_word(*end) || !isfinite(*out))
        return refuse_word(*at, what);
    *at = past_gaps(end);
    return YOKE_OK;
}

/* Some programs write every number as a real. */
static yoke_status parse_whole(char **at, const char *what, int64_t *out)
{
    char *end = *at;
    for (*out = 0; *end >= '0' && *end <= '9' && end - *at < 18; end++)
        *out = 10 * *out + (*end - '0');
    if (end > *at && ends_word(*end)) {
        *at = past_gaps(end);
        return YOKE_OK;
    }
    const char *word = *at;
    double value = 0;
    YOKE_TRY(parse_real(at, what, &value));
    if (value < 0 || value >= 1e18 || value != floor(value))
        return refuse_word(word, what);
    *out = (int64_t)value;
    return YOKE_OK;
}

/* Moves past the word at hand if it is this one. */
static bool take_word(char **at, const char *word)
{
    const size_t length = strlen(word);
    if (strncasecmp(*at, word, length) != 0 || !ends_word((*at)[length]))
        return false;
    *at = past_gaps(*at + length);
    return true;
}

/* ---- The header ---- */

/* nullptr at the end of the file. */
static yoke_status next_line(struct market *market, char **out)
{
    size_t length = 1;
    if (market->at == market->end) {
        YOKE_TRY(text_next(&market->text, &market->at, &length));
        market->end = market->at + length;
    }
    *out = length ? past_gaps(market->at) : nullptr;
    if (length) {
        market->at = (char *)rawmemchr(market->at, '\n') + 1;
        market->line++;
    }
    return YOKE_OK;
}

static yoke_status read_banner(struct market *market)
{
    char *at = nullptr;
    do {
        YOKE_TRY(next_line(market, &at));
        YOKE_REQUIRE(at && market->line <= MOST_TITLE_LINES, YOKE_ERR_INPUT,
                     "%s:1: this is not a Matrix Market file: it has no %%%%MatrixMarket line",
                     market->text.path);
        at = *at == '%' ? past_gaps(at + strspn(at, "%")) : nullptr;
    } while (!at || !take_word(&at, "MatrixMarket"));

    MARKET_REQUIRE(market, take_word(&at, "matrix"), "the object is '%.*s', and must be matrix",
                   word_length(at), at);
    market->dense = take_word(&at, "array");
    MARKET_REQUIRE(market, market->dense || take_word(&at, "coordinate"),
                   "the format is '%.*s', and must be coordinate or array", word_length(at), at);
    market->pattern = !market->dense && take_word(&at, "pattern");
    MARKET_REQUIRE(market,
                   market->pattern || take_word(&at, "real") || take_word(&at, "double") ||
                       take_word(&at, "integer"),
                   "the field is '%.*s', and must be real, integer or, for coordinates, pattern",
                   word_length(at), at);
    market->symmetric = take_word(&at, "symmetric") || take_word(&at, "hermitian");
    MARKET_REQUIRE(market, market->symmetric || take_word(&at, "general"),
                   "the symmetry is '%.*s', and must be symmetric or general", word_length(at), at);
    return YOKE_OK;
}

static yoke_status parse_sizes(struct market *market, char *at)
{
    YOKE_TRY(parse_whole(&at, "number of rows", &market->rows));
    YOKE_TRY(parse_whole(&at, "number of columns", &market->columns));
    if (!market->dense)
        YOKE_TRY(parse_whole(&at, "number of entries", &market->count));
    YOKE_REQUIRE(ends_line(*at), YOKE_ERR_INPUT, "'%.*s' follows the sizes", word_length(at), at);
    YOKE_REQUIRE(market->rows > 0 && market->columns > 0, YOKE_ERR_INPUT, "the matrix is empty");
    YOKE_REQUIRE(market->rows <= MOST_ROWS && market->columns <= MOST_ROWS, YOKE_ERR_INPUT,
                 "the matrix is too large: it is %" PRId64 " x %" PRId64
                 ", and the limit is 2^30 of each",
                 market->rows, market->columns);
    YOKE_REQUIRE(!market->symmetric || market->rows == market->columns, YOKE_ERR_INPUT,
                 "the matrix is marked symmetric, but is not square");
    if (market->dense)
        market->count = market->symmetric ? market->rows * (market->rows + 1) / 2
                                          : market->rows * market->columns;
    return YOKE_OK;
}

yoke_status market_open(struct market *market, const char *path)
{
    *market = (struct market){};
    YOKE_TRY(text_open(&market->text, path, LONGEST_LINE));
    YOKE_TRY(read_banner(market));
    char *at = nullptr;
    do {
        YOKE_TRY(next_line(market, &at));
        MARKET_REQUIRE(market, at, "the file ends before its sizes");
    } while (ends_line(*at));
    return parse_sizes(market, at) == YOKE_OK ? YOKE_OK : market_blame(market);
}

void market_close(struct market *market)
{
    text_close(&market->text);
}

/* ---- The entries ---- */

static yoke_status parse_entry(const struct market *market, char **at, struct cg_entry *out)
{
    int64_t row = 1;
    int64_t column = 1;
    if (!market->dense) {
        YOKE_TRY(parse_whole(at, "row", &row));
        YOKE_TRY(parse_whole(at, "column", &column));
    }
    YOKE_REQUIRE(row >= 1 && row <= market->rows && column >= 1 && column <= market->columns,
                 YOKE_ERR_INPUT,
                 "entry (%" PRId64 ", %" PRId64 ") is outside the %" PRId64 " x %" PRId64
                 " matrix; both count from 1",
                 row, column, market->rows, market->columns);
    *out = (struct cg_entry){(int32_t)row - 1, (int32_t)column - 1, 1};
    if (!market->pattern)
        YOKE_TRY(parse_real(at, "value", &out->value));
    YOKE_REQUIRE(ends_line(**at), YOKE_ERR_INPUT,
                 "'%.*s' follows the entry; a line has one, and a decimal mark is a point",
                 word_length(*at), *at);
    return YOKE_OK;
}

static yoke_status parse_chunk(void *context, int64_t index, int thread)
{
    struct reader *reader = context;
    struct chunk *chunk = &reader->chunks[index];
    (void)thread;
    int64_t room = 0;
    chunk->count = chunk->lines = 0;
    for (char *at = chunk->first; at < chunk->end; at++) {
        at = past_gaps(at);
        chunk->lines++;
        if (!ends_line(*at)) {
            YOKE_REQUIRE(chunk->count < chunk->most, YOKE_ERR_INPUT,
                         "there are more entries than the %" PRId64 " that the sizes give",
                         reader->market->count);
            if (chunk->count == room)
                POOL_GROW(&chunk->pool, chunk->entries, room = 2 * room + 1024);
            YOKE_TRY(parse_entry(reader->market, &at, &chunk->entries[chunk->count++]));
        }
        at = *at == '\n' ? at : rawmemchr(at, '\n');
    }
    return YOKE_OK;
}

/* An array goes down each column, from the diagonal if it is symmetric. */
static void number_entries(struct reader *reader, const struct chunk *chunk)
{
    for (struct cg_entry *entry = chunk->entries; entry < chunk->entries + chunk->count; entry++) {
        entry->row = reader->row;
        entry->column = reader->column;
        if (++reader->row == reader->market->rows)
            reader->row = ++reader->column * reader->market->symmetric;
    }
}

static yoke_status read_block(struct reader *reader, market_function *take, void *context)
{
    struct market *market = reader->market;
    const ptrdiff_t each = (market->end - market->at) / CHUNKS;
    for (struct chunk *chunk = reader->chunks; chunk < reader->chunks + CHUNKS; chunk++) {
        chunk->first = market->at;
        market->at = market->end - market->at > each
                         ? (char *)rawmemchr(market->at + each, '\n') + 1
                         : market->end;
        chunk->end = market->at;
        chunk->most = INT64_MAX;
    }
    const bool failed = threads_run(CHUNKS, parse_chunk, reader) != YOKE_OK;
    for (int c = 0; c < CHUNKS; c++) {
        struct chunk *chunk = &reader->chunks[c];
        /* A fault's line is known only once the chunks before it have been counted. */
        chunk->most = market->count - reader->count;
        const yoke_status status =
            failed || chunk->count > chunk->most ? parse_chunk(reader, c, 0) : YOKE_OK;
        market->line += chunk->lines;
        if (status != YOKE_OK)
            return market_blame(market);
        reader->count += chunk->count;
        if (market->dense && chunk->count > 0)
            number_entries(reader, chunk);
        if (chunk->count > 0)
            YOKE_TRY(take(context, chunk->entries, chunk->count));
    }
    return YOKE_OK;
}

static yoke_status read_blocks(struct reader *reader, market_function *take, void *context)
{
    struct market *market = reader->market;
    size_t length = 0;
    do {
        YOKE_TRY(read_block(reader, take, context));
        YOKE_TRY(text_next(&market->text, &market->at, &length));
        market->end = market->at + length;
    } while (length > 0);
    MARKET_REQUIRE(market, reader->count == market->count,
                   "the file ends after %" PRId64 " of its %" PRId64 " entries", reader->count,
                   market->count);
    return YOKE_OK;
}

yoke_status market_read(struct market *market, market_function *take, void *context)
{
    struct reader reader = {.market = market};
    const yoke_status status = read_blocks(&reader, take, context);
    for (int c = 0; c < CHUNKS; c++)
        pool_free(&reader.chunks[c].pool);
    return status;
}
