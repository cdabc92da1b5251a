/* Bulk copies of items: between devices when a cut moves, and to and from the program. */
#ifndef YOKE_TRANSFER_H
#define YOKE_TRANSFER_H

#include "runtime/domain.h"

/** Set up the staging buffers, through which slabs are copied a few megabytes at a time. */
void transfer_open(yoke_runtime *runtime);
void transfer_close(yoke_runtime *runtime);

/** Submit a copy from one part's slab to another's. */
void transfer_between(yoke_array *array, int from, int to, struct range items);

#endif
