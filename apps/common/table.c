#include "apps/common/table.h"

#include "apps/common/figures.h"

#include <csv.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_BYTES = 1 << 20, /* the header must lie in the first block */
    PARSER_OPTIONS = CSV_REPALL_NL | CSV_APPEND_NULL,
    MOST_FIELD_BYTES = 1 << 16,
    MOST_COLUMNS = 1 << 20
};

/* Where a line has the names. */
struct header {
    int64_t line;
    int found;
    int width;                     /* its fields, up to the last that is not empty */
    int columns[TABLE_MOST_NAMES]; /* each name's field, counted from 1; or 0 */
    const char *repeated;
    char separator;
};

struct reader {
    const struct table_spec *spec;
    struct header header; /* the best so far */
    char separator;
    bool searching;
    yoke_status status;
    char decimal_mark; /* the one seen so far */

    int64_t line, row_line;
    bool after_return;
    int fields;           /* of the row in hand */
    struct header row;    /* its names, if any */
    bool hashed;          /* it starts with '#' */
    bool remark;          /* ... which stands alone before a space */
    const char *bad_name; /* of its first value that is no number */
    char bad_text[48];
    const char *bad_cause;
    double values[TABLE_MOST_NAMES];
};

/* ---- Fields ---- */

/* A name may come after a comment mark, and before a unit in brackets. */
static void match_name(struct reader *reader, const char *text)
{
    text += strspn(text, "# \t");
    size_t length = strcspn(text, "([");
    while (length > 0 && text[length - 1] == ' ')
        length--;
    for (int n = 0; n < reader->spec->count; n++) {
        const char *name = reader->spec->names[n];
        if (strlen(name) != length || strncasecmp(name, text, length) != 0)
            continue;
        if (reader->row.columns[n])
            reader->row.repeated = name;
        else
            reader->row.found++;
        reader->row.columns[n] = reader->fields;
    }
}

/* Whether the digits around `mark` read just as well as thousands, as in 1,234. */
static bool like_thousands(const char *text, const char *mark)
{
    text += *text == '-' || *text == '+';
    return *text != '0' && mark > text && mark - text <= 3 && strlen(mark + 1) == 3 &&
           strspn(mark + 1, "0123456789") == 3;
}

/* Returns nullptr, or what is wrong with the text. */
static const char *parse_number(struct reader *reader, char *text, double *out)
{
    char *mark = strpbrk(text, ".,");
    if (mark && strpbrk(mark + 1, ".,"))
        return "is not a number; write it without thousands separators";
    if (mark && reader->decimal_mark && *mark != reader->decimal_mark)
        return "has another decimal mark than the numbers before it";
    if (mark && *mark == ',' && !reader->decimal_mark && reader->separator != ';' &&
        like_thousands(text, mark))
        return "is ambiguous; write it with a decimal point or without the comma";

    const char written = (char)(mark ? *mark : 0);
    if (mark)
        *mark = '.';
    char *end = nullptr;
    *out = strtod(text, &end);
    if (mark)
        *mark = written;
    if (end == text || end[strspn(end, " \t")])
        return "is not a number";
    if (mark)
        reader->decimal_mark = written;
    return isfinite(*out) ? nullptr : "is not finite";
}

static void read_value(struct reader *reader, char *text, size_t length)
{
    for (int n = 0; n < reader->spec->count; n++) {
        if (reader->header.columns[n] != reader->fields || reader->bad_name)
            continue;
        reader->bad_cause = strlen(text) < length ? "is not a number"
                                                  : parse_number(reader, text, &reader->values[n]);
        if (reader->bad_cause) {
            reader->bad_name = reader->spec->names[n];
            snprintf(reader->bad_text, sizeof reader->bad_text, "%s", text);
        } else {
            reader->row.columns[n] = reader->fields;
        }
    }
}

static void on_field(void *data, size_t length, void *context)
{
    struct reader *reader = context;
    char *text = data;
    reader->after_return = false;
    for (const char *at = text; (at = memchr(at, '\n', length - (size_t)(at - text))); at++)
        reader->line++;
    /* Aligned columns have runs of spaces, and NumPy writes "# " before the names. */
    const bool aligned = reader->separator == ' ';
    if (reader->status != YOKE_OK || (aligned && length == 0))
        return;
    if (reader->fields == 0 && text[0] == '#') {
        reader->hashed = true;
        if (aligned && length == 1) {
            reader->remark = true;
            return;
        }
    }
    reader->fields += reader->fields < MOST_COLUMNS;
    if (length > 0)
        reader->row.width = reader->fields;

    if (reader->searching)
        match_name(reader, text);
    else if (reader->row_line > reader->header.line && length > 0)
        read_value(reader, text, length);
}

/* ---- Rows ---- */

/* A full row that starts with '#' may be data, such as a spreadsheet's #DIV/0!. */
static bool is_comment(const struct reader *reader)
{
    return reader->remark || (reader->hashed && reader->row.width < reader->header.width);
}

static yoke_status finish_data_row(struct reader *reader)
{
    YOKE_REQUIRE(reader->row.width <= reader->header.width, YOKE_ERR_INPUT,
                 "the row has %d values but the header has %d names", reader->row.width,
                 reader->header.width);
    YOKE_REQUIRE(!reader->bad_name, YOKE_ERR_INPUT, "'%s' in column %s %s", reader->bad_text,
                 reader->bad_name, reader->bad_cause);
    for (int n = 0; n < reader->spec->count; n++)
        YOKE_REQUIRE(reader->row.columns[n], YOKE_ERR_INPUT, "column %s has no value",
                     reader->spec->names[n]);
    YOKE_REQUIRE(!reader->hashed, YOKE_ERR_INPUT,
                 "the row may be data or a comment; delete it or its '#'");
    /* With spaces between them, a value left out shifts all those after it. */
    YOKE_REQUIRE(reader->separator != ' ' || reader->row.width == reader->header.width,
                 YOKE_ERR_INPUT, "the row has %d values but the header has %d names",
                 reader->row.width, reader->header.width);
    return reader->spec->take_row(reader->spec->context, reader->values);
}

static void on_row(int terminator, void *context)
{
    struct reader *reader = context;
    if (reader->status != YOKE_OK)
        return;
    if (reader->searching && reader->row.found > reader->header.found) {
        reader->header = reader->row;
        reader->header.line = reader->row_line;
        reader->header.separator = reader->separator;
    } else if (!reader->searching && reader->row_line > reader->header.line &&
               reader->row.width > 0 && !is_comment(reader)) {
        reader->status = finish_data_row(reader);
        if (reader->status != YOKE_OK)
            return;
    }
    reader->line += terminator == '\r' || !reader->after_return;
    reader->after_return = terminator == '\r';
    reader->row_line = reader->line;
    reader->fields = 0;
    reader->row = (struct header){};
    reader->hashed = reader->remark = false;
    reader->bad_name = nullptr;
}

/* ---- The file ---- */

static void *grow_field(void *field, size_t size)
{
    return size > MOST_FIELD_BYTES ? nullptr : realloc(field, size);
}

static void begin_pass(struct reader *reader, struct csv_parser *parser, char separator,
                       bool searching)
{
    *reader = (struct reader){.spec = reader->spec,
                              .header = reader->header,
                              .separator = separator,
                              .searching = searching,
                              .line = 1,
                              .row_line = 1};
    csv_init(parser, PARSER_OPTIONS);
    csv_set_delim(parser, (unsigned char)separator);
    csv_set_realloc_func(parser, grow_field);
}

/* Columns that are aligned with spaces may have tabs among them. */
static bool parse_block(struct reader *reader, struct csv_parser *parser, char *text, size_t size)
{
    for (size_t i = 0; reader->separator == ' ' && i < size; i++)
        if (text[i] == '\t')
            text[i] = ' ';
    return csv_parse(parser, text, size, on_field, on_row, reader) == size;
}

static yoke_status find_header(struct reader *reader, const char *path, char *text, size_t size)
{
    const struct table_spec *spec = reader->spec;
    for (const char *separator = ",;\t| "; *separator && reader->header.found < spec->count;
         separator++) {
        struct csv_parser parser;
        begin_pass(reader, &parser, *separator, true);
        if (parse_block(reader, &parser, text, size))
            csv_fini(&parser, on_field, on_row, reader);
        csv_free(&parser);
    }

    const struct header *header = &reader->header;
    struct listing absent = {};
    for (int n = 0; n < spec->count; n++)
        if (!header->columns[n])
            listing_add(&absent, ", ", spec->names[n]);
    const char *missing = absent.text;
    YOKE_REQUIRE(size > 0, YOKE_ERR_INPUT, "%s: the file is empty", path);
    YOKE_REQUIRE(!missing[0] || !memchr(text, 0, size), YOKE_ERR_INPUT,
                 "%s: the file is binary or UTF-16; save it as CSV in UTF-8", path);
    YOKE_REQUIRE(header->found > 0, YOKE_ERR_INPUT, "%s:1: no header line names the columns %s",
                 path, missing);
    YOKE_REQUIRE(!missing[0], YOKE_ERR_INPUT, "%s:%" PRId64 ": the header has no column %s", path,
                 header->line, missing);
    YOKE_REQUIRE(!header->repeated, YOKE_ERR_INPUT, "%s:%" PRId64 ": two columns are named %s",
                 path, header->line, header->repeated);
    return YOKE_OK;
}

static yoke_status read_file(struct reader *reader, const char *path, FILE *file, char *block)
{
    size_t size = fread(block, 1, BLOCK_BYTES, file);
    YOKE_REQUIRE(!ferror(file), YOKE_ERR_INPUT, "cannot read %s: %s", path, strerror(errno));
    if (size >= 3 && memcmp(block, "\xEF\xBB\xBF", 3) == 0)
        memmove(block, block + 3, size -= 3);
    YOKE_TRY(find_header(reader, path, block, size));

    struct csv_parser parser;
    begin_pass(reader, &parser, reader->header.separator, false);
    bool closed = true;
    for (; size > 0 && closed && reader->status == YOKE_OK;
         size = fread(block, 1, BLOCK_BYTES, file))
        closed = parse_block(reader, &parser, block, size);
    const int error = ferror(file) ? errno : 0;
    /* An open quotation would otherwise take in the rest of the file without a word. */
    csv_set_opts(&parser, PARSER_OPTIONS | CSV_STRICT | CSV_STRICT_FINI);
    closed = closed && csv_fini(&parser, on_field, on_row, reader) == 0;
    csv_free(&parser);

    YOKE_REQUIRE(!error, YOKE_ERR_INPUT, "cannot read %s: %s", path, strerror(error));
    YOKE_REQUIRE(reader->status == YOKE_OK, reader->status, "%s:%" PRId64 ": %s", path,
                 reader->row_line, yoke_error());
    YOKE_REQUIRE(closed, YOKE_ERR_INPUT,
                 "%s:%" PRId64 ": a quotation is not closed, or a field is over %d bytes", path,
                 reader->row_line, MOST_FIELD_BYTES);
    return YOKE_OK;
}

yoke_status table_read(const char *path, const struct table_spec *spec, bool *other_columns)
{
    FILE *file = fopen(path, "re");
    YOKE_REQUIRE(file, YOKE_ERR_INPUT, "cannot read %s: %s", path, strerror(errno));
    char *block = malloc(BLOCK_BYTES);
    struct reader reader = {.spec = spec};
    const yoke_status status =
        block ? read_file(&reader, path, file, block) : YOKE_FAIL(YOKE_ERR_RUN, "out of memory");
    *other_columns = reader.header.width > spec->count;
    free(block);
    fclose(file);
    return status;
}
