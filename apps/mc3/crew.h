/* Some runs that share their patterns' pieces on the devices.
 *
 * A generation is two tasks for each batch of its runs: a host task that settles the last proposals
 * and makes the next, and the likelihood of all the batch's chains. The runtime repeats them. */
#ifndef MC3_CREW_H
#define MC3_CREW_H

#include "apps/mc3/coupled.h"

enum { PARAMETERS, TREES, SAMPLE_FILES };

/** A run, and the lines that it has sampled since they were last taken. */
struct sampled_run {
    struct coupled coupled;
    FILE *streams[SAMPLE_FILES];
    char *texts[SAMPLE_FILES];
    size_t sizes[SAMPLE_FILES];
};

struct crew {
    const struct patterns *patterns;
    struct likelihood likelihood;
    struct batch *batches;
    struct forest *forests;
    int batch_count;
    yoke_task *tasks;
};

yoke_status crew_open(struct crew *crew, struct pool *pool, const struct patterns *patterns,
                      struct sampled_run runs[], int count);

/** Give it memory on the devices of its likelihood's group. To free that, destroy the domain. */
yoke_status crew_place(struct crew *crew, yoke_runtime *runtime);

/** Take `generations` in each crew, of which `more` are to follow. Then no proposal is open. */
yoke_status crews_advance(struct crew crews[], int count, yoke_runtime *runtime,
                          int64_t generations, int64_t more);

/** Whether a generation is long enough for its scoring to outweigh its messages and launches. */
bool patterns_are_wide(const struct patterns *patterns);

#endif
