#ifndef YOKE_FOREIGN_H
#define YOKE_FOREIGN_H

#include "yoke.h"

/** If a task's codelet is from yoke_starpu_adapt(), refuse arrays that it cannot be shown. */
yoke_status foreign_check(const yoke_task *task);

#endif
