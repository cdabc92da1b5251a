/* Reading LAMMPS data files of style atomic. */
#include "apps/common/text.h"
#include "apps/lj/atoms.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 1 << 20, MOST_NUMBERS = 12, MOST_IMAGE = 1 << 19 };
static const char SPACE[] = " \t\v\f";

enum section { HEADER, MASSES, PAIR_COEFFS, PAIR_IJ_COEFFS, ATOMS, VELOCITIES, SECTIONS };
static const char *const SECTION_NAMES[] = {"",      "Masses",    "Pair Coeffs", "PairIJ Coeffs",
                                            "Atoms", "Velocities"};

/* Its numbers come first. The words after them have single spaces between. */
struct line {
    int count;
    double numbers[MOST_NUMBERS];
    char words[80];
    const char *comment;
};

struct entry {
    struct label label;
    struct atom atom;
    int64_t line;
    bool has_velocity;
};

struct reader {
    struct sample *sample;
    struct pool pool;
    int64_t line;
    bool begun, has_side[3];
    enum section section;
    bool seen[SECTIONS];
    int64_t rows[SECTIONS];
    int columns; /* of the first atom */
    struct entry *entries;
};

#define REQUIRE(condition, ...) YOKE_REQUIRE(condition, YOKE_ERR_INPUT, __VA_ARGS__)

static void split_line(char *text, struct line *line)
{
    char *mark = strchr(text, '#');
    *line = (struct line){.comment = mark ? mark + 1 : ""};
    if (mark)
        *mark = '\0';
    size_t used = 0;
    char *rest = nullptr;
    for (char *word = strtok_r(text, SPACE, &rest); word; word = strtok_r(nullptr, SPACE, &rest)) {
        char *end = word;
        const double number = used == 0 ? strtod(word, &end) : 0;
        if (*end == '\0' && isfinite(number) && line->count < MOST_NUMBERS)
            line->numbers[line->count++] = number;
        else if (used < sizeof line->words)
            used += (size_t)snprintf(line->words + used, sizeof line->words - used, "%s%s",
                                     used ? " " : "", word);
    }
}

static bool says(const struct line *line, int count, const char *words)
{
    return line->count == count && strcasecmp(line->words, words) == 0;
}

static yoke_status check_whole(const char *what, double value, double least, double most)
{
    REQUIRE(value == floor(value) && value >= least && value <= most,
            "%s is a whole number from %.0f to %.0f, not %.17g", what, least, most, value);
    return YOKE_OK;
}

/* ---- The header ---- */

/* LAMMPS writes its units in the title. */
static yoke_status take_title(const char *text)
{
    static const char MARK[] = "units = ";
    const char *units = strcasestr(text, MARK);
    units = units ? units + strlen(MARK) : "lj";
    const int length = (int)strcspn(units, " \t,;");
    REQUIRE(strncasecmp(units, "lj", 2) == 0,
            "its units are '%.*s', and only 'lj' units can be read", length < 20 ? length : 20,
            units);
    return YOKE_OK;
}

static yoke_status take_header(struct reader *reader, const struct line *line, bool *known)
{
    static const char *const SIDES[] = {"xlo xhi", "ylo yhi", "zlo zhi"};
    struct sample *sample = reader->sample;
    const double *numbers = line->numbers;
    *known = true;
    for (int k = 0; k < 3; k++)
        if (says(line, 2, SIDES[k])) {
            REQUIRE(numbers[1] > numbers[0] && numbers[1] - numbers[0] < 1e30,
                    "the box's side must be positive, and under 1e30");
            sample->low[k] = numbers[0];
            sample->high[k] = numbers[1];
            reader->has_side[k] = true;
            return YOKE_OK;
        }
    if (says(line, 1, "atoms")) {
        YOKE_TRY(check_whole("the number of atoms", numbers[0], 1, MOST_ATOMS));
        sample->count = (int64_t)numbers[0];
    } else if (says(line, 1, "atom types")) {
        YOKE_TRY(check_whole("the number of types", numbers[0], 1, MOST_TYPES));
        sample->types = (int32_t)numbers[0];
    } else if (says(line, 3, "xy xz yz")) {
        REQUIRE(numbers[0] == 0 && numbers[1] == 0 && numbers[2] == 0,
                "the box is tilted, and only orthogonal ones can be read");
    } else {
        *known = line->count == 1 && numbers[0] == 0; /* such as "0 bonds" */
    }
    return YOKE_OK;
}

/* ---- The sections ---- */

static yoke_status agree(const char *what, double value, double *kept, bool first)
{
    REQUIRE(first || value == *kept, "the types differ in %s, and mixtures are not supported",
            what);
    *kept = value;
    return YOKE_OK;
}

static yoke_status take_type(struct reader *reader, const struct line *line)
{
    struct sample *sample = reader->sample;
    const int types = reader->section == PAIR_IJ_COEFFS ? 2 : 1;
    const int given = line->count - types;
    const double *values = line->numbers + types;
    const bool masses = reader->section == MASSES;
    REQUIRE(masses ? given == 1 : given == 2 || given == 3, "expected %s",
            masses ? "a type and its mass" : "the type, epsilon, sigma and perhaps a cutoff");
    for (int t = 0; t < types; t++)
        YOKE_TRY(check_whole("a type", line->numbers[t], 1, sample->types));
    for (int v = 0; v < given; v++)
        REQUIRE(values[v] >= 1e-6 && values[v] <= 1e6,
                "%g is not from 1e-6 to 1e6; use reduced units", values[v]);
    if (masses)
        return agree("mass", values[0], &sample->mass, reader->rows[MASSES] == 0);
    const bool first = reader->rows[PAIR_COEFFS] + reader->rows[PAIR_IJ_COEFFS] == 0;
    YOKE_TRY(agree("epsilon", values[0], &sample->epsilon, first));
    YOKE_TRY(agree("sigma", values[1], &sample->sigma, first));
    return agree("cutoff", given == 3 ? values[2] : 0, &sample->cutoff, first);
}

static yoke_status take_atom(struct reader *reader, const struct line *line)
{
    const struct sample *sample = reader->sample;
    const double *numbers = line->numbers;
    const int64_t row = reader->rows[ATOMS];
    REQUIRE(line->count == 5 || line->count == 8,
            "an atom of style atomic has an id, a type, x, y, z and perhaps three image flags, "
            "but this has %d values",
            line->count);
    reader->columns = reader->columns ?: line->count;
    REQUIRE(line->count == reader->columns, "this atom has %d values, and the first has %d",
            line->count, reader->columns);
    YOKE_TRY(check_whole("an id", numbers[0], 1, 0x1p53 - 1));
    YOKE_TRY(check_whole("a type", numbers[1], 1, sample->types));
    POOL_GROW(&reader->pool, reader->entries, row + 1);
    struct entry *entry = &reader->entries[row];
    *entry = (struct entry){{(int64_t)numbers[0], (int32_t)numbers[1]}, .line = reader->line};
    for (int k = 0; k < 3; k++) {
        YOKE_TRY(check_whole("an image flag", numbers[5 + k], -MOST_IMAGE, MOST_IMAGE));
        entry->atom.position[k] = numbers[2 + k] + numbers[5 + k] * box_side(sample, k);
        REQUIRE(fabs(entry->atom.position[k] - sample->low[k]) < MOST_IMAGE * box_side(sample, k),
                "the atom is over %d boxes away", MOST_IMAGE);
    }
    return YOKE_OK;
}

static int by_id(const void *left, const void *right)
{
    const int64_t a = ((const struct label *)left)->id;
    const int64_t b = ((const struct label *)right)->id;
    return (a > b) - (a < b);
}

static yoke_status take_velocity(struct reader *reader, const struct line *line)
{
    REQUIRE(line->count == 4, "a velocity has an id and three components, but this has %d values",
            line->count);
    YOKE_TRY(check_whole("an id", line->numbers[0], 1, 0x1p53 - 1));
    const struct label label = {(int64_t)line->numbers[0], 0};
    const int64_t count = reader->sample->count;
    struct entry *entry =
        label.id <= count && reader->entries[label.id - 1].label.id == label.id
            ? &reader->entries[label.id - 1]
            : bsearch(&label, reader->entries, (size_t)count, sizeof *entry, by_id);
    REQUIRE(entry, "there is no atom %" PRId64, label.id);
    REQUIRE(!entry->has_velocity, "atom %" PRId64 " has a velocity already", label.id);
    entry->has_velocity = true;
    memcpy(entry->atom.velocity, line->numbers + 1, sizeof entry->atom.velocity);
    return YOKE_OK;
}

static int64_t rows_due(const struct reader *reader)
{
    const int64_t types = reader->sample->types;
    if (reader->section >= ATOMS)
        return reader->sample->count;
    return reader->section == PAIR_IJ_COEFFS ? types * (types + 1) / 2 : types;
}

static yoke_status take_row(struct reader *reader, const struct line *line)
{
    const enum section section = reader->section;
    REQUIRE(
        !line->words[0], "'%.*s' is not a number%s", (int)strcspn(line->words, " "), line->words,
        strpbrk(line->words, ",;") ? "; use spaces between values, and a point for decimals" : "");
    REQUIRE(reader->rows[section] < rows_due(reader),
            "%s has more than the %" PRId64 " rows that the header calls for",
            SECTION_NAMES[section], rows_due(reader));
    YOKE_TRY(section == ATOMS        ? take_atom(reader, line)
             : section == VELOCITIES ? take_velocity(reader, line)
                                     : take_type(reader, line));
    reader->rows[section]++;
    return YOKE_OK;
}

static yoke_status sort_atoms(struct reader *reader)
{
    const int64_t count = reader->sample->count;
    const struct entry *entries = reader->entries;
    qsort(reader->entries, (size_t)count, sizeof *entries, by_id);
    for (int64_t i = 1; i < count; i++)
        if (entries[i].label.id == entries[i - 1].label.id) {
            const bool later = entries[i].line > entries[i - 1].line;
            reader->line = entries[i - !later].line;
            return YOKE_FAIL(YOKE_ERR_INPUT, "atom %" PRId64 " is on line %" PRId64 " too",
                             entries[i].label.id, entries[i - later].line);
        }
    return YOKE_OK;
}

static yoke_status end_section(struct reader *reader)
{
    const enum section section = reader->section;
    if (section == HEADER) {
        REQUIRE(reader->sample->count > 0,
                "the header has no line such as '500 atoms'; is this a LAMMPS data file?");
        for (int k = 0; k < 3; k++)
            REQUIRE(reader->has_side[k], "the header has no line that ends in '%clo %chi'", 'x' + k,
                    'x' + k);
        return YOKE_OK;
    }
    REQUIRE(reader->rows[section] == rows_due(reader),
            "%s ends after %" PRId64 " of its %" PRId64 " rows", SECTION_NAMES[section],
            reader->rows[section], rows_due(reader));
    return section == ATOMS ? sort_atoms(reader) : YOKE_OK;
}

static yoke_status begin_section(struct reader *reader, enum section section,
                                 const struct line *line)
{
    static const char *const STYLES[SECTIONS] = {
        [PAIR_COEFFS] = "lj/cut", [PAIR_IJ_COEFFS] = "lj/cut", [ATOMS] = "atomic"};
    YOKE_TRY(end_section(reader));
    REQUIRE(!reader->seen[section], "there is a second %s section", SECTION_NAMES[section]);
    REQUIRE(section != VELOCITIES || reader->seen[ATOMS], "Velocities must come after Atoms");
    /* A comment of one word names the style, perhaps with an accelerator's suffix. */
    char style[32] = "";
    char more = 0;
    const char *wanted = STYLES[section];
    if (wanted && sscanf(line->comment, "%31s %c", style, &more) == 1)
        REQUIRE(strncasecmp(style, wanted, strlen(wanted)) == 0 && !strcasestr(style, "coul"),
                "the style is '%s', and only '%s' can be read", style, wanted);
    reader->seen[reader->section = section] = true;
    return YOKE_OK;
}

static yoke_status take_line(struct reader *reader, char *text)
{
    if (!reader->begun)
        YOKE_TRY(take_title(text));
    struct line line;
    split_line(text, &line);
    if (line.count == 0 && !line.words[0])
        return YOKE_OK;
    for (enum section section = MASSES; reader->begun && section < SECTIONS; section++)
        if (says(&line, 0, SECTION_NAMES[section]))
            return begin_section(reader, section, &line);
    if (reader->section != HEADER &&
        (line.count > 0 || reader->rows[reader->section] < rows_due(reader)))
        return take_row(reader, &line);
    bool known = false;
    if (reader->section == HEADER)
        YOKE_TRY(take_header(reader, &line, &known));
    REQUIRE(
        known || !reader->begun, "'%s' is not part of a data file of style atomic%s", line.words,
        strpbrk(line.words, ",;") ? "; use spaces between values, and a point for decimals" : "");
    reader->begun |= known;
    return YOKE_OK;
}

static yoke_status read_lines(struct reader *reader, struct text *text)
{
    yoke_status status = YOKE_OK;
    for (size_t length = 1; status == YOKE_OK && length > 0;) {
        char *at = nullptr;
        YOKE_TRY(text_next(text, &at, &length));
        for (const char *end = at + length; status == YOKE_OK && at < end;) {
            char *line = at;
            at = memchr(line, '\n', (size_t)(end - line));
            *at++ = '\0';
            reader->line++;
            status = take_line(reader, line);
        }
    }
    if (status == YOKE_OK && (status = end_section(reader)) == YOKE_OK && !reader->seen[ATOMS])
        status = YOKE_FAIL(YOKE_ERR_INPUT, "there is no Atoms section");
    return status == YOKE_OK ? status
                             : YOKE_FAIL(status, "%s:%" PRId64 ": %s", text->path,
                                         reader->line ?: 1, yoke_error());
}

static yoke_status keep_atoms(const struct reader *reader, struct atoms *atoms)
{
    const int64_t count = atoms->sample.count;
    POOL_NEW(&atoms->pool, atoms->at, count);
    POOL_NEW(&atoms->pool, atoms->labels, count);
    for (int64_t i = 0; i < count; i++) {
        atoms->at[i] = reader->entries[i].atom;
        atoms->labels[i] = reader->entries[i].label;
    }
    atoms->sample.crc =
        (uint32_t)crc32_z(0, (const Bytef *)atoms->at, (size_t)count * sizeof *atoms->at);
    return YOKE_OK;
}

yoke_status atoms_read(struct atoms *atoms, const char *path)
{
    atoms->sample = (struct sample){.mass = 1, .epsilon = 1, .sigma = 1, .types = 1};
    struct reader reader = {.sample = &atoms->sample};
    struct text text;
    const yoke_status status = text_open(&text, path, LONGEST_LINE) ?: read_lines(&reader, &text) ?: keep_atoms(&reader, atoms);
    text_close(&text);
    pool_free(&reader.pool);
    return status;
}
