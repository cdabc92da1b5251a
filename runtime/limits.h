/* What the kernel and this process's control groups leave it, which hwloc does not report. */
#ifndef YOKE_LIMITS_H
#define YOKE_LIMITS_H

#include <stdint.h>

struct limits {
    int cores;       /**< whole cores in the CPU quota, at least 1; INT_MAX without a quota */
    uint64_t memory; /**< bytes */
};

/** `root` goes in front of /proc and /sys: "" for this machine. */
struct limits limits_read(const char *root);

#endif
