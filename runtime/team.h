/* Running a job's operations on a team of pinned OpenMP threads. */
#ifndef YOKE_TEAM_H
#define YOKE_TEAM_H

#include "runtime/runtime.h"

/** Start `worker->team`. Like the rest, call it on the worker's thread. */
yoke_status team_open(yoke_runtime *runtime, struct worker *worker);
void team_close(struct team *team);
void team_run(struct team *team, const struct program *program);

#endif
