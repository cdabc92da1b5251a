#include "apps/phylo/alignment.h"

#include "codelets/pruning/pruning.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

void alignment_close(struct alignment *alignment)
{
    json_decref(alignment->numbers);
    names_free(&alignment->alike);
    *alignment = (struct alignment){};
}

static void join_words(char *name)
{
    for (; *name; name++)
        if (isspace((unsigned char)*name))
            *name = '_';
}

int alignment_find(const struct alignment *alignment, char *name)
{
    join_words(name);
    const json_t *number = json_object_get(alignment->numbers, name);
    return number ? (int)json_integer_value(number) : names_find(&alignment->alike, name);
}

yoke_status alignment_add_taxon(struct alignment *alignment, struct scanner *scanner,
                                const char *name, size_t length)
{
    SCAN_REQUIRE(scanner, length > 0, "a taxon has no name");
    SCAN_REQUIRE(scanner, alignment->count < PRUNING_MOST_TAXA, "there are more than %d taxa",
                 PRUNING_MOST_TAXA);
    POOL_GROW(scanner->pool, alignment->taxa, alignment->count + 1);
    struct taxon *taxon = &alignment->taxa[alignment->count];
    POOL_NEW(scanner->pool, taxon->name, length + 1);
    join_words(memcpy(taxon->name, name, length));
    SCAN_REQUIRE(scanner, !json_object_get(alignment->numbers, taxon->name),
                 "two taxa are named '%.80s'; a name ends at the first space unless it is quoted",
                 taxon->name);
    if (names_find(&alignment->alike, taxon->name) < 0)
        YOKE_TRY(names_put(&alignment->alike, taxon->name, alignment->count));
    alignment->numbers = alignment->numbers ?: json_object();
    REQUIRE_ROOM(json_object_set_new_nocheck(alignment->numbers, taxon->name,
                                             json_integer(alignment->count++)) == 0);
    return YOKE_OK;
}

yoke_status alignment_add_state(struct scanner *scanner, struct taxon *taxon, uint8_t state)
{
    SCAN_REQUIRE(scanner, taxon->sites < MOST_SITES, "%.80s has more than 2^30 sites", taxon->name);
    if (taxon->sites % 256 == 0)
        POOL_GROW(scanner->pool, taxon->states, taxon->sites + 256);
    taxon->states[taxon->sites++] = state;
    return YOKE_OK;
}

uint8_t alignment_states_of(char code)
{
    enum { A = 1, C = 2, G = 4, T = 8 };
    static const uint8_t STATES[256] = {
        ['A'] = A,         ['C'] = C,         ['G'] = G,         ['T'] = T,
        ['U'] = T,         ['R'] = A | G,     ['Y'] = C | T,     ['M'] = A | C,
        ['K'] = G | T,     ['S'] = C | G,     ['W'] = A | T,     ['H'] = A | C | T,
        ['B'] = C | G | T, ['V'] = A | C | G, ['D'] = A | G | T, ['N'] = ANY_STATE,
        ['X'] = ANY_STATE, ['-'] = ANY_STATE, ['?'] = ANY_STATE};
    return STATES[toupper((unsigned char)code)];
}

yoke_status alignment_refuse_code(const struct scanner *scanner, const struct taxon *taxon)
{
    const unsigned char code = (unsigned char)*scanner->at;
    char shown[16];
    snprintf(shown, sizeof shown, isgraph(code) ? "'%c'" : "the byte %d", code);
    return SCAN_FAIL(scanner, "site %" PRId64 " of %.80s is %s, which is no code for DNA or RNA",
                     taxon->sites + 1, taxon->name, shown);
}

yoke_status alignment_finish(struct alignment *alignment, const struct scanner *scanner,
                             int64_t sites)
{
    for (const struct taxon *taxon = alignment->taxa; taxon < alignment->taxa + alignment->count;
         taxon++)
        SCAN_REQUIRE(scanner, taxon->sites == sites,
                     "%.80s has %" PRId64 " sites, where %" PRId64 " were expected", taxon->name,
                     taxon->sites, sites);
    SCAN_REQUIRE(scanner, alignment->count >= 3 && sites > 0,
                 "an alignment needs three taxa and a site");
    alignment->sites = sites;
    return YOKE_OK;
}

void alignment_print_name(FILE *file, const char *name)
{
    if (!name[strcspn(name, "()[]{}/\\,;:=*'\"`+<>")]) {
        fputs(name, file);
        return;
    }
    fputc('\'', file);
    for (; *name; name++)
        fprintf(file, *name == '\'' ? "%c'" : "%c", *name);
    fputc('\'', file);
}
