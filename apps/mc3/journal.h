/* The files that an analysis appends to: each run's .p and .t, and then the .mcmc. Only rank 0 has
 * one. */
#ifndef MC3_JOURNAL_H
#define MC3_JOURNAL_H

#include "apps/mc3/job.h"

/** How much of a file a checkpoint vouches for. */
struct extent {
    double bytes, crc;
};

struct journal {
    const struct job *job;
    int count;
    const char **paths;
    int *descriptors;       /**< -1 until it is opened */
    struct extent *extents; /**< the caller's */
    int lock;
};

static inline int journal_files(const struct settings *settings)
{
    return 2 * (int)settings->runs + 1;
}

/** Claim the prefix, unless another analysis is running on it. Close the journal even if this
 * fails. */
yoke_status journal_open(struct journal *journal, const struct job *job, struct extent extents[]);
void journal_close(struct journal *journal);

/** The first of its files that has anything in it; or NULL. */
const char *journal_existing(const struct journal *journal);

/** Refuse files that do not begin as their extents say, and otherwise cut them back to those. */
yoke_status journal_rewind(struct journal *journal);

yoke_status journal_append(struct journal *journal, int file, const char *text, size_t size);

/** Wait until all that was appended is on the disk. */
yoke_status journal_flush(const struct journal *journal);

#endif
