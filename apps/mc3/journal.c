#include "apps/mc3/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define REQUIRE_WRITTEN(path, done)                                                                \
    YOKE_REQUIRE(done, YOKE_ERR_RUN, "cannot write %s: %s", path, strerror(errno))

/* The lock is on the one file that any number of runs has. */
yoke_status journal_open(struct journal *journal, const struct job *job, struct extent extents[])
{
    const int count = journal_files(job->settings);
    *journal = (struct journal){.job = job, .extents = extents, .lock = -1};
    POOL_NEW(job->pool, journal->paths, count);
    POOL_NEW(job->pool, journal->descriptors, count);
    for (int f = 0; f < count; f++) {
        journal->descriptors[journal->count++] = -1;
        YOKE_TRY(job_path(job, f + 1 < count ? f / 2 : -1,
                          f + 1 == count ? "mcmc"
                          : f % 2        ? "t"
                                         : "p",
                          &journal->paths[f]));
        YOKE_TRY(run_protect(job->run, journal->paths[f]));
    }
    const char *path = journal->paths[count - 1];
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
        if (journal->descriptors[f] >= 0)
            close(journal->descriptors[f]);
    if (!journal->job || journal->lock < 0)
        return;
    if (is_empty(journal->paths[journal->count - 1]))
        unlink(journal->paths[journal->count - 1]);
    close(journal->lock);
}

const char *journal_existing(const struct journal *journal)
{
    for (int f = 0; f < journal->count; f++)
        if (!is_empty(journal->paths[f]))
            return journal->paths[f];
    return NULL;
}

static bool begins_as(const char *path, struct extent extent)
{
    FILE *file = fopen(path, "re");
    unsigned char block[1 << 16];
    uLong crc = 0;
    size_t left = (size_t)extent.bytes;
    for (size_t got = 1; file && left > 0 && got > 0; left -= got) {
        got = fread(block, 1, left < sizeof block ? left : sizeof block, file);
        crc = crc32_z(crc, block, got);
    }
    if (file)
        fclose(file);
    return left == 0 && (double)crc == extent.crc;
}

yoke_status journal_rewind(struct journal *journal)
{
    for (int f = 0; f < journal->count; f++)
        YOKE_REQUIRE(begins_as(journal->paths[f], journal->extents[f]), YOKE_ERR_INPUT,
                     "%s is missing, or has changed since the checkpoint; restore it",
                     journal->paths[f]);
    for (int f = 0; f < journal->count; f++) {
        const int file = journal->descriptors[f] =
            open(journal->paths[f], O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        REQUIRE_WRITTEN(journal->paths[f],
                        file >= 0 && ftruncate(file, (off_t)journal->extents[f].bytes) == 0);
    }
    return YOKE_OK;
}

yoke_status journal_append(struct journal *journal, int file, const char *text, size_t size)
{
    struct extent *extent = &journal->extents[file];
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(journal->descriptors[file], text + done, size - done);
        REQUIRE_WRITTEN(journal->paths[file], written > 0);
        extent->crc =
            (double)crc32_z((uLong)extent->crc, (const Bytef *)text + done, (size_t)written);
        extent->bytes += (double)written;
        done += (size_t)written;
    }
    return YOKE_OK;
}

yoke_status journal_flush(const struct journal *journal)
{
    for (int f = 0; f < journal->count; f++)
        REQUIRE_WRITTEN(journal->paths[f],
                        journal->descriptors[f] < 0 || fdatasync(journal->descriptors[f]) == 0);
    return YOKE_OK;
}
