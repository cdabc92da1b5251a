/* The table of schedulers: Yoke's own, the program's, and then StarPU's policies. */
#ifndef YOKE_SCHEDULERS_H
#define YOKE_SCHEDULERS_H

#include "yoke.h"

enum cutting {
    CUT_ADAPTIVE, /**< a piece for each device, moved whenever that pays */
    CUT_ONCE,     /**< a piece for each device, moved once after the first timing */
    CUT_TILES     /**< equal tiles with no owner, which StarPU stores and moves */
};

struct scheduler {
    const char *name;
    const char *summary;
    enum cutting cutting;
    bool no_cpus;
    bool no_gpus;
    bool starpu;                  /**< `name` is a StarPU policy, which replaces Yoke's */
    const yoke_scheduler *custom; /**< the program's own, which cuts among a rank's devices */
};

/** Scheduler number `index`; the first is the default. False past the last. */
bool scheduler_at(int index, struct scheduler *out);

/** False if there is no such name. */
bool scheduler_named(const char *name, struct scheduler *out);

#endif
