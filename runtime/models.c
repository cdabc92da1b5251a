#include "runtime/models.h"

#include "runtime/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { LONGEST_FOLDER = 140 };   /* StarPU's own paths hold 256 bytes */
enum { LEAST_ROOM = 256 << 10 }; /* StarPU aborts if it cannot write its files */

/* The lock file is empty until a start has been completed. */
static bool open_lock(struct models *models)
{
    char path[PATH_MAX + 80];
    snprintf(path, sizeof path, "%s/%s.lock", models->folder, models->host);
    cache_make_folders(path);
    struct statvfs disk;
    if (statvfs(models->folder, &disk) == 0 && disk.f_blocks > 0 &&
        disk.f_bavail * disk.f_frsize < LEAST_ROOM) {
        errno = ENOSPC;
        return false;
    }
    models->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    return models->lock >= 0;
}

yoke_status models_open(struct models *models, int gpus, bool temporary)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    host[strcspn(host, ".")] = '\0';
    *models = (struct models){.lock = -1};
    snprintf(models->host, sizeof models->host, "%.40s-yoke%d", host, gpus);

    if (temporary || !cache_path(models->folder, LONGEST_FOLDER, "models") || !open_lock(models)) {
        const char *base = getenv("TMPDIR");
        base = base && base[0] ? base : "/tmp";
        snprintf(models->folder, sizeof models->folder, "%s/yoke-XXXXXX", base);
        models->temporary = mkdtemp(models->folder) != nullptr;
        YOKE_REQUIRE(models->temporary && open_lock(models), YOKE_ERR_RUN,
                     "cannot write in %s (%s); set TMPDIR to a writable folder", base,
                     strerror(errno));
    }
    models_lock(models);
    models->calibrated = lseek(models->lock, 0, SEEK_END) > 0;
    return YOKE_OK;
}

void models_lock(const struct models *models)
{
    flock(models->lock, LOCK_EX);
}

void models_unlock(const struct models *models, bool calibrated)
{
    /* If this fails, the next start only calibrates again. */
    (void)!ftruncate(models->lock, calibrated);
    flock(models->lock, LOCK_UN);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void models_close(struct models *models)
{
    if (models->lock >= 0)
        close(models->lock);
    if (models->temporary)
        nftw(models->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
