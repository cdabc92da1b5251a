/* Pairs between ranks. Each span goes round the ring of owners in segments, and a rank passes one
 * on as soon as it has it. So a rank holds about its own span's worth of the others' items. */
#ifndef YOKE_RING_H
#define YOKE_RING_H

#include "runtime/domain.h"

/** One task's way through the other ranks' items. */
struct tour {
    const yoke_domain *domain;
    yoke_array *arrays[YOKE_MAX_ARRAYS];
    int array_count;
    int rank, segment;
    struct range items; /**< of the segment that has just arrived */
    bool last;
};

/** Send off this rank's items of the arrays that the task reads in pairs. */
struct tour ring_depart(const yoke_task *task, const yoke_domain *domain);

/** Receive the next segment, and pass it on. False if there are no more. */
bool ring_advance(struct tour *tour);

/** The place where the draft job finds that segment. */
struct place ring_use(yoke_array *array);

#endif
