#include "apps/mc3/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The lock is on the one file that any number of runs has. */
yoke_status journal_open(struct journal *journal, const struct job *job, struct extent extents[])
{
    const int count = journal_files(job->settings);
    *journal = (struct journal){.job = job, .lock = -1};
    POOL_NEW(job->pool, journal->files, count);
    for (int f = 0; f < count; f++) {
        journal->files[journal->count++].extent = &extents[f];
        YOKE_TRY(job_path(job, f + 1 < count ? f / 2 : -1,
                          f + 1 == count ? "mcmc"
                          : f % 2        ? "t"
                                         : "p",
                          &journal->files[f].path));
        YOKE_TRY(run_protect(job->run, journal->files[f].path));
    }
    const char *path = journal->files[count - 1].path;
    const int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    YOKE_REQUIRE(lock >= 0, YOKE_ERR_INPUT,
                 "cannot write %s: %s; choose another place with --output", path, strerror(errno));
    /* A file system with no locks must still serve. */
    if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(lock);
        return YOKE_FAIL(YOKE_ERR_INPUT,
                         "another analysis is running on %s; choose another with --output",
                         job->settings->prefix);
    }
    journal->lock = lock;
    return YOKE_OK;
}

static bool is_empty(const char *path)
{
    struct stat status;
    return stat(path, &status) != 0 || status.st_size == 0;
}

void journal_close(struct journal *journal)
{
    for (int f = 0; f < journal->count; f++)
        ledger_close(&journal->files[f]);
    if (!journal->job || journal->lock < 0)
        return;
    if (is_empty(journal->files[journal->count - 1].path))
        unlink(journal->files[journal->count - 1].path);
    close(journal->lock);
}

const char *journal_existing(const struct journal *journal)
{
    for (int f = 0; f < journal->count; f++)
        if (!is_empty(journal->files[f].path))
            return journal->files[f].path;
    return nullptr;
}

yoke_status journal_rewind(struct journal *journal)
{
    for (int f = 0; f < journal->count; f++)
        YOKE_TRY(ledger_check(&journal->files[f]));
    for (int f = 0; f < journal->count; f++)
        YOKE_TRY(ledger_rewind(&journal->files[f]));
    return YOKE_OK;
}

yoke_status journal_flush(const struct journal *journal)
{
    for (int f = 0; f < journal->count; f++)
        YOKE_TRY(ledger_flush(&journal->files[f]));
    return YOKE_OK;
}
