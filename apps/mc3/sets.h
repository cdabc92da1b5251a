/* Named sets of sites, and partitions into them. */
#ifndef MC3_SETS_H
#define MC3_SETS_H

#include "apps/phylo/names.h"
#include "apps/phylo/scanner.h"

struct stretch {
    int64_t first, last, stride; /**< from 0 */
};

struct set {
    const char *name;
    struct stretch *stretches;
    int count;
};

struct partition {
    const char *name;
    struct set *parts;
    int count;
};

/** Set `sites`, and leave the rest zero. Free `charset_names` afterwards. */
struct sets {
    int64_t sites;
    struct set *charsets;
    struct names charset_names;
    struct partition *partitions;
    int charset_count, partition_count;
};

/** Read a list such as "1-.\3 7 gene", up to a ',' or ';' that it leaves. */
yoke_status sets_read_list(const struct sets *sets, struct scanner *scanner, struct set *out);

/** The commands, from after their names to past the ';'. */
yoke_status sets_read_charset(struct sets *sets, struct scanner *scanner);
yoke_status sets_read_partition(struct sets *sets, struct scanner *scanner);

/** The one that the scanner's word names or numbers; nullptr for the default, which has one part.
 */
yoke_status sets_find_partition(const struct sets *sets, const struct scanner *scanner,
                                const struct partition **out);

/** Put each site's part in `part_of`. Fails, with a message, unless each has exactly one. */
yoke_status partition_assign(const struct partition *partition, int64_t sites, int part_of[]);

#endif
