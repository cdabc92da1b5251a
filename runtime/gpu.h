/* All that the runtime needs of CUDA. The build links gpu_cuda.c or, with no toolkit, gpu_none.c.
 */
#ifndef YOKE_GPU_H
#define YOKE_GPU_H

#include "runtime/op.h"

struct gpu;

struct gpu_card {
    int number; /**< CUDA's */
    int multiprocessors;
    char model[128];
};

/** List the usable cards and return their number. `notice` says why one is not, or is untouched. */
int gpu_survey(struct gpu_card cards[], int most, char *notice, size_t size);

/* On the GPU's worker: */

/** `memory` gets the bytes free for arrays. Close the GPU even if this fails. */
yoke_status gpu_open(int number, struct gpu **out, uint64_t *memory);
void gpu_close(struct gpu *gpu);

/** Launch a program on StarPU's stream. If preparing it took a while, `start` is moved on. */
yoke_status gpu_run(struct gpu *gpu, const struct program *program, double *start);

/* On any thread; addresses and sizes are multiples of 2 MiB: */

/** A range of addresses with no memory behind it; or NULL. */
char *gpu_reserve(const struct gpu *gpu, size_t bytes);
void gpu_unreserve(const struct gpu *gpu, char *address, size_t bytes);

/** Put memory behind part of a range. It is unmapped in the same parts. */
bool gpu_map(const struct gpu *gpu, char *address, size_t bytes);
void gpu_unmap(const struct gpu *gpu, char *address, size_t bytes);

#endif
