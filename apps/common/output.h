/* Writing files so that each is either complete or as it was before. */
#ifndef APPS_OUTPUT_H
#define APPS_OUTPUT_H

#include "yoke.h"

#include <stdio.h>

/** Refuse, before a long run, a path that could not be written after it. */
yoke_status output_check(const char *path);

/** Whether two paths, either of which may be NULL or not exist yet, name one regular file. */
bool output_same_file(const char *a, const char *b);

/** `write` need not check for errors: the stream keeps them. */
yoke_status output_write(const char *path, void (*write)(FILE *file, const void *data),
                         const void *data);

#endif
