/* Bulk copies of items: between devices and ranks when a cut moves, and to and from the program. */
#ifndef YOKE_TRANSFER_H
#define YOKE_TRANSFER_H

#include "runtime/domain.h"

/** One end of a copy: this rank's parts under a cut, the program's memory, or else another rank. */
struct end {
    const struct range *cut;
    char *host; /* the copy's first item */
    int rank;
};

/** Set up the staging buffers, through which slabs are copied a few megabytes at a time. */
void transfer_open(yoke_runtime *runtime);
void transfer_close(yoke_runtime *runtime);

/** Copy items through the staging buffers. */
void transfer_items(yoke_array *array, struct end from, struct end to, struct range items);

/** Submit the copies from the present cut to `cut`; with `migrating`, also those that the spread's
 *  proposal needs between ranks. Wait for them before the array is used. */
void transfer_to_new_owners(yoke_array *array, const struct range cut[], bool migrating);

/** Copy between the program's memory and a buffer, once the buffer's jobs are done. */
void transfer_with_host(yoke_runtime *runtime, starpu_data_handle_t buffer, size_t offset,
                        char *host, size_t bytes, enum starpu_data_access_mode mode);

/** Submit a copy of some of this rank's items to the start of a buffer. */
void transfer_pack(yoke_array *array, struct range items, starpu_data_handle_t buffer);

#endif
