/* Turning a checked task into the jobs of its pieces. */
#ifndef YOKE_LOWER_H
#define YOKE_LOWER_H

#include "runtime/domain.h"

int task_array_count(const yoke_task *task);

bool task_uses(const yoke_task *task, yoke_access access);

/** The domain that a task computes over: that of its split arrays, or else of its first. */
yoke_domain *task_domain(const yoke_task *task);

/** Whether a split task writes its items of array `a`, which is whole. */
bool task_collects(const yoke_task *task, int a);

/** Add a call to the draft job, complete but for its views. */
struct op *lower_call(const yoke_task *task, struct range items, int visit);

/** Submit the jobs of a task. */
void lower_task(const yoke_task *task, struct tally *tally);

/** Add a task, whose domain is all in one piece, to the draft job. */
void lower_into_draft(const yoke_task *task);

/** Have the draft job, which is still empty, run in trips through its GPU's windows. */
void lower_windows_into_draft(const yoke_domain *domain);

#endif
