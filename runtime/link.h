/* Buffers to and from other ranks, through StarPU-MPI.
 *
 * A message waits for the jobs before it on its buffer, as a job does. Between two ranks, the nth
 * send meets the nth receive. Ranks are numbered within the group. A buffer that is sent must be
 * under 2 GiB. */
#ifndef YOKE_LINK_H
#define YOKE_LINK_H

#include "runtime/runtime.h"

/** After StarPU has started, and before it stops. With one rank they do nothing. */
yoke_status link_open(yoke_runtime *runtime);
void link_close(yoke_runtime *runtime);

/** Send at once. If the other rank is not ready, it keeps the message until it is. */
void link_send(yoke_runtime *runtime, starpu_data_handle_t buffer, int rank);

/** Send only when the other rank is ready, so that a long copy piles up nowhere. */
void link_hand_over(yoke_runtime *runtime, starpu_data_handle_t buffer, int rank);

void link_receive(yoke_runtime *runtime, starpu_data_handle_t buffer, int rank);

#endif
