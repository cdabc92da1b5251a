/* The frequent splits of a sample of trees, and the consensus tree that they make. */
#ifndef MC3_CONSENSUS_H
#define MC3_CONSENSUS_H

#include "apps/mc3/job.h"
#include "apps/mc3/splits.h"
#include "apps/mc3/statistics.h"

struct clade {
    int split, tips;
    uint64_t *members;
    struct support support;
    struct statistics length;
};

static inline bool clade_has(const struct clade *clade, int taxon)
{
    return clade->members[taxon / 64] >> taxon % 64 & 1;
}

/** The clades are the single taxa in order, and then the rest from the most frequent down. */
yoke_status consensus_print(const struct job *job, const struct clade clades[], int count,
                            FILE *file);

#endif
