/* A split task's writing of a whole array that has an item for each of its own.
 *
 * Each piece writes a buffer, and those of all ranks are then copied into the array. A piece that
 * is the whole domain writes it directly. */
#ifndef YOKE_COLLECT_H
#define YOKE_COLLECT_H

#include "runtime/domain.h"

/** Refuse a task whose buffers would not fit a message or a GPU. */
yoke_status collect_check(const yoke_task *task);

/** Declare the draft job's access to what a piece writes, and return the place of an item there. */
struct place collect_use(const yoke_domain *domain, int part, yoke_array *whole, int64_t item,
                         enum starpu_data_access_mode mode);

/** Once the pieces' jobs are submitted. */
void collect_finish(const yoke_domain *domain, yoke_array *whole);

#endif
