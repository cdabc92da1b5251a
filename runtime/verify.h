/* The `verify` option: trying codelets against what they declare, and one device against another.
 *
 * A codelet is tried at its 1st, 2nd, 10th, 100th, ... task. All ranks make the same calls. */
#ifndef YOKE_VERIFY_H
#define YOKE_VERIFY_H

#include "yoke.h"

/** Count a task that is about to be submitted, and try it if that is due. */
yoke_status verify_task(const yoke_task *task);

/** How many iterations of a loop may pass before one of its tasks is due. */
int64_t verify_interval(const yoke_loop *loop);

/** Count iterations that were submitted without verify_task(). */
void verify_count(const yoke_loop *loop, int64_t iterations);

#endif
