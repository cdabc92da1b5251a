/* The state of a started runtime, shared by the files of this folder. */
#ifndef YOKE_RUNTIME_H
#define YOKE_RUNTIME_H

#include "runtime/job.h"
#include "runtime/machine.h"
#include "runtime/world.h"
#include "sched/schedulers.h"
#include "yoke.h"

#include <pthread.h>
#include <starpu.h>
#include <stdatomic.h>

enum {
    MOST_GPUS = 64,
    MOST_DEVICES = STARPU_NMAXWORKERS,
    MOST_TILES = 512,
    MESSAGE_BYTES = 1024,
    MOST_PENDING = 8192, /* jobs and messages; a program further ahead waits until half are done */
    STAGING_BUFFERS = 4,
    STAGING_BYTES = 4 << 20 /* the largest that StarPU serves from its pool of pinned memory */
};

/** The kinds of device that can do some work. */
enum kinds { KIND_CPU = 1, KIND_GPU = 2, KIND_ANY = 3 };

/** The sum of a rank's devices. */
struct peer {
    int teams, gpus;
    bool helper;
    double guess;
};

/** What a rank's split is among. Teams come first, then GPUs. */
struct device {
    yoke_device_info info;
    struct worker *worker; /**< its first; only a StarPU policy's cores are more than one */
    int workers;
    int card;          /**< a GPU's CUDA number */
    int holders;       /**< ranks that share a GPU */
    bool can_spill;    /**< a GPU can reach pieces in main memory */
    double guess;      /**< its speed in cores, before anything is timed */
    double share;      /**< from the `split` option */
    int64_t slow_from; /**< the iteration at which `info.slowdown` starts */
    uint64_t held;     /**< bytes of slabs, in its own memory */
    uint64_t spilled;  /**< and in main memory */
    atomic_int pieces; /**< domains that it owns a piece of */
    double work;       /**< items computed; `info.history` counts items too */
    double busy;       /**< seconds, summed over its workers */
};

static inline enum kinds device_kind(const struct device *device)
{
    return device->info.gpu ? KIND_GPU : KIND_CPU;
}

static inline bool device_is(const struct device *device, enum kinds kinds)
{
    return kinds & device_kind(device);
}

/** A thread of StarPU's: a team's leader or a GPU's driver. */
struct worker {
    struct device *device;
    int id; /**< StarPU's */
    const struct core *cores;
    int threads;
    struct team *team;
    struct gpu *gpu;
    double last_end;
};

struct yoke_runtime {
    yoke_options options; /**< its strings are not kept */
    struct scheduler scheduler;
    bool hand_split;
    bool recalled;     /**< some cut came from the cache */
    bool helper;       /**< the one team is there only for host codelets */
    uint32_t settings; /**< a hash of the options that all ranks share */
    struct machine machine;
    char notice[MESSAGE_BYTES];

    struct device *devices;
    int device_count, team_count;
    struct worker *workers;
    int worker_count;
    struct worker *worker_of[STARPU_NMAXWORKERS]; /**< by StarPU's id */

    int spare_cores; /**< how many drivers' cores the last team may borrow */
    int idle_core;   /**< for threads that mostly wait: MPI's, and the one that submits */
    struct engine *engine;

    struct peer *peers;  /**< every rank's */
    unsigned peer_kinds; /**< bit k is set if some rank has just the kinds k */
    int groups;
    struct link *link;
    struct mail *mail;

    struct yoke_domain *domains;
    struct yoke_domain *scalars;
    struct yoke_domain *latest; /**< of the last split task */
    struct kernel *kernels;
    struct draft draft;
    struct staging {
        starpu_data_handle_t buffers[STAGING_BUFFERS];
        int next;
    } staging[2];  /**< the second is for what comes from other ranks */
    int64_t steps; /**< of all loops so far */
    int64_t moves, cuts;
    double first_submit;
    double moving_seconds;
    double array_bytes, most_array_bytes;

    struct account *accounts;
    yoke_device_info *described;
    yoke_work *described_work;

    /* Workers write what follows, and the devices' and epochs' totals, under the lock. */
    pthread_mutex_t lock;
    pthread_cond_t progress;
    int64_t pending; /**< jobs and messages submitted and not finished */
    int64_t finished;
    double last_end;
    double period; /**< of the devices' histories */
    yoke_span *spans;
    int span_count;
    atomic_bool failed;
    char failure[MESSAGE_BYTES];
};

/** Seconds on a monotonic clock. */
double clock_seconds(void);

/** Record a failure from any thread. The first one stands, and later jobs are dropped. */
[[gnu::format(printf, 2, 3)]] void runtime_fail(yoke_runtime *runtime, const char *format, ...);

/** Whether it has failed in a way that no wait would see the end of. */
bool runtime_stranded(const yoke_runtime *runtime);

/** YOKE_OK, or the recorded failure. */
yoke_status runtime_status(yoke_runtime *runtime);

/** Under the lock: lower a count of pending work, and wake whoever waits for it. */
void runtime_count_down(yoke_runtime *runtime, int64_t *pending);

/** Wait until `*pending` is at most `most`, which is 0 or half of MOST_PENDING. */
void runtime_wait_for(yoke_runtime *runtime, const int64_t *pending, int64_t most);

#define REQUIRE_MEMORY(pointer) YOKE_REQUIRE(pointer, YOKE_ERR_RUN, "out of memory")

#endif
