/* The operations that a device carries out, in order, within one StarPU task. */
#ifndef YOKE_OP_H
#define YOKE_OP_H

#include "partition/trip.h"
#include "yoke.h"

#include <math.h>

#ifdef __CUDACC__
#define OP_INLINE static inline __host__ __device__
#else
#define OP_INLINE static inline
#endif

enum op_kind {
    OP_CALL,
    OP_COPY,    /**< `bytes` from view 1 to view 0 */
    OP_HOPS,    /**< `bytes` in all from view 1 to view 0, as the hops of view 2 say */
    OP_ZERO,    /**< `bytes` at view 0 */
    OP_RESET,   /**< set the doubles of view 0 to the identity of `reduction` */
    OP_COMBINE, /**< reduce the doubles of view 1 into those of view 0 */
    OP_WINDOW   /**< before a trip's calls: the items at view 0 pass through `bytes` at view 1 */
};

/** A place in a slab; or in a StarPU buffer, whose address is known only when the task starts. */
struct place {
    char *slab;
    int buffer; /**< the index among the task's buffers, if `slab` is nullptr */
    size_t offset;
};

/** Part of an OP_HOPS; in bytes, each a multiple of 4. */
struct hop {
    int64_t to, from, bytes;
};

struct op {
    enum op_kind kind;
    size_t bytes;
    yoke_access reduction;
    int view_count;
    struct place places[YOKE_MAX_ARRAYS];

    unsigned follows;          /**< a bit for each view that holds the items being computed */
    bool split;                /**< its items may be divided among threads */
    int64_t grain;             /**< in multiples of this */
    const struct ruler *ruler; /**< and by this, unless it is nullptr */
    const int64_t *starts[YOKE_MAX_ARRAYS]; /**< of each ragged view; in host memory */
    double work;                            /**< items computed */
    double *account;                        /**< the codelet's, for each device; or nullptr */
    yoke_call call;
    alignas(16) char args[YOKE_MAX_ARGS];
};

/** What a worker is handed. */
struct program {
    const struct op *ops;
    int count;
    int64_t loops;    /**< times to run the whole list */
    double stretch;   /**< the factor by which to take longer than needed */
    bool timed;       /**< a GPU is to time it, for gpu_times() */
    struct trip trip; /**< of depth 0, unless a GPU is to run the calls in trips */
};

/** What a GPU's batch can hold of host codelets: their calls, and copies of their arrays. */
enum { MOST_HOST_CALLS = 32, MIRROR_BYTES = 2 << 20 };

OP_INLINE size_t mirror_bytes(size_t array_bytes)
{
    return (array_bytes + 127) / 128 * 128;
}

OP_INLINE bool op_is_host(const struct op *op)
{
    return op->kind == OP_CALL && op->call.codelet->host;
}

OP_INLINE bool is_reduction(yoke_access access)
{
    return access >= YOKE_SUM && access <= YOKE_MIN;
}

/** Whether an access writes an array's own items. */
OP_INLINE bool writes(yoke_access access)
{
    return access == YOKE_WRITE || access == YOKE_UPDATE;
}

OP_INLINE bool changes(yoke_access access)
{
    return writes(access) || is_reduction(access) || access == YOKE_SCRATCH;
}

/** Whether what the items held is lost. */
OP_INLINE bool overwrites(yoke_access access)
{
    return access == YOKE_WRITE || access == YOKE_SCRATCH;
}

OP_INLINE double reduction_identity(yoke_access reduction)
{
    return reduction == YOKE_SUM ? 0 : reduction == YOKE_MAX ? -INFINITY : INFINITY;
}

/** A NaN wins, so that a failed computation shows. */
OP_INLINE double reduction_combine(yoke_access reduction, double a, double b)
{
    if (reduction == YOKE_SUM)
        return a + b;
    return isnan(a) || (reduction == YOKE_MAX ? a > b : a < b) ? a : b;
}

#endif
