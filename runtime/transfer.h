/* Bulk copies of items: between devices and ranks when a cut moves, and to and from the program. */
#ifndef YOKE_TRANSFER_H
#define YOKE_TRANSFER_H

#include "runtime/domain.h"

/** Set up the staging buffers, through which slabs are copied a few megabytes at a time. */
void transfer_open(yoke_runtime *runtime);
void transfer_close(yoke_runtime *runtime);

/** Submit the copies from the present cut to `cut`; with `migrating`, also those that the spread's
 *  proposal needs between ranks. Wait for them before the array is used. */
void transfer_to_new_owners(yoke_array *array, const struct range cut[], bool migrating);

/** Copy between the program's memory and a buffer, once the buffer's jobs are done. */
void transfer_with_host(yoke_runtime *runtime, starpu_data_handle_t buffer, size_t offset,
                        char *host, size_t bytes, enum starpu_data_access_mode mode);

/** Submit a copy of some of this rank's items to the start of a buffer. */
void transfer_pack(yoke_array *array, struct range items, starpu_data_handle_t buffer);

#endif
