/* Running tissue through time, and recording it. An iteration is a step; for a lone cell, a sample.
 */
#ifndef CARDIAC_PACE_H
#define CARDIAC_PACE_H

#include "apps/cardiac/beat.h"
#include "apps/cardiac/tissue.h"
#include "apps/common/series.h"

struct pacing {
    struct run *run;
    const struct request *request;
    struct heart *heart;
    struct tissue tissue;
    const char *snapshots; /**< the .pvd file, or nullptr */
    double snapshot_ms;

    int64_t iterations, sample_every, snapshot_every;
    int64_t drained; /**< a lone cell's samples that have been taken from its ring */
    struct series traces;
    struct beat beat;
    double triggered[CARDIAC_MOST_STIMULI]; /**< when each stimulus's trigger repolarised; or 0 */
};

/** Choose the time step, run to the end, and write the traces. The first six members are set. */
yoke_status pacing_run(struct pacing *pacing, struct pool *pool);

#endif
