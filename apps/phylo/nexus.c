/* The blocks of a NEXUS file, and its matrix. */
#include "apps/phylo/formats.h"
#include "codelets/pruning/pruning.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

struct nexus {
    struct scanner *scanner;
    struct alignment *alignment;
    int64_t taxa, sites;
    bool interleaved;
    char gap, missing, match;
};

static yoke_status read_dimensions(struct nexus *nexus)
{
    struct scanner *scanner = nexus->scanner;
    while (!scan_take(scanner, ';')) {
        YOKE_TRY(scan_word(scanner, PUNCTUATION));
        const bool taxa = scan_is(scanner, "ntax");
        if (scan_is(scanner, "newtaxa"))
            continue;
        SCAN_REQUIRE(scanner, taxa || scan_is(scanner, "nchar"),
                     "dimensions takes ntax and nchar, not '%.40s'", scanner->word);
        YOKE_TRY(scan_expect(scanner, '='));
        YOKE_TRY(scan_word(scanner, PUNCTUATION));
        YOKE_TRY(taxa ? scan_as_integer(scanner, "ntax", 3, PRUNING_MOST_TAXA, &nexus->taxa)
                      : scan_as_integer(scanner, "nchar", 1, MOST_SITES, &nexus->sites));
    }
    return YOKE_OK;
}

/* NEXUS's own default, "standard", is left to the matrix to disprove. */
static yoke_status read_format_option(struct nexus *nexus)
{
    struct scanner *scanner = nexus->scanner;
    YOKE_TRY(scan_word(scanner, PUNCTUATION));
    char *symbol = scan_is(scanner, "gap")         ? &nexus->gap
                   : scan_is(scanner, "missing")   ? &nexus->missing
                   : scan_is(scanner, "matchchar") ? &nexus->match
                                                   : nullptr;
    const bool type = scan_is(scanner, "datatype");
    const bool interleave = scan_is(scanner, "interleave");
    SCAN_REQUIRE(scanner,
                 symbol || type || interleave || scan_is(scanner, "symbols") ||
                     scan_is(scanner, "labels") || scan_is(scanner, "notokens"),
                 "format %.40s is not supported", scanner->word);
    nexus->interleaved |= interleave;
    if (!scan_take(scanner, '='))
        return YOKE_OK;
    YOKE_TRY(scan_word(scanner, PUNCTUATION));
    if (symbol)
        *symbol = (char)toupper((unsigned char)scanner->word[0]);
    if (interleave)
        nexus->interleaved = tolower((unsigned char)scanner->word[0]) != 'n';
    SCAN_REQUIRE(scanner,
                 !type || scan_is(scanner, "dna") || scan_is(scanner, "rna") ||
                     scan_is(scanner, "nucleotide"),
                 "datatype=%.40s is not supported; Yoke analyses DNA and RNA", scanner->word);
    return YOKE_OK;
}

static yoke_status read_labels(struct nexus *nexus)
{
    struct scanner *scanner = nexus->scanner;
    while (!scan_take(scanner, ';')) {
        YOKE_TRY(scan_word(scanner, ";"));
        YOKE_TRY(
            alignment_add_taxon(nexus->alignment, scanner, scanner->word, strlen(scanner->word)));
    }
    return YOKE_OK;
}

/* One site: a code, or a set of them in brackets. */
static yoke_status read_site(struct nexus *nexus, const struct taxon *first, struct taxon *taxon)
{
    struct scanner *scanner = nexus->scanner;
    const char code = (char)toupper((unsigned char)*scanner->at);
    uint8_t states = alignment_states_of(code);
    if (code == nexus->match) {
        SCAN_REQUIRE(scanner, taxon->sites < first->sites,
                     "%.80s matches a site that the first taxon lacks", taxon->name);
        states = first->states[taxon->sites];
    } else if (code == nexus->gap || code == nexus->missing) {
        states = ANY_STATE;
    } else if (code == '{' || code == '(') {
        for (scanner->at++; scan_peek(scanner, true) == ',' || alignment_states_of(*scanner->at);
             scanner->at++)
            states |= alignment_states_of(*scanner->at);
        states = *scanner->at == (code == '{' ? '}' : ')') ? states : 0;
    }
    if (!states)
        return alignment_refuse_code(scanner, taxon);
    scanner->at++;
    return alignment_add_state(scanner, taxon, states);
}

/* Whether the next line of a sequential matrix has only sites, and so is not the next taxon. */
static bool line_goes_on(const struct nexus *nexus)
{
    struct scanner ahead = *nexus->scanner;
    for (scan_peek(&ahead, false); scan_peek(&ahead, true) && !strchr("\n;", *ahead.at);
         ahead.at++) {
        const char code = (char)toupper((unsigned char)*ahead.at);
        if (!alignment_states_of(code) && !strchr("{}(),", code) && code != nexus->match &&
            code != nexus->gap && code != nexus->missing)
            return false;
    }
    return true;
}

static yoke_status read_row(struct nexus *nexus, const struct taxon *first, struct taxon *taxon)
{
    struct scanner *scanner = nexus->scanner;
    const int64_t before = taxon->sites;
    for (char next = 0; (next = scan_peek(scanner, true)) && next != ';';) {
        if (next != '\n')
            YOKE_TRY(read_site(nexus, first, taxon));
        else if (taxon->sites == before ||
                 (!nexus->interleaved && taxon->sites < nexus->sites && line_goes_on(nexus)))
            scan_peek(scanner, false);
        else
            break;
    }
    SCAN_REQUIRE(scanner,
                 taxon->sites == nexus->sites ||
                     (nexus->interleaved && taxon->sites < nexus->sites),
                 "%.80s has %" PRId64 " sites, where %" PRId64 " were expected", taxon->name,
                 taxon->sites, nexus->sites);
    return YOKE_OK;
}

static yoke_status read_matrix(struct nexus *nexus)
{
    struct scanner *scanner = nexus->scanner;
    struct alignment *alignment = nexus->alignment;
    const int64_t taxa = nexus->taxa ?: alignment->count;
    SCAN_REQUIRE(scanner, taxa && nexus->sites,
                 "a matrix needs 'dimensions ntax=... nchar=...;' before it");
    int first = -1;
    while (!scan_take(scanner, ';')) {
        YOKE_TRY(scan_word(scanner, ";"));
        SCAN_REQUIRE(scanner, scanner->word[0] && !scan_is(scanner, "end"),
                     "the matrix does not end with ';'");
        int number =
            alignment->count < taxa ? alignment->count : alignment_find(alignment, scanner->word);
        SCAN_REQUIRE(scanner, number >= 0, "'%.80s' is not one of the %d taxa", scanner->word,
                     alignment->count);
        if (number == alignment->count)
            YOKE_TRY(alignment_add_taxon(alignment, scanner, scanner->word, strlen(scanner->word)));
        first = first < 0 ? number : first;
        YOKE_TRY(read_row(nexus, &alignment->taxa[first], &alignment->taxa[number]));
    }
    SCAN_REQUIRE(scanner, alignment->count == taxa, "there are %d taxa, where ntax is %d",
                 alignment->count, (int)taxa);
    return alignment_finish(alignment, scanner, nexus->sites);
}

static yoke_status obey_data(void *context, struct scanner *scanner)
{
    struct nexus *nexus = context;
    SCAN_REQUIRE(scanner,
                 !nexus->alignment->sites ||
                     !(scan_is(scanner, "matrix") || scan_is(scanner, "taxlabels")),
                 "a second alignment is not supported");
    SCAN_REQUIRE(scanner, !scan_is(scanner, "eliminate"),
                 "eliminate is not supported; use exclude");
    if (scan_is(scanner, "dimensions"))
        return read_dimensions(nexus);
    if (scan_is(scanner, "taxlabels"))
        return read_labels(nexus);
    if (scan_is(scanner, "matrix"))
        return read_matrix(nexus);
    if (!scan_is(scanner, "format"))
        return scan_past_command(scanner);
    while (!scan_take(scanner, ';'))
        YOKE_TRY(read_format_option(nexus));
    return YOKE_OK;
}

/* The end of the file ends a block too. */
static yoke_status read_block(struct scanner *scanner, command_function *obey, void *context)
{
    while (scan_peek(scanner, false)) {
        YOKE_TRY(scan_word(scanner, PUNCTUATION));
        if (scan_is(scanner, "end") || scan_is(scanner, "endblock")) {
            scan_take(scanner, ';');
            break;
        }
        if (!scan_is(scanner, ";"))
            YOKE_TRY(obey ? obey(context, scanner) : scan_past_command(scanner));
    }
    return YOKE_OK;
}

yoke_status nexus_read(struct scanner *scanner, struct alignment *alignment, command_function *obey,
                       void *context)
{
    struct nexus nexus = {.scanner = scanner, .alignment = alignment};
    while (scan_peek(scanner, false)) {
        YOKE_TRY(scan_word(scanner, PUNCTUATION));
        if (scan_is(scanner, ";") || scan_is(scanner, "#nexus"))
            continue;
        SCAN_REQUIRE(scanner, scan_is(scanner, "begin"),
                     "'%.40s' is outside any block; put it in [ ] if it is a comment",
                     scanner->word);
        YOKE_TRY(scan_word(scanner, PUNCTUATION));
        const bool data =
            scan_is(scanner, "data") || scan_is(scanner, "characters") || scan_is(scanner, "taxa");
        const bool commands = scan_is(scanner, "mrbayes");
        YOKE_TRY(scan_expect(scanner, ';'));
        YOKE_TRY(data ? read_block(scanner, obey_data, &nexus)
                      : read_block(scanner, commands ? obey : nullptr, context));
    }
    return YOKE_OK;
}
