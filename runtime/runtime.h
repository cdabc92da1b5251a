/* The state of a started runtime, shared by the files of this folder. */
#ifndef YOKE_RUNTIME_H
#define YOKE_RUNTIME_H

#include "runtime/job.h"
#include "runtime/machine.h"
#include "sched/schedulers.h"
#include "yoke.h"

#include <pthread.h>
#include <starpu.h>
#include <stdatomic.h>

enum {
    MOST_GPUS = 64,
    MOST_TILES = 512,
    MESSAGE_BYTES = 1024,
    STAGING_BUFFERS = 4,
    STAGING_BYTES = 4 << 20 /* the largest that StarPU serves from its pool of pinned memory */
};

/** What the split is among. Teams come first, then GPUs. */
struct device {
    yoke_device_info info;
    struct worker *worker; /**< its first; only a StarPU policy's cores are more than one */
    int workers;
    int card;          /**< a GPU's CUDA number */
    double guess;      /**< its speed in cores, before anything is timed */
    double share;      /**< from the `split` option */
    int64_t slow_from; /**< the iteration at which `info.slowdown` starts */
    uint64_t held;     /**< bytes of slabs */
    atomic_int pieces; /**< domains that it owns a piece of */
    double work;       /**< items computed */
    double busy;       /**< seconds, summed over its workers */
};

/** A thread of StarPU's: a team's leader or a GPU's driver. */
struct worker {
    struct device *device;
    int id; /**< StarPU's */
    const int *cores;
    int threads;
    struct team *team;
    struct gpu *gpu;
    double last_end;
};

struct yoke_runtime {
    yoke_options options; /**< its strings are not kept */
    struct scheduler scheduler;
    bool hand_split;
    struct machine machine;
    char notice[MESSAGE_BYTES];

    struct device *devices;
    int device_count, team_count;
    struct worker *workers;
    int worker_count;
    struct worker *worker_of[STARPU_NMAXWORKERS]; /**< by StarPU's id */
    int spare_cores; /**< how many drivers' cores the last team may borrow */
    struct engine *engine;

    struct yoke_domain *domains;
    struct yoke_domain *scalars;
    struct yoke_domain *latest; /**< of the last split task */
    struct kernel *kernels;
    struct draft draft;
    starpu_data_handle_t staging[STAGING_BUFFERS];
    int next_staging;
    int64_t iterations; /**< of all loops so far */
    int64_t moves;
    double first_submit;
    yoke_device_info *described;

    /* Workers write what follows, and the devices' and epochs' totals, under the lock. */
    pthread_mutex_t lock;
    pthread_cond_t progress;
    int64_t pending; /**< jobs submitted and not finished */
    int64_t finished;
    double last_end;
    atomic_bool failed;
    char failure[MESSAGE_BYTES];
};

/** Seconds on a monotonic clock. */
double clock_seconds(void);

/** Record a failure from any thread. The first one stands, and later jobs are dropped. */
void runtime_fail(yoke_runtime *runtime, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/** YOKE_OK, or the recorded failure. */
yoke_status runtime_status(yoke_runtime *runtime);

/** Wait until `*pending`, which the lock guards, is at most `most`. */
void runtime_wait_for(yoke_runtime *runtime, const int64_t *pending, int64_t most);

#define REQUIRE_MEMORY(pointer) YOKE_REQUIRE(pointer, YOKE_ERR_RUN, "out of memory")

#endif
