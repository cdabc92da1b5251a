/* Reading trees from Newick, alone or in a NEXUS trees block. */
#ifndef PHYLO_NEWICK_H
#define PHYLO_NEWICK_H

#include "apps/phylo/alignment.h"
#include "apps/phylo/tree.h"

/** Set the first two, or three, and leave the rest zero. Close it even after a failure. */
struct tree_reader {
    struct scanner *scanner;
    const struct alignment *alignment;
    bool numbered;       /**< tips are numbered from 1 */
    bool begun;          /**< a NEXUS block has */
    json_t *translation; /**< the taxon of each label, if the file has a table */
    struct subtree *open;
};

/** Read the next tree, if there is one. A root is dropped, and a node with many branches is
 *  resolved by branches of length 0. */
yoke_status tree_reader_next(struct tree_reader *reader, struct tree *tree, bool *found);
void tree_reader_close(struct tree_reader *reader);

#endif
