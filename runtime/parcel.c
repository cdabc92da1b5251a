#include "runtime/parcel.h"

#include "runtime/engine.h"

#include <stdlib.h>

starpu_data_handle_t parcel_buffer(yoke_runtime *runtime, struct parcel *parcel, int index,
                                   size_t bytes)
{
    if (index >= parcel->count) {
        const int count = 2 * index + 2;
        starpu_data_handle_t *buffers =
            reallocarray(parcel->buffers, (size_t)count, sizeof(starpu_data_handle_t));
        if (!buffers) {
            runtime_fail(runtime, "out of memory");
            return nullptr;
        }
        parcel->buffers = buffers;
        while (parcel->count < count)
            buffers[parcel->count++] = nullptr;
    }
    return parcel->buffers[index] = parcel->buffers[index] ?: engine_pooled_buffer(bytes);
}

void parcel_route(starpu_data_handle_t buffer, uint32_t mask)
{
    if (buffer)
        starpu_data_set_wt_mask(buffer, mask);
}

void parcel_free(struct parcel *parcel)
{
    for (int i = 0; i < parcel->count; i++)
        engine_free(&parcel->buffers[i]);
    free(parcel->buffers);
    *parcel = (struct parcel){};
}
