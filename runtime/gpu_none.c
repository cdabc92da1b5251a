/* The GPU interface of a build without CUDA: it finds none, so most calls are never reached. */
#include "runtime/gpu.h"

#include <stdio.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-non-const-parameter): the signatures are the interface's */

int gpu_survey(struct gpu_card cards[], int most, char *notice, size_t size)
{
    (void)cards, (void)most;
    if (access("/dev/nvidiactl", F_OK) == 0)
        snprintf(notice, size,
                 "this machine has an NVIDIA GPU but Yoke was built without CUDA; install the "
                 "CUDA toolkit (12 or 13), delete the build folder and build again");
    return 0;
}

yoke_status gpu_open(int number, struct gpu **out, uint64_t *memory, bool *can_spill)
{
    (void)number, (void)out, (void)memory, (void)can_spill;
    return YOKE_FAIL(YOKE_ERR_RUN, "Yoke was built without CUDA");
}

void gpu_close(struct gpu *gpu)
{
    (void)gpu;
}

yoke_status gpu_run(struct gpu *gpu, const struct program *program, double *start)
{
    (void)gpu, (void)program, (void)start;
    return YOKE_FAIL(YOKE_ERR_RUN, "Yoke was built without CUDA");
}

void gpu_drain(void)
{
}

void gpu_times(struct gpu *gpu, double times[2])
{
    (void)gpu, (void)times;
}

void gpu_range_begin(const char *name)
{
    (void)name;
}

void gpu_range_end(void)
{
}

char *gpu_reserve(const struct gpu *gpu, size_t bytes)
{
    (void)gpu, (void)bytes;
    return nullptr;
}

void gpu_unreserve(const struct gpu *gpu, char *address, size_t bytes)
{
    (void)gpu, (void)address, (void)bytes;
}

bool gpu_map(const struct gpu *gpu, char *address, size_t bytes, bool main_memory)
{
    (void)gpu, (void)address, (void)bytes, (void)main_memory;
    return false;
}

bool gpu_alias(const struct gpu *gpu, char *address, char *from, size_t bytes)
{
    (void)gpu, (void)address, (void)from, (void)bytes;
    return false;
}

bool gpu_rehouse(const struct gpu *gpu, char *address, size_t bytes, bool main_memory)
{
    (void)gpu, (void)address, (void)bytes, (void)main_memory;
    return false;
}

void gpu_unmap(const struct gpu *gpu, char *address, size_t bytes)
{
    (void)gpu, (void)address, (void)bytes;
}

/* NOLINTEND(readability-non-const-parameter) */
