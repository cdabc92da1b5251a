/* The files that an analysis appends to: each run's .p and .t, and then the .mcmc. Only rank 0 has
 * one. */
#ifndef MC3_JOURNAL_H
#define MC3_JOURNAL_H

#include "apps/common/ledger.h"
#include "apps/mc3/job.h"

struct journal {
    const struct job *job;
    int count;
    struct ledger *files; /**< their extents are the caller's */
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

/** The first of its files that has anything in it; or nullptr. */
const char *journal_existing(const struct journal *journal);

/** Refuse files that do not begin as their extents say, and otherwise cut them back to those. */
yoke_status journal_rewind(struct journal *journal);

/** Wait until all that was appended is on the disk. */
yoke_status journal_flush(const struct journal *journal);

#endif
