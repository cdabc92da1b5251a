/* Numbers that are found by name, in any letter case. */
#ifndef PHYLO_NAMES_H
#define PHYLO_NAMES_H

#include "apps/common/pool.h"

/** All zero at first. */
struct names {
    void *tree;
};

/** `name` must outlast the names. It replaces any that differs from it only in case. */
yoke_status names_put(struct names *names, const char *name, int number);

/** Or -1. */
int names_find(const struct names *names, const char *name);

void names_free(struct names *names);

#endif
