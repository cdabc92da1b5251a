/* Every pair of a call, on a core. See pairs.h. */
#ifndef CODELETS_PAIRS_CPU_H
#define CODELETS_PAIRS_CPU_H

#include "codelets/common/pairs.h"

enum {
    RUN = 512,                            /* sources, which stay in the first cache */
    VECTORS = VECTOR_BYTES == 64 ? 2 : 1, /* of targets at once, as the registers allow */
    GROUP = VECTORS * LANES,              /* targets at once */
    BLOCK = 2048                          /* targets that share the making of a run */
};

struct run {
    const struct source *sources;
    int64_t first;
    int count;
};

/* Pull on the call's items [first, first + count), at most a group of them. */
HOST_DEVICE void pull_group(const yoke_call *call, const struct run *run, int64_t first, int count,
                            enum pulling pulling)
{
    const struct quad *bodies = pair_bodies(call) + first;
    const struct law law = pair_law(call);

    /* Lanes are filled and emptied in memory, so that the inner loop's copy can be registers. */
    struct targets staged[VECTORS] = {};
    for (int i = 0; i < count; i++)
        pair_seat(&staged[i / LANES], i % LANES, pair_source(bodies[i]));
    struct targets targets[VECTORS];
    memcpy(targets, staged, sizeof targets);
#pragma GCC unroll 2
    for (int j = 0; j < run->count; j++)
        for (int v = 0; v < VECTORS; v++)
            pair_pull(&targets[v], &run->sources[j], law, pulling);
    memcpy(staged, targets, sizeof targets);

    struct quad *pulls = (struct quad *)call->views[2].data + first;
    for (int i = 0; i < count; i++) {
        fast sums[SUMS];
        for (int k = 0; k < SUMS; k++)
            sums[k] = staged[i / LANES].sums[k][i % LANES];
        const int64_t in_run = call->first + first + i - run->first;
        pair_collect(&pulls[i], sums, &bodies[i], in_run >= 0 && in_run < run->count, law,
                     pulling != FORCE_ONLY);
    }
}

static int at_most(int64_t count, int limit)
{
    return count < limit ? (int)count : limit;
}

HOST_DEVICE void pull_all(const yoke_call *call, bool potential)
{
    const yoke_view *visitors = &call->views[1];
    const int64_t sources = quads_in(call, 1);
    const bool ready = sizeof(fast) == sizeof(real);
    if (call->visit == 0)
        memset(call->views[2].data, 0, (size_t)call->count * sizeof(struct quad));
    struct source made[RUN];
    struct run run;
    for (int64_t block = 0; block < call->count; block += BLOCK) {
        const int64_t end = block + at_most(call->count - block, BLOCK);
        for (int64_t done = 0; done < sources; done += RUN) {
            run.first = visitors->first + done;
            run.count = at_most(sources - done, RUN);
            /* In one precision throughout, a body is a source as it stands. */
            run.sources = ready ? (const struct source *)visitors->data + done : made;
            for (int j = 0; !ready && j < run.count; j++)
                made[j] = pair_source(((const struct quad *)visitors->data)[done + j]);
            for (int64_t first = block; first < end; first += GROUP) {
                const int count = at_most(end - first, GROUP);
                if (!potential)
                    pull_group(call, &run, first, count, FORCE_ONLY);
                else if (pair_needs_guard(pair_law(call), call->first + first - run.first, count,
                                          run.count))
                    pull_group(call, &run, first, count, GUARDED_POTENTIAL);
                else
                    pull_group(call, &run, first, count, PLAIN_POTENTIAL);
            }
        }
    }
}

#endif
