/* A row of StarPU buffers, each made at its first use. All zero is an empty one. */
#ifndef YOKE_PARCEL_H
#define YOKE_PARCEL_H

#include "runtime/runtime.h"

struct parcel {
    starpu_data_handle_t *buffers;
    int count;
};

/** Buffer `index`, which always has the same `bytes`. nullptr, with the run failed, if out of
 * memory.
 */
starpu_data_handle_t parcel_buffer(yoke_runtime *runtime, struct parcel *parcel, int index,
                                   size_t bytes);

/** Send such a buffer to the devices of an engine_mask() whenever it is written. */
void parcel_route(starpu_data_handle_t buffer, uint32_t mask);

/** Free the buffers once their tasks are done, and leave it empty. */
void parcel_free(struct parcel *parcel);

#endif
