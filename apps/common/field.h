/* An array seen as a grid of reals, and its passage to and from a file that rank 0 has open. */
#ifndef APPS_FIELD_H
#define APPS_FIELD_H

#include "yoke.h"

/** Some planes with no padding, on rank 0. */
struct planes {
    int64_t first, count;
    void *values;
    size_t bytes;
};

struct field;
typedef yoke_status plane_maker(const struct field *field, const struct planes *planes);

/** An item is a plane of `ny` rows, each of `nx` values padded to `pitch`. */
struct field {
    const char *name; /**< letters, digits and '_' */
    yoke_array *array;
    int64_t nx, ny, nz, pitch;
    size_t value_size; /**< of a float or a double */
    bool whole;        /**< every rank has all of it */
    void *host;   /**< in place of an array, and not padded; on rank 0 alone unless it is whole */
    int64_t band; /**< planes in an item, if there are several; those past `nz` are zero */
    /** For reading, in place of an array: all ranks call it, and rank 0 fills in the planes. */
    plane_maker *make;
    void *context;
    int64_t
        every; /**< in a checkpoint: it has a plane for step 0, and one more after each so many */
};

typedef yoke_status planes_function(void *context, const struct planes *planes);

/** All ranks call these, and rank 0 has `function` called for a few planes at a time. */

/** Give it planes [first, first + count), where `first` begins an item. */
yoke_status field_read(const struct field *field, int64_t first, int64_t count,
                       planes_function *function, void *context);

/** Have it fill in every plane. With `keep` false they are dropped, and the array is untouched. */
yoke_status field_fill(const struct field *field, bool keep, planes_function *function,
                       void *context);

#endif
