/* Aligned DNA or RNA, and the formats that it comes in. */
#ifndef PHYLO_ALIGNMENT_H
#define PHYLO_ALIGNMENT_H

#include "apps/phylo/names.h"
#include "apps/phylo/scanner.h"

#include <jansson.h>

enum { ANY_STATE = 15, MOST_SITES = 1 << 30 };

struct taxon {
    char *name;      /**< with '_' for each space, as NEXUS has it */
    uint8_t *states; /**< for each site, a bit for each of A, C, G and T that it allows */
    int64_t sites;
};

/** All zero at first. Its memory is the pool's, but for what alignment_close() frees. */
struct alignment {
    struct taxon *taxa;
    int count;
    int64_t sites;      /**< 0 until it has been read */
    json_t *numbers;    /**< of the taxa, by name */
    struct names alike; /**< and of the first that has it in any case */
};

void alignment_close(struct alignment *alignment);

/** The number of a taxon, whose name may differ in case and is changed to have '_'; or -1. */
int alignment_find(const struct alignment *alignment, char *name);

/** For the readers. Errors blame the scanner's line. */
yoke_status alignment_add_taxon(struct alignment *alignment, struct scanner *scanner,
                                const char *name, size_t length);
yoke_status alignment_add_state(struct scanner *scanner, struct taxon *taxon, uint8_t state);

/** The states of an IUPAC code, gap or '?'; 0 for any other character. */
uint8_t alignment_states_of(char code);
yoke_status alignment_refuse_code(const struct scanner *scanner, const struct taxon *taxon);

/** Require every taxon to have `sites`, and so complete the alignment. */
yoke_status alignment_finish(struct alignment *alignment, const struct scanner *scanner,
                             int64_t sites);

/** Write a name so that NEXUS reads it as one word. */
void alignment_print_name(FILE *file, const char *name);

#endif
