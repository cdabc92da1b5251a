/* Reading a text file, which may be gzipped, in blocks of whole lines. A byte-order mark is
 * dropped, and every kind of line ending comes out as a line feed, perhaps after a space. */
#ifndef APPS_TEXT_H
#define APPS_TEXT_H

#include "apps/common/pool.h"

#include <zlib.h>

struct text {
    const char *path;
    size_t longest; /**< bytes in a line; a whole number of MiB */
    gzFile file;
    char *buffer;
    size_t room, held, given;
    bool begun, ended;
};

/** Close it even if this fails. */
yoke_status text_open(struct text *text, const char *path, size_t longest);
void text_close(struct text *text);

/** The next block, which ends with a line feed and lasts until the next call. `*length` is 0 at the
 *  end of the file. */
yoke_status text_next(struct text *text, char **block, size_t *length);

/** All of a file of up to `most` bytes, a whole number of MiB, as one string. */
yoke_status text_read_all(struct pool *pool, const char *path, size_t most, const char **out);

#endif
