/* Writing files so that each is either complete or as it was before. Only rank 0 writes; on the
 * others these calls do nothing. */
#ifndef APPS_OUTPUT_H
#define APPS_OUTPUT_H

#include "yoke.h"

#include <jansson.h>
#include <limits.h>
#include <stdio.h>

struct output {
    const char *path;
    FILE *file;                        /**< nullptr on the other ranks */
    char target[2 * PATH_MAX];         /**< with links followed, so that they survive */
    char temporary[2 * PATH_MAX + 16]; /**< the name of `file`; empty for a pipe or a device */
};

/** Refuse, before a long run, a path that could not be written after it. Removes what a run that
 *  was killed left of its own attempt. */
yoke_status output_check(const char *path);

/** Whether two paths, either of which may be nullptr or not exist yet, name one regular file. */
bool output_same_file(const char *a, const char *b);

yoke_status output_open(struct output *output, const char *path);

/** Put the file in place if `status` is YOKE_OK, and else drop it and return `status`. Writes need
 *  no checks of their own: the stream keeps their errors. */
yoke_status output_close(struct output *output, yoke_status status);

/** Make a new folder under TMPDIR, whose name begins with `stem`. On failure `path` is empty. */
yoke_status output_make_folder(const char *stem, char path[PATH_MAX]);

/** Write some text for HTML or XML, with each character that is in `special` as a reference. */
void output_escaped(FILE *file, const char *text, size_t length, const char *special);

/** Write an object: indented, but for members that are too long to read, which take a line each. */
yoke_status output_json(const char *path, json_t *object);

#endif
