#include "runtime/kernel.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

int size_class(size_t size)
{
    int shift = 0;
    while (size >> shift >= 32)
        shift++;
    return shift * 32 + (int)(size >> shift);
}

/* The size is in the model's name, so each model has one entry. */
static uint32_t one_footprint(struct starpu_task *task)
{
    (void)task;
    return 1;
}

/* StarPU saves models under their names, which must therefore tell unlike workers apart. */
static void name_model(const yoke_runtime *runtime, struct kernel *kernel)
{
    uint32_t workers = 0;
    for (int d = 0; d < runtime->device_count; d++) {
        const struct device *device = &runtime->devices[d];
        const double traits[] = {device->worker->threads, device->info.slowdown};
        workers = starpu_hash_crc32c_be_n(traits, sizeof traits, workers);
    }
    snprintf(kernel->symbol, sizeof kernel->symbol, "%.48s_%d_%08x",
             kernel->codelet ? kernel->codelet->name : "copy", kernel->size_class, workers);
    for (char *at = kernel->symbol; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '_';
    kernel->model.type = STARPU_HISTORY_BASED;
    kernel->model.symbol = kernel->symbol;
    kernel->model.footprint = one_footprint;
    kernel->starpu.model = &kernel->model;
}

struct kernel *kernel_for(yoke_runtime *runtime, const yoke_codelet *codelet, size_t size)
{
    const int wanted = size_class(size);
    struct kernel *kernel = runtime->kernels;
    while (kernel && (kernel->codelet != codelet || kernel->size_class != wanted))
        kernel = kernel->next;
    if (kernel)
        return kernel;

    kernel = calloc(1, sizeof *kernel + (size_t)runtime->worker_count * sizeof(struct cost));
    if (!kernel)
        return nullptr;
    kernel->next = runtime->kernels;
    kernel->codelet = codelet;
    kernel->size_class = wanted;
    starpu_codelet_init(&kernel->starpu);
    kernel->starpu.name = codelet ? codelet->name : "yoke";
    kernel->starpu.nbuffers = STARPU_VARIABLE_NBUFFERS;
    if (!codelet || codelet->host || (codelet->cpu && !runtime->helper))
        kernel->starpu.cpu_funcs[0] = job_run;
    if (!codelet || codelet->cuda) {
        kernel->starpu.cuda_funcs[0] = job_run;
        kernel->starpu.cuda_flags[0] = STARPU_CUDA_ASYNC;
    }
    if (runtime->scheduler.starpu)
        name_model(runtime, kernel);
    runtime->kernels = kernel;
    return kernel;
}

void kernels_free(yoke_runtime *runtime)
{
    while (runtime->kernels) {
        struct kernel *next = runtime->kernels->next;
        free(runtime->kernels);
        runtime->kernels = next;
    }
}
