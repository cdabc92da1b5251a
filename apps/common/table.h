/* Reading named columns of numbers from a CSV file, as people and spreadsheets save them.
 *
 * The header is the first line that has all the names, in any order and case; it also settles the
 * separator. Lines before it, blank rows and comments after '#' are passed over. */
#ifndef APPS_TABLE_H
#define APPS_TABLE_H

#include "yoke.h"

enum { TABLE_MOST_NAMES = 16 };

struct table_spec {
    const char *const *names;
    int count;
    /** Gets a row's finite values in the order of `names`. The file and line are put in front of
     *  the message of any error that it returns. */
    yoke_status (*take_row)(void *context, const double values[]);
    void *context;
};

/** `*other_columns` tells whether the file has columns that were not asked for. */
yoke_status table_read(const char *path, const struct table_spec *spec, bool *other_columns);

#endif
