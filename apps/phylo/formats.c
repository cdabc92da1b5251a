#include "apps/phylo/formats.h"

#include "codelets/pruning/pruning.h"

#include <ctype.h>
#include <string.h>

#define SPACE " \t\n\v\f"

/* The rest of a line. */
static yoke_status read_states(struct scanner *scanner, struct taxon *taxon)
{
    for (; *scanner->at && *scanner->at != '\n'; scanner->at++) {
        const uint8_t states = alignment_states_of(*scanner->at);
        if (states)
            YOKE_TRY(alignment_add_state(scanner, taxon, states));
        else if (!isspace((unsigned char)*scanner->at))
            return alignment_refuse_code(scanner, taxon);
    }
    return YOKE_OK;
}

static yoke_status read_fasta(struct scanner *scanner, struct alignment *alignment)
{
    for (; *scanner->at; scanner->at += strspn(scanner->at, SPACE)) {
        if (*scanner->at == '>') {
            const char *name = scanner->at + 1 + strspn(scanner->at + 1, " \t");
            YOKE_TRY(alignment_add_taxon(alignment, scanner, name, strcspn(name, SPACE)));
        } else if (*scanner->at != ';') {
            YOKE_TRY(read_states(scanner, &alignment->taxa[alignment->count - 1]));
        }
        scanner->at += strcspn(scanner->at, "\n");
    }
    return alignment_finish(alignment, scanner, alignment->taxa[0].sites);
}

/* ---- PHYLIP ---- */

struct phylip {
    int64_t taxa, sites;
    bool sequential; /* a taxon goes on over lines until it is complete */
    bool strict;     /* a name is ten characters */
};

static yoke_status read_phylip_name(struct scanner *scanner, struct alignment *alignment,
                                    bool strict)
{
    const char *name = scanner->at;
    size_t length = strcspn(name, strict ? "\n" : SPACE);
    length = strict && length > 10 ? 10 : length;
    scanner->at += length;
    while (length > 0 && isspace((unsigned char)name[length - 1]))
        length--;
    return alignment_add_taxon(alignment, scanner, name, length);
}

static yoke_status read_layout(struct scanner *scanner, struct alignment *alignment,
                               struct phylip layout)
{
    for (int64_t line = 0; *(scanner->at += strspn(scanner->at, SPACE)); line++) {
        const int last = alignment->count - 1;
        const bool goes_on =
            layout.sequential && last >= 0 && alignment->taxa[last].sites < layout.sites;
        if (!goes_on && alignment->count < layout.taxa)
            YOKE_TRY(read_phylip_name(scanner, alignment, layout.strict));
        YOKE_TRY(read_states(
            scanner,
            &alignment->taxa[layout.sequential ? alignment->count - 1 : line % layout.taxa]));
    }
    SCAN_REQUIRE(scanner, alignment->count == layout.taxa,
                 "there are %d taxa, where %d were expected", alignment->count, (int)layout.taxa);
    return alignment_finish(alignment, scanner, layout.sites);
}

/* Nothing in a file names its layout, but only one gives every taxon its length. */
static yoke_status read_phylip(struct scanner *scanner, struct alignment *alignment)
{
    struct phylip layout = {};
    YOKE_TRY(scan_as_integer(scanner, "the number of taxa", 3, PRUNING_MOST_TAXA, &layout.taxa));
    YOKE_TRY(scan_word(scanner, ""));
    YOKE_TRY(scan_as_integer(scanner, "the number of sites", 1, MOST_SITES, &layout.sites));
    const char *start = scanner->at + strcspn(scanner->at, "\n");
    const char *furthest = nullptr;
    const char *complaint = nullptr;
    for (int attempt = 0; attempt < 4; attempt++) {
        layout.sequential = attempt & 1;
        layout.strict = attempt & 2;
        scanner->at = start;
        const yoke_status status = read_layout(scanner, alignment, layout);
        if (status != YOKE_ERR_INPUT)
            return status;
        if (!furthest || scanner->at > furthest) {
            furthest = scanner->at;
            REQUIRE_ROOM(complaint = pool_format(scanner->pool, "%s", yoke_error()));
        }
        alignment_close(alignment);
    }
    return YOKE_FAIL(YOKE_ERR_INPUT, "%s", complaint);
}

yoke_status formats_read(struct scanner *scanner, struct alignment *alignment,
                         command_function *obey, void *context)
{
    const char first = scan_peek(scanner, false);
    if (first != '>')
        YOKE_TRY(scan_word(scanner, ""));
    if (first != '>' && scan_is(scanner, "#nexus"))
        return nexus_read(scanner, alignment, obey, context);
    SCAN_REQUIRE(scanner, first == '>' || isdigit((unsigned char)first),
                 "this is not NEXUS, FASTA or PHYLIP, which begin with #NEXUS, '>' or a number");
    SCAN_REQUIRE(scanner, alignment->count == 0, "a second alignment is not supported");
    return (first == '>' ? read_fasta : read_phylip)(scanner, alignment);
}
