/* Yoke's StarPU policy: pieces go to their owners, unsplit tasks to the earliest finish, and tiles
 * to whichever device asks, in shrinking chunks. Workers are named by StarPU's ids. */
#ifndef YOKE_POLICY_H
#define YOKE_POLICY_H

#include <starpu.h>

enum { PLACE_EARLIEST = -1, PLACE_CHUNKED = -2 };

/** The length that StarPU's GPU pipeline must have. The policy leaves its last slot empty, because
 *  a driver whose pipeline is full starts no copy until a kernel ends. */
#define POLICY_PIPELINE 3

/** What one worker takes for one kind and size of task. */
struct cost {
    double seconds;
    double spent; /**< on all of them */
    int sent;     /**< tasks given to it, up to the few that calibrate it */
    int timed;
};

/** Tasks that a GPU takes in the order of their submission. Its stream keeps that order, so one can
 *  be launched before the last has ended, which StarPU's dependencies would not allow. It starts as
 *  all zero. */
struct line {
    int64_t joined, admitted;
    struct starpu_task_list early; /**< ready before their turn, in order */
};

/** Every task's `cl_arg` starts with this. */
struct placement {
    int worker;         /**< the owner, or one of PLACE_* */
    struct cost *costs; /**< for PLACE_*: one for each worker, shared by like tasks */
    bool cheap;         /**< it can be tried at once on any kind of worker */
    /** If positive, the tile is this part of a full one, and teams are timed on slivers first. */
    double part;
    int prober;        /**< the worker whose sliver it is, or -1 */
    struct line *line; /**< or nullptr */
    /* The policy's own: */
    int64_t turn;
    double booked;
    bool fetching;
};

/** Reset the policy, and return it for starpu_conf. */
struct starpu_sched_policy *policy_start(void);

/** State a worker's likely speed. */
void policy_guess(int worker, double cores);

/** Call before submitting a task. */
void policy_expect(struct placement *placement);

/** Call on the worker when it has finished a task. */
void policy_done(const struct placement *placement, int worker, double seconds);

/** Workers with nothing to wait for sleep, but their threads also drive StarPU's copies. Bracket
 *  any copy that no task asked for with +1 and -1. */
void policy_keep_awake(int change);

/** Whether a worker has no use for its core at present. */
bool policy_idle(int worker);

#endif
