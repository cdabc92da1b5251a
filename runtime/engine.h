/* Starting and stopping StarPU, with exactly the planned workers. */
#ifndef YOKE_ENGINE_H
#define YOKE_ENGINE_H

#include "runtime/runtime.h"

/** Stop the engine even if this fails. */
yoke_status engine_start(yoke_runtime *runtime);
void engine_stop(yoke_runtime *runtime);

/** A StarPU buffer with no contents yet. */
starpu_data_handle_t engine_buffer(size_t bytes);

/** Like engine_buffer(), but rounded up so that buffers of changing sizes reuse memory. */
starpu_data_handle_t engine_pooled_buffer(size_t bytes);

/** Have a buffer's memory allocated on a node now, which for pinned memory takes milliseconds. */
void engine_allocate(starpu_data_handle_t handle, unsigned node);

/** Free a buffer, or nothing, once its tasks are done; and set it to nullptr. */
void engine_free(starpu_data_handle_t *handle);

unsigned engine_node(const struct device *device);

/** The write-through mask that sends a buffer to a device as soon as it is written. StarPU would
 *  otherwise wait until its reader was ready, which is too late to hide the copy. */
uint32_t engine_mask(const struct device *device);

#endif
