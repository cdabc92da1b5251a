/* A job is one StarPU task: a list of operations, and the buffers that they use.
 *
 * One job at a time is drafted, between job_begin() and job_submit(). A failure is recorded in the
 * runtime and drops the job, so the steps between need no checks. */
#ifndef YOKE_JOB_H
#define YOKE_JOB_H

#include "runtime/op.h"

#include <starpu.h>

struct device;
struct line;

/** The totals of a group of jobs. The runtime's lock guards them. */
struct tally {
    int64_t pending;
    double first_start, last_end;
    double effort; /**< that host codelets stated */
    double *busy;  /**< seconds for each device */
};

/** Where a job runs and what it counts towards. */
struct job_spec {
    const struct device *owner;  /**< nullptr leaves the choice to the scheduler */
    bool tile;                   /**< with no owner: one of many like jobs, rather than unsplit */
    const yoke_codelet *codelet; /**< with no owner: what it calls, if anything */
    size_t size;                 /**< with no owner: a measure of its work, to tell sizes apart */
    double part; /**< where there are slivers, a tile's size over that of a full one; else 0 */
    const struct device *prober; /**< the team that is to be timed on this sliver */
    struct tally *tally;         /**< or nullptr */
};

struct draft {
    struct job_spec spec;
    struct line *line; /**< of the GPU's piece that it touches; or nullptr */
    struct trip trip;
    struct op *ops;
    int op_count, op_room;
    struct starpu_data_descr *buffers;
    int buffer_count, buffer_room;
    struct op overflow; /**< written instead when memory has run out */
};

void job_begin(yoke_runtime *runtime, struct job_spec spec);

/** Declare an access to a buffer, and return the place of its start. */
struct place job_use(yoke_runtime *runtime, starpu_data_handle_t handle,
                     enum starpu_data_access_mode mode);

/** Append an operation, all zero but for its kind. It is valid until the next is appended. */
struct op *job_add(yoke_runtime *runtime, enum op_kind kind);

void job_copy(yoke_runtime *runtime, struct place to, struct place from, size_t bytes);
void job_zero(yoke_runtime *runtime, struct place place, size_t bytes);

/** Submit the draft, to run its list `loops` times. */
void job_submit(yoke_runtime *runtime, int64_t loops);

void job_free_draft(struct draft *draft);

/** StarPU's entry point, for both kinds of worker. */
void job_run(void *buffers[], void *argument);

#endif
