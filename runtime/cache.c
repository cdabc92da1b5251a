#include "runtime/cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
