/* Advancing some runs on the devices.
 *
 * A generation is two tasks for each batch of runs: a host task that settles the last proposals and
 * makes the next, and the likelihood of all its chains. The runtime repeats them. */
#ifndef MC3_SAMPLER_H
#define MC3_SAMPLER_H

#include "apps/mc3/coupled.h"

enum { PARAMETERS, TREES, SAMPLE_FILES };

/** A run, and the lines that it has sampled since they were last taken. */
struct sampled_run {
    struct coupled coupled;
    FILE *streams[SAMPLE_FILES];
    char *texts[SAMPLE_FILES];
    size_t sizes[SAMPLE_FILES];
};

struct sampler {
    yoke_runtime *runtime;
    struct likelihood likelihood;
    struct sampled_run *runs;
    int run_count;
    struct batch *batches;
    int batch_count;
    yoke_task *tasks;
};

/** Runs number `first` on. Close it even if this fails. */
yoke_status sampler_open(struct sampler *sampler, struct pool *pool, yoke_runtime *runtime,
                         const struct recipe *recipe, const struct patterns *patterns, int first,
                         int count);
void sampler_close(struct sampler *sampler);

/** Take `generations`, of which `more` are to follow. Then no proposal is open. */
yoke_status sampler_advance(struct sampler *sampler, int64_t generations, int64_t more);

/** Whether a generation is long enough for its scoring to outweigh its messages and launches. */
bool patterns_are_wide(const struct patterns *patterns);

#endif
