/* Set-up work on this rank's cores, while the runtime's teams have nothing to do. */
#ifndef APPS_THREADS_H
#define APPS_THREADS_H

#include "yoke.h"

enum { MOST_THREADS = 64 };

/** `thread` is under MOST_THREADS, and no two calls have the same one at once. */
typedef yoke_status threads_function(void *context, int64_t index, int thread);

int threads_count(void);

/** Call the function for each index under `count`. Returns the failure of the lowest that fails. */
yoke_status threads_run(int64_t count, threads_function *function, void *context);

/** End the threads before tasks are submitted: OpenMP's teams wake slowly while there are more
 *  threads than cores. */
void threads_end(void);

#endif
