/* The StarPU codelet, and the timings, kept for each Yoke codelet at each size. */
#ifndef YOKE_KERNEL_H
#define YOKE_KERNEL_H

#include "runtime/runtime.h"
#include "sched/policy.h"

struct kernel {
    struct kernel *next;
    const yoke_codelet *codelet;
    int size_class;
    struct starpu_codelet starpu;
    struct starpu_perfmodel model;
    char symbol[96];
    struct cost costs[]; /**< for each worker */
};

/** Sizes within a sixteenth or so of each other share a class, and so their timings. */
int size_class(size_t size);

/** A nullptr codelet stands for jobs that any worker can run. nullptr if out of memory. */
struct kernel *kernel_for(yoke_runtime *runtime, const yoke_codelet *codelet, size_t size);

/** Call after StarPU has stopped, because that saves the models. */
void kernels_free(yoke_runtime *runtime);

#endif
