#include "apps/common/output.h"

#include "apps/common/guard.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct output {
    char target[2 * PATH_MAX]; /* with links followed, so that they survive */
    char temporary[2 * PATH_MAX + 16];
};

/* A pipe or a device cannot be replaced, and neither should the file behind /dev/stdout be. */
static bool is_stream(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode) &&
           (!S_ISREG(status.st_mode) || strncmp(path, "/dev/std", 8) == 0 ||
            strncmp(path, "/dev/fd/", 8) == 0);
}

static bool resolve(const char *path, char target[2 * PATH_MAX])
{
    if (realpath(path, target))
        return true;
    char copy[PATH_MAX];
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (errno != ENOENT || !name[0] || snprintf(copy, sizeof copy, "%s", path) >= PATH_MAX ||
        !realpath(dirname(copy), target))
        return false;
    snprintf(target + strlen(target), PATH_MAX, "/%s", name);
    return true;
}

bool output_same_file(const char *a, const char *b)
{
    char first[2 * PATH_MAX];
    char second[2 * PATH_MAX];
    return a && b && !is_stream(a) && resolve(a, first) && resolve(b, second) &&
           strcmp(first, second) == 0;
}

/* An empty file beside the target, with the permissions that the target has or would get. */
static FILE *open_temporary(struct output *output, const char *path)
{
    if (!resolve(path, output->target))
        return NULL;
    const mode_t mask = umask(0);
    umask(mask);
    struct stat status = {.st_mode = 0666 & ~mask};
    if (stat(output->target, &status) == 0 && access(output->target, W_OK) != 0)
        return NULL;
    if (S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return NULL;
    }
    snprintf(output->temporary, sizeof output->temporary, "%.*s/.yoke-XXXXXX",
             (int)(strrchr(output->target, '/') - output->target), output->target);
    const int descriptor = mkstemp(output->temporary);
    if (descriptor < 0)
        return NULL;
    guard_temporary(output->temporary);
    fchmod(descriptor, status.st_mode & 0777);
    return fdopen(descriptor, "w");
}

static void drop_temporary(const struct output *output)
{
    unlink(output->temporary);
    guard_temporary(NULL);
}

yoke_status output_check(const char *path)
{
    if (is_stream(path))
        return YOKE_OK;
    struct output output;
    FILE *file = open_temporary(&output, path);
    YOKE_REQUIRE(file, YOKE_ERR_INPUT, "cannot write %s: %s", path, strerror(errno));
    fclose(file);
    drop_temporary(&output);
    return YOKE_OK;
}

yoke_status output_write(const char *path, void (*write)(FILE *file, const void *data),
                         const void *data)
{
    struct output output;
    const bool stream = is_stream(path);
    fflush(stdout);
    FILE *file = stream ? fopen(path, "ae") : open_temporary(&output, path);
    YOKE_REQUIRE(file, YOKE_ERR_RUN, "cannot write %s: %s", path, strerror(errno));

    write(file, data);
    bool written = fflush(file) == 0 && !ferror(file) && (stream || fsync(fileno(file)) == 0);
    written = fclose(file) == 0 && written;
    written = written && (stream || rename(output.temporary, output.target) == 0);
    const int error = errno;
    if (!stream)
        drop_temporary(&output);
    YOKE_REQUIRE(written, YOKE_ERR_RUN, "cannot write %s: %s", path, strerror(error));
    return YOKE_OK;
}
