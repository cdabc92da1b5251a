#include "runtime/cache.h"

#include <fcntl.h>
#include <limits.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

bool cache_path(char *path, size_t size, const char *name)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const bool set = cache && cache[0];
    const char *base = set ? cache : getenv("HOME");
    return base &&
           (size_t)snprintf(path, size, "%s%s/yoke/%s", base, set ? "" : "/.cache", name) < size;
}

void cache_make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

/* A file holds a checksum of the key and the numbers, and then the numbers. */

bool cache_load(const char *path, uint32_t key, double numbers[], int count)
{
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    const size_t bytes = (size_t)count * sizeof *numbers;
    uint64_t check = 0;
    char excess = 0;
    const struct iovec parts[] = {{&check, sizeof check}, {numbers, bytes}, {&excess, 1}};
    bool sound = readv(file, parts, 3) == (ssize_t)(sizeof check + bytes) &&
                 check == starpu_hash_crc32c_be_n(numbers, bytes, key);
    close(file);
    for (int i = 0; sound && i < count; i++)
        sound = numbers[i] >= 0 && numbers[i] <= 1e9;
    return sound;
}

void cache_store(const char *path, uint32_t key, const double numbers[], int count)
{
    char temporary[PATH_MAX + 8];
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    cache_make_folders(temporary);
    const int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0)
        return;
    const size_t bytes = (size_t)count * sizeof *numbers;
    uint64_t check = starpu_hash_crc32c_be_n(numbers, bytes, key);
    const struct iovec parts[] = {{&check, sizeof check}, {(void *)numbers, bytes}};
    const bool written = writev(file, parts, 2) == (ssize_t)(sizeof check + bytes);
    if (close(file) != 0 || !written || rename(temporary, path) != 0)
        unlink(temporary);
}
