#include "runtime/limits.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static FILE *open_in(const char *folder, const char *name)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "re");
}

/* The positive number in field `field` of the first line that starts with `key`; else infinity. */
static double read_number(const char *folder, const char *name, const char *key, int field)
{
    FILE *file = open_in(folder, name);
    if (!file)
        return INFINITY;
    double value = 0;
    char line[256];
    while (value == 0 && fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0) {
            char *at = line + strlen(key);
            for (int i = 0; i <= field; i++)
                value = strtod(at, &at);
        }
    fclose(file);
    return value > 0 ? value : INFINITY;
}

/* Apply the limits of a group and of each group above it, under their cgroup 2 and 1 names. */
static void apply_group(const char *mount, const char *group, double *cores, double *memory)
{
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s", mount, group) >= (int)sizeof folder)
        return;
    for (char *end = folder + strlen(folder); end; end = strrchr(folder + strlen(mount), '/')) {
        *end = '\0';
        /* With no quota these are infinity over infinity, and fmin passes over a NaN. */
        *cores = fmin(*cores, read_number(folder, "cpu.max", "", 0) /
                                  read_number(folder, "cpu.max", "", 1));
        *cores = fmin(*cores, read_number(folder, "cpu.cfs_quota_us", "", 0) /
                                  read_number(folder, "cpu.cfs_period_us", "", 0));
        *memory = fmin(*memory, read_number(folder, "memory.max", "", 0));
        *memory = fmin(*memory, read_number(folder, "memory.limit_in_bytes", "", 0));
    }
}

struct limits limits_read(const char *root)
{
    double cores = INT_MAX;
    double memory = fmin(0x1p62, 1024 * read_number(root, "proc/meminfo", "MemAvailable:", 0));

    struct rlimit addresses;
    if (getrlimit(RLIMIT_AS, &addresses) == 0)
        memory = fmin(memory, (double)addresses.rlim_cur);

    FILE *groups = open_in(root, "proc/self/cgroup");
    char line[PATH_MAX];
    while (groups && fgets(line, sizeof line, groups)) {
        /* "NUMBER:CONTROLLERS:GROUP", with no controllers under cgroup 2. */
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        if (!group)
            continue;
        char mount[PATH_MAX];
        snprintf(mount, sizeof mount, "%s/sys/fs/cgroup/%s", root, controllers);
        apply_group(mount, group, &cores, &memory);
    }
    if (groups)
        fclose(groups);
    return (struct limits){(int)fmax(1, cores), (uint64_t)memory};
}
