/* The distinct columns of each partition of an alignment. */
#ifndef PHYLO_PATTERNS_H
#define PHYLO_PATTERNS_H

#include "apps/phylo/alignment.h"

struct pattern {
    int32_t site; /**< the first with this column */
    int32_t weight;
    int32_t partition;
};

struct patterns {
    const struct alignment *alignment;
    struct pattern *at; /**< by partition */
    int64_t count;
    int partitions;
};

/** `partition_of` has each site's partition, or -1 to leave it out; nullptr puts all in one. */
yoke_status patterns_find(struct patterns *patterns, struct pool *pool,
                          const struct alignment *alignment, const int *partition_of,
                          int partitions);

#endif
