/* A file that a run appends to, and that a resumed run cuts back to what its checkpoint vouches
 * for. */
#ifndef APPS_LEDGER_H
#define APPS_LEDGER_H

#include "yoke.h"

#include <stdio.h>

/** In doubles, for a checkpoint. */
struct extent {
    double bytes, crc;
};

/** Set the first two, and leave the rest zero. */
struct ledger {
    const char *path;
    struct extent *extent;
    bool open;
    int descriptor;
};

/** Refuse a file that does not begin as its extent says. */
yoke_status ledger_check(const struct ledger *ledger);

/** Open it, and cut it back to its extent. */
yoke_status ledger_rewind(struct ledger *ledger);

yoke_status ledger_append(struct ledger *ledger, const char *text, size_t size);

/** Append what `print` writes. */
yoke_status ledger_print(struct ledger *ledger, void (*print)(FILE *file, const void *context),
                         const void *context);

/** Wait until all that was appended is on the disk. */
yoke_status ledger_flush(const struct ledger *ledger);

void ledger_close(struct ledger *ledger);

#endif
