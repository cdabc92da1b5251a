/* What submitting one task and repeating several have in common. */
#ifndef YOKE_SUBMIT_H
#define YOKE_SUBMIT_H

#include "runtime/layout.h"

/** Refuse a task that is malformed or that no device can run. `kinds` is narrowed to the devices
 *  that can. */
yoke_status task_check(const yoke_task *task, enum kinds *kinds);

/** Give the arrays of checked tasks their memory, and start the clock if these are the first. */
yoke_status tasks_prepare(const yoke_task tasks[], int count, enum kinds kinds);

#endif
