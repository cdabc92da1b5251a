/* Yoke runs one workload on host cores and GPUs at once.
 *
 * A program describes its data as arrays over a domain of items, and its kernels as codelets.
 * Yoke cuts the domain into pieces, gives each device the piece it can finish in step with the
 * others, and copies what crosses between them. docs/api.md is the guide.
 *
 * Call these functions from one thread, and never from a codelet. A process has at most one
 * runtime at a time. Under mpirun, every rank makes the same calls in the same order. */
#ifndef YOKE_H
#define YOKE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define YOKE_VERSION "0.5.1"

enum {
    YOKE_MAX_ARRAYS = 8,           /**< arrays in one task */
    YOKE_MAX_ARGS = 256,           /**< bytes in a task's argument block */
    YOKE_MAX_SCALAR = 32,          /**< doubles in a scalar */
    YOKE_MAX_GROUPS = 64,          /**< of a rank's devices, and loops that run together */
    YOKE_SCRATCH_BYTES = 64 << 20, /**< GPU scratch space of a CUDA function */
    YOKE_MAX_SPANS = 1 << 20,      /**< on one rank's timeline; later ones are dropped */
    YOKE_PERIODS = 64              /**< in a device's history */
};

/* ---- Errors ---- */

typedef enum {
    YOKE_OK,
    YOKE_ERR_INPUT,  /**< a bad argument or option; nothing was changed */
    YOKE_ERR_MEMORY, /**< the data does not fit the devices */
    YOKE_ERR_RUN     /**< a device or the system failed; only yoke_stop is of use after this */
} yoke_status;

/** One line on the calling thread's last failure, with the remedy where there is one. */
const char *yoke_error(void);

/** Set the message of yoke_error(), for code built on Yoke. It may be one of the arguments. */
void yoke_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/** An expression that sets the message and has the value `status`. */
#define YOKE_FAIL(status, ...) (yoke_set_error(__VA_ARGS__), (yoke_status)(status))

/** Return `status` from the enclosing function, with a message, unless `condition` holds. */
#define YOKE_REQUIRE(condition, status, ...)                                                       \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return YOKE_FAIL(status, __VA_ARGS__);                                                 \
    } while (0)

/** Return from the enclosing function if `call` fails. */
#define YOKE_TRY(call)                                                                             \
    do {                                                                                           \
        const yoke_status yoke_try_status = (call);                                                \
        if (yoke_try_status != YOKE_OK)                                                            \
            return yoke_try_status;                                                                \
    } while (0)

/* ---- The runtime ---- */

typedef struct yoke_runtime yoke_runtime;

enum { YOKE_NONE = -1 }; /**< for `gpus` and `cpus`, where 0 means all */

/** Zero is the default of every field. docs/schedulers.md explains them. */
typedef struct {
    const char *scheduler; /**< a name from yoke_scheduler_name(); NULL is "adaptive" */
    const char *split;     /**< shares for "static", such as "cpu0=0.1,gpu0=0.9" */
    const char *slow;      /**< devices to slow down, such as "gpu0=40,cpu0=2@100" */
    int tiles;             /**< tiles per domain, for "dynamic" and StarPU's policies */
    int gpus;              /**< GPUs to use, at most, on each rank */
    int cpus;              /**< cores that may compute, at most, on each rank */
    int cpu_teams;         /**< teams to form from them; by default one per NUMA node */
    uint64_t gpu_memory;   /**< bytes of arrays a GPU may hold; by default what is free */
    bool no_cache;         /**< neither read nor keep what a scheduler learned in other runs */
    /** Called from yoke_repeat, on the caller's thread, as iterations finish. */
    void (*progress)(void *context, int64_t done, int64_t total);
    void *progress_context;
    bool trace;      /**< keep the whole timeline, rather than its end, for yoke_describe */
    bool host_tasks; /**< there will be `host` codelets, so keep a core even if none computes */
    /** Now and then, try each codelet on every kind of device against what it declares. A call
     *  that submits a faulty one returns YOKE_ERR_RUN. */
    bool verify;
    bool team_per_core; /**< unless `cpu_teams` is set; it suits many small unsplit tasks */
} yoke_options;

/** Start the devices that `options` (or NULL) names. On failure `*out` is NULL. */
yoke_status yoke_start(const yoke_options *options, yoke_runtime **out);

/** Wait for all tasks, free every domain and array, and set `*runtime` to NULL. NULL is fine. */
void yoke_stop(yoke_runtime **runtime);

/** Wait for all tasks submitted so far. */
yoke_status yoke_wait(yoke_runtime *runtime);

/* ---- Schedulers ---- */

/** The name of scheduler number `index`, and its one-line summary; NULL past the last. */
const char *yoke_scheduler_name(int index, const char **summary);

/** Whether a name is that of one of StarPU's own policies. */
bool yoke_scheduler_is_starpu(const char *name);

/** A device, as a scheduler sees it. Shares are of this rank's items. */
typedef struct {
    const char *name;
    bool gpu;
    int threads;
    double share;   /**< that it has now */
    double most;    /**< that it has room for; 0 if it cannot run the work */
    double seconds; /**< that a step would take it alone, at its measured speed; 0 if not timed */
} yoke_candidate;

typedef struct {
    int64_t items;      /**< in the domain */
    int64_t steps_done; /**< iterations of this loop, or single tasks, that have finished */
    int64_t steps_left; /**< in the loop; 1 for single tasks, and 0 before the first cut */
    int device_count;
    const yoke_candidate *devices;
} yoke_situation;

/** A way to divide a rank's items among its devices. Ranks are balanced as under "adaptive". */
typedef struct {
    const char *name;
    const char *summary;
    /** Called for a domain's first cut, and then every few milliseconds once the cut in use has
     *  been timed. To move it, set a weight for each device, from 0 up, and return true. */
    bool (*split)(const yoke_situation *situation, double weights[], void *context);
    void *context;
} yoke_scheduler;

/** Add a choice for the `scheduler` option. It must stay in place until the process ends. */
yoke_status yoke_scheduler_register(const yoke_scheduler *scheduler);

/* ---- Data ---- */

typedef struct yoke_domain yoke_domain;
typedef struct yoke_array yoke_array;

typedef struct {
    int64_t count; /**< items, from 1 to 2^48 */
    int64_t grain; /**< pieces, and as far as halos allow threads' slices, are multiples of this */
    int64_t halo;  /**< items that YOKE_HALO reaches on each side; at most `count` */
    bool periodic; /**< halos wrap round; otherwise items past the ends read as zero */
    /** Never cut the domain. Its arrays are replicated where they are read, and a task that has
     *  no other arrays is unsplit: it runs whole, on the device that would finish it first. */
    bool whole;
    /** With `groups` from 2 to yoke_most_groups(), the devices are dealt round that many groups,
     *  GPUs first, and the domain lies on those of `group` alone. */
    int group, groups;
    /** NULL; or the work of each item, from 0 up, the same on all ranks. Cuts, tiles and threads'
     *  slices then go by weight. It is free again once the domain is made. */
    const double *weights;
    /** With `whole`: once its arrays have taken half of a GPU's memory, later ones stay in main
     *  memory, and GPUs reach them over the bus. */
    bool spills;
} yoke_domain_spec;

/** How many groups this rank's devices can form. It is 1 unless the scheduler is `adaptive`, `cpu`
 *  or `gpu` and no other rank shares the domains. */
int yoke_most_groups(const yoke_runtime *runtime);

/** Create a range of items. On failure `*out` is NULL. */
yoke_status yoke_domain_create(yoke_runtime *runtime, const yoke_domain_spec *spec,
                               yoke_domain **out);

/** Wait for all tasks, and replace the weights of a domain that was made with some. No item moves
 *  until the scheduler next finds that worth while. */
yoke_status yoke_domain_reweigh(yoke_domain *domain, const double weights[]);

/** Wait for all tasks, free the domain with its arrays, and set it to NULL. NULL is fine. */
void yoke_domain_destroy(yoke_domain **domain);

/** Create an array of `item_size` bytes per item, all zero. It lives as long as its domain.
 *  Items are as aligned as their size allows, up to 64 bytes. On failure `*out` is NULL. */
yoke_status yoke_array_create(yoke_domain *domain, size_t item_size, yoke_array **out);

/** Create a ragged array, whose item i is elements starts[i] to starts[i + 1], from starts[0] = 0.
 *  All ranks give the same. The domain must have no halo, and its tasks use only own items. */
yoke_status yoke_ragged_create(yoke_domain *domain, size_t element_size, const int64_t starts[],
                               yoke_array **out);

/** Some bytes of an array, counted from its start. Both numbers are multiples of 4. */
typedef struct {
    int64_t first, count;
} yoke_stretch;

/** Create an array for YOKE_GATHER, in which the call for item i reads stretches starts[i] to
 *  starts[i + 1], besides that item. All ranks give the same, so keep to some tens for an item. */
yoke_status yoke_gathered_create(yoke_domain *domain, size_t item_size, const int64_t starts[],
                                 const yoke_stretch stretches[], yoke_array **out);

/** Create a scalar: a whole array of one item, a struct of `values` doubles, all zero. */
yoke_status yoke_scalar_create(yoke_runtime *runtime, int values, yoke_array **out);

/** Copy items in, after the tasks submitted so far. `items` is free again on return. Each rank may
 *  give other items, or none; but all give the same for a whole array, and wherever they overlap.
 */
yoke_status yoke_array_write(yoke_array *array, int64_t first, int64_t count, const void *items);

/** Copy items out, waiting only for the tasks that they depend on. Each rank may ask for other
 *  items, or none. */
yoke_status yoke_array_read(yoke_array *array, int64_t first, int64_t count, void *items);

/* ---- Codelets ---- */

typedef enum {
    YOKE_READ = 1, /**< own items; or all of a whole array */
    YOKE_WRITE,    /**< own items, every byte of them; what they held is undefined */
    YOKE_UPDATE,   /**< own items, read and written */
    YOKE_HALO,     /**< read own items and the domain's halo on each side */
    YOKE_PAIRS,    /**< read every block of the array in turn, with one call for each */
    YOKE_GATHER,   /**< read what yoke_gathered_create lists for own items; the view spans it all */
    YOKE_SUM,      /**< reduce into a scalar: add into the view's doubles */
    YOKE_MAX,      /**< ... raise them */
    YOKE_MIN,      /**< ... lower them */
    YOKE_SCRATCH   /**< like YOKE_WRITE, but what it holds is undefined afterwards too */
} yoke_access;

/** Items `first` to `first + count` of an array, on the device that runs the call. For a ragged
 *  array, both numbers count elements. */
typedef struct {
    void *data; /**< item `first`; a halo lies at negative indices and from `count` on */
    int64_t first;
    int64_t count;
} yoke_view;

typedef struct yoke_codelet yoke_codelet;

/** What a codelet's function is given. */
typedef struct {
    yoke_view views[YOKE_MAX_ARRAYS]; /**< in the order of the codelet's `access` */
    const void *args;                 /**< a copy of the task's arguments, in host memory */
    int64_t first;                    /**< the first item to compute */
    int64_t count;                    /**< how many; at least 1 */
    int64_t total;                    /**< items in the domain */
    int visit;                        /**< with YOKE_PAIRS: 0 for the first block, then 1, 2, ... */
    int slice;                        /**< CPU, for a `sliced` codelet: which slice to compute */
    int slices;                       /**< and of how many */
    void *stream;                     /**< CUDA: the cudaStream_t to launch on */
    void *scratch; /**< CUDA: YOKE_SCRATCH_BYTES of device memory, undefined on entry */
    size_t item_sizes[YOKE_MAX_ARRAYS]; /**< in bytes, for each view */
    const yoke_codelet *codelet;
    /** For a `host` codelet in a loop whose iterations differ in cost: add that of the work it has
     *  just chosen, with about 1 for an ordinary iteration. Devices are then timed per unit. */
    double *effort;
    int threads; /**< CPU: how many share the slices */
} yoke_call;

typedef void yoke_function(const yoke_call *call);

/** A kernel. It must stay in place, unchanged, until the runtime stops. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): initializers rely on order */
struct yoke_codelet {
    const char *name;
    /** A plain loop. The threads of a team call it at once, on different items of the piece. An
     *  unsplit task is one call. May be NULL. */
    yoke_function *cpu;
    /** Launches kernels on the stream, and never allocates or waits. It may be recorded as a
     *  CUDA graph, and replayed or dropped, so it must do nothing else. May be NULL. */
    yoke_function *cuda;
    /** For items too large to share out: each call of `cpu` gets the whole piece, and does one
     *  slice of the work on it. Neighbouring slices tend to run on the same thread. */
    bool sliced;
    size_t args_size;
    yoke_access access[YOKE_MAX_ARRAYS]; /**< one for each array; the rest stay zero */
    /** A step of the program itself, such as choosing the next task's input. It is unsplit, has
     * only a CPU function, and is called exactly once on each rank. So it may also use the
     * program's memory, in the order that its arrays give it. It counts as no work. */
    bool host;
    /** The CUDA function is never recorded, so it may allocate, wait or call a library that does.
     */
    bool unrecorded;
    /** For `verify`: how far rounding may move a result, as a part of its size. 0 means 1e-9 for
     *  doubles and 1e-4 for floats. */
    double tolerance;
    /** The CPU function of this unsplit codelet opens OpenMP regions, and gets the team's threads.
     */
    bool threaded;
};

/* ---- Tasks ---- */

/** A codelet applied to arrays. Those that are not whole must share one domain. */
typedef struct {
    const yoke_codelet *codelet;
    yoke_array *arrays[YOKE_MAX_ARRAYS];
    const void *args; /**< `args_size` bytes, copied before the submitting call returns */
} yoke_task;

/** Run a task once those before it are done with its arrays. Returns at once, unless the program
 *  is far ahead of the devices. */
yoke_status yoke_submit(const yoke_task *task);

/** A sequence of tasks to run many times. They may use one domain that is not whole. */
typedef struct {
    const yoke_task *tasks;
    int task_count;
    /** Pairs of like arrays that exchange contents after each iteration; the rest stay NULL. */
    yoke_array *swaps[YOKE_MAX_ARRAYS / 2][2];
    int64_t iterations;
    /** Optional: end early once this scalar's first value is not above `stop_at`. It is read after
     *  every `stop_every` iterations (0 means 1), and the devices wait while it is. */
    yoke_array *stop;
    double stop_at;
    int64_t stop_every;
    /** Optional: asked between iterations, every few milliseconds or as often as their length
     *  allows. Once it is true on any rank, the loop ends early, at one iteration on all. */
    bool (*interrupt)(void *context);
    void *interrupt_context;
    int64_t more; /**< iterations of the same tasks that later loops will run, if known */
    /** Optional: an iteration's cost, in any one unit. A domain's loops that state it and begin
     * with the same codelet are learned as one, and `more` then counts in iterations of this cost.
     */
    double effort;
    int steps; /**< in an iteration, as `progress` and `slow` count them; 0 means 1 */
} yoke_loop;

/** Submit the iterations of a loop, balanced as a whole, and batched when one device has them all.
 *  The last may still be running on return. `iterations`, if not NULL, gets their number. */
yoke_status yoke_repeat(const yoke_loop *loop, int64_t *iterations);

/** Likewise for loops that share no array that they write. On different groups of devices they run
 *  at the same time. */
yoke_status yoke_repeat_together(const yoke_loop loops[], int count, int64_t iterations[]);

/* ---- Ranks ----
 *
 * Tasks and arrays span the ranks by themselves. These are for a program's input and output. */

/** Connect to the other ranks, if mpirun or srun started several. yoke_start does so too. MPI is
 *  finished when the process exits. */
yoke_status yoke_join(void);

/** This process's rank, and how many there are; 0 and 1 before joining. */
int yoke_rank(void);
int yoke_ranks(void);

/** Divide the ranks into `groups` runs of consecutive ones, and say which this rank's is. Each
 * group then has its own domains and tasks, and goes at its own pace. All ranks still make the
 * calls of this section, yoke_describe, and their first submission together. No split domain may
 * exist. */
yoke_status yoke_divide(yoke_runtime *runtime, int groups, int *group);

/** Replace each value by its YOKE_SUM, YOKE_MAX or YOKE_MIN over the ranks. */
void yoke_combine(double values[], int count, yoke_access reduction);

/** Copy one rank's bytes to all the others. */
void yoke_broadcast(int from, void *data, size_t bytes);

/** For main, after a failure on any or all ranks, in place of yoke_stop: end every rank with
 *  `exit_status`. Just one of the ranks that call this first passes yoke_error() to `say`. */
__attribute__((noreturn)) void yoke_abort(int exit_status, void (*say)(const char *message));

/* ---- Letters ----
 *
 * For loops on different groups of devices or ranks that are only loosely coupled. Unlike all other
 * calls, these two may be made from `host` codelets too. */

/** Send a copy of up to 1 GiB to a rank, which may be this one. It never waits. A failure shows at
 *  the next call that returns a status. */
void yoke_send(yoke_runtime *runtime, int rank, int64_t tag, const void *data, size_t bytes);

/** Take the oldest letter to this rank that has this tag and size. False if none has come within
 *  `seconds`, or the run has failed. The wait does not count as the device's busy time. A sender on
 *  this rank may be queued behind the caller, so wait for one only briefly. */
bool yoke_receive(yoke_runtime *runtime, int64_t tag, void *data, size_t bytes, double seconds);

/* ---- The split ---- */

typedef struct {
    char name[16];   /**< "cpu0", "gpu0", ..., numbered through the ranks */
    char model[128]; /**< as the hardware names itself */
    char cores[128]; /**< the system's numbers of a team's cores, or of a GPU's driver core */
    bool gpu;
    int rank;
    int threads;         /**< of a team, without the cores that idle GPUs lend it */
    uint64_t memory;     /**< bytes that arrays may take */
    double slowdown;     /**< the factor from `slow`, or 1 */
    double work_share;   /**< its part of all the items computed; a pair counts as one */
    double final_share;  /**< its part of the latest loop's or task's domain; NaN with tiles */
    double busy_seconds; /**< in tasks */
    uint64_t bytes_in;   /**< copied from other devices and the program */
    uint64_t bytes_out;
    uint64_t spilled;             /**< bytes of a GPU's pieces that it keeps in main memory */
    char idle[112];               /**< why it ended with no work; or empty */
    double history[YOKE_PERIODS]; /**< `work_share`, divided among the periods of the run */
    bool
        slow_doubles; /**< a GPU that is over four times faster on floats, as most small ones are */
} yoke_device_info;

/** What one device computed of one codelet. */
typedef struct {
    char codelet[44];
    char device[16];
    double items; /**< a pair counts as one */
} yoke_work;

/** A StarPU task; a move of the cut; or the moment that a message between ranks was complete. */
typedef struct {
    char name[44];
    int device;        /**< among this rank's; -1 for a move or a message */
    double start, end; /**< seconds from the first submission */
} yoke_span;

typedef struct {
    const char *scheduler;
    const char *notice; /**< why a card in this machine cannot be used; or NULL */
    double started;     /**< CLOCK_MONOTONIC at the first submission, in seconds; or 0 */
    double seconds;     /**< from the first submission to the last task's end */
    int64_t tasks;      /**< StarPU tasks run */
    int64_t moves;      /**< times that a cut moved */
    int device_count;
    const yoke_device_info *devices; /**< of all ranks, in rank order */
    int span_count;
    const yoke_span *spans; /**< of this rank; without `trace`, only the last few hundred */
    int work_count;
    const yoke_work *work; /**< of all ranks */
    double period;         /**< seconds in each of a history's periods */
    double moving_seconds; /**< in which the cut was moving, on the rank with most */
    bool recalled;         /**< some cut came from an earlier run */
    int verified;          /**< codelets that passed `verify` */
    double array_bytes;    /**< the most that arrays have taken at once, with no halos or copies */
} yoke_run_info;

/** Wait for all tasks, and describe the run so far. It is valid until the next call or the stop. */
yoke_status yoke_describe(yoke_runtime *runtime, yoke_run_info *out);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
