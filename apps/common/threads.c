#include "apps/common/threads.h"

#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

int threads_count(void)
{
    cpu_set_t cores;
    const int threads = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return threads < MOST_THREADS ? threads : MOST_THREADS;
}

yoke_status threads_run(int64_t count, threads_function *function, void *context)
{
    _Atomic int64_t failed = count;
    yoke_status status = YOKE_OK;
    char message[1024] = "";
#pragma omp parallel for num_threads(threads_count()) if (count > 1) schedule(dynamic)
    for (int64_t index = 0; index < count; index++) {
        const yoke_status own =
            index < failed ? function(context, index, omp_get_thread_num()) : YOKE_OK;
        if (own == YOKE_OK)
            continue;
#pragma omp critical
        if (index < failed) {
            failed = index;
            status = own;
            snprintf(message, sizeof message, "%s", yoke_error());
        }
    }
    return status == YOKE_OK ? YOKE_OK : YOKE_FAIL(status, "%s", message);
}

void threads_end(void)
{
    omp_pause_resource(omp_pause_soft, omp_get_initial_device());
}
