/* All that the runtime needs of CUDA. The build links gpu_cuda.c or, with no toolkit, gpu_none.c.
 */
#ifndef YOKE_GPU_H
#define YOKE_GPU_H

#include "runtime/op.h"

struct gpu;

struct gpu_card {
    int number; /**< CUDA's */
    int multiprocessors;
    bool slow_doubles;
    char model[128];
    char uuid[16];
    char bus[32]; /**< its PCI address */
    /* Filled in when the host is shared out: */
    int node;    /**< the NUMA node beside it, or -1 */
    int holders; /**< ranks that use it */
};

/** List the usable cards and return their number. `notice` says why one is not, or is untouched. */
int gpu_survey(struct gpu_card cards[], int most, char *notice, size_t size);

/* On the GPU's worker: */

/** `memory` gets the bytes free for arrays, and `can_spill` whether gpu_map() can use main memory.
 *  Close the GPU even if this fails. */
yoke_status gpu_open(int number, struct gpu **out, uint64_t *memory, bool *can_spill);
void gpu_close(struct gpu *gpu);

/** Wait for what has been launched on the worker's stream. */
void gpu_drain(void);

/** Launch a program on StarPU's stream. If preparing it took a while, `start` is moved on. */
yoke_status gpu_run(struct gpu *gpu, const struct program *program, double *start);

/** Once the oldest `timed` program not yet asked about has finished: when it began and ended on the
 *  GPU, by clock_seconds(). On a failure `times` is left alone. */
void gpu_times(struct gpu *gpu, double times[2]);

/* On any thread, with or without a GPU: a named range, for NVIDIA's profilers. */

void gpu_range_begin(const char *name);
void gpu_range_end(void);

/* On any thread; addresses and sizes are multiples of 2 MiB: */

/** A range of addresses with no memory behind it; or nullptr. */
char *gpu_reserve(const struct gpu *gpu, size_t bytes);
void gpu_unreserve(const struct gpu *gpu, char *address, size_t bytes);

/** Put the GPU's memory, or else pinned main memory, behind part of a range. It is unmapped,
 * aliased and rehoused in the same parts. */
bool gpu_map(const struct gpu *gpu, char *address, size_t bytes, bool main_memory);
void gpu_unmap(const struct gpu *gpu, char *address, size_t bytes);

/** Put the memory that is behind `from` behind `address` too. */
bool gpu_alias(const struct gpu *gpu, char *address, char *from, size_t bytes);

/** Put the other kind of memory behind a part, and keep its contents. */
bool gpu_rehouse(const struct gpu *gpu, char *address, size_t bytes, bool main_memory);

#endif
