/* Reading alignments from NEXUS, FASTA and PHYLIP. */
#ifndef PHYLO_FORMATS_H
#define PHYLO_FORMATS_H

#include "apps/phylo/alignment.h"

/** Gets each command of a mrbayes block, whose name is the scanner's word. It passes the ';'. */
typedef yoke_status command_function(void *context, struct scanner *scanner);

/** Read a file of any of the formats. A NEXUS file need not have a matrix. `obey` may be nullptr.
 */
yoke_status formats_read(struct scanner *scanner, struct alignment *alignment,
                         command_function *obey, void *context);

/** From after "#NEXUS". */
yoke_status nexus_read(struct scanner *scanner, struct alignment *alignment, command_function *obey,
                       void *context);

#endif
