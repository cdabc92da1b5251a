#include "apps/common/output.h"

#include "apps/common/guard.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define UNIQUE "XXXXXX"

enum { READABLE_JSON_BYTES = 1200 };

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
        return nullptr;
    const mode_t mask = umask(0);
    umask(mask);
    struct stat status = {.st_mode = 0666 & ~mask};
    if (stat(output->target, &status) == 0 && access(output->target, W_OK) != 0)
        return nullptr;
    if (S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return nullptr;
    }
    const char *name = strrchr(output->target, '/') + 1;
    snprintf(output->temporary, sizeof output->temporary, "%.*s.%.64s.yoke-" UNIQUE,
             (int)(name - output->target), output->target, name);
    const int descriptor = mkstemp(output->temporary);
    if (descriptor < 0)
        return nullptr;
    guard_temporary(output->temporary);
    flock(descriptor, LOCK_EX); /* This tells it from an abandoned one. */
    fchmod(descriptor, status.st_mode & 0777);
    return fdopen(descriptor, "w");
}

static void drop_temporary(const struct output *output)
{
    unlink(output->temporary);
    guard_temporary(nullptr);
}

/* Remove the files named like a temporary one, but for their last letters, that nobody holds. */
static void sweep(const struct output *output)
{
    char folder[sizeof output->temporary];
    memcpy(folder, output->temporary, sizeof folder);
    const char *name = strrchr(output->temporary, '/') + 1;
    DIR *listing = opendir(dirname(folder));
    const int within = listing ? dirfd(listing) : -1;
    for (const struct dirent *entry = nullptr; within >= 0 && (entry = readdir(listing));) {
        if (strlen(entry->d_name) != strlen(name) ||
            strncmp(entry->d_name, name, strlen(name) - strlen(UNIQUE)) != 0)
            continue;
        const int file = openat(within, entry->d_name, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
        if (file >= 0 && flock(file, LOCK_EX | LOCK_NB) == 0)
            unlinkat(within, entry->d_name, 0);
        if (file >= 0)
            close(file);
    }
    if (listing)
        closedir(listing);
}

yoke_status output_check(const char *path)
{
    if (yoke_rank() > 0 || is_stream(path))
        return YOKE_OK;
    struct output output;
    FILE *file = open_temporary(&output, path);
    YOKE_REQUIRE(file, YOKE_ERR_INPUT, "cannot write %s: %s", path, strerror(errno));
    fclose(file);
    drop_temporary(&output);
    sweep(&output);
    return YOKE_OK;
}

yoke_status output_open(struct output *output, const char *path)
{
    *output = (struct output){.path = path};
    if (yoke_rank() > 0)
        return YOKE_OK;
    fflush(stdout);
    output->file = is_stream(path) ? fopen(path, "ae") : open_temporary(output, path);
    YOKE_REQUIRE(output->file, YOKE_ERR_RUN, "cannot write %s: %s", path, strerror(errno));
    return YOKE_OK;
}

yoke_status output_close(struct output *output, yoke_status status)
{
    FILE *file = output->file;
    if (!file)
        return status;
    const bool stream = !output->temporary[0];
    const bool written =
        status == YOKE_OK && fflush(file) == 0 && !ferror(file) &&
        (stream || (fsync(fileno(file)) == 0 && rename(output->temporary, output->target) == 0));
    const int error = errno;
    fclose(file);
    if (!stream)
        drop_temporary(output);
    YOKE_TRY(status);
    YOKE_REQUIRE(written, YOKE_ERR_RUN, "cannot write %s: %s", output->path, strerror(error));
    return YOKE_OK;
}

yoke_status output_make_folder(const char *stem, char path[PATH_MAX])
{
    const char *base = getenv("TMPDIR");
    base = base && base[0] ? base : "/tmp";
    snprintf(path, PATH_MAX, "%s/%s-" UNIQUE, base, stem);
    if (yoke_rank() > 0 || mkdtemp(path))
        return YOKE_OK;
    path[0] = '\0';
    return YOKE_FAIL(YOKE_ERR_RUN, "cannot write in %s (%s); set TMPDIR to a writable folder", base,
                     strerror(errno));
}

static void put_member(FILE *file, const char *key, json_t *value)
{
    json_t *member = json_pack("{sO}", key, value);
    const bool readable = json_dumpb(member, nullptr, 0, JSON_COMPACT) <= READABLE_JSON_BYTES;
    char *text = json_dumps(member, JSON_EMBED | (readable ? JSON_INDENT(2) : JSON_COMPACT));
    /* An indented one comes between line breaks. */
    if (text)
        fprintf(file, "%s%.*s", readable ? "" : "\n  ", (int)(strlen(text) - readable), text);
    free(text);
    json_decref(member);
}

yoke_status output_json(const char *path, json_t *object)
{
    struct output output;
    YOKE_TRY(output_open(&output, path));
    if (output.file) {
        const char *key = nullptr;
        json_t *value = nullptr;
        char separator = '{';
        json_object_foreach (object, key, value) {
            fputc(separator, output.file);
            put_member(output.file, key, value);
            separator = ',';
        }
        fputs("\n}\n", output.file);
    }
    return output_close(&output, YOKE_OK);
}

void output_escaped(FILE *file, const char *text, size_t length, const char *special)
{
    for (size_t i = 0; i < length; i++)
        if (strchr(special, text[i]))
            fprintf(file, "&#%d;", text[i]);
        else
            fputc(text[i], file);
}
