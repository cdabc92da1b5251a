/* Dealing a host's cores and GPUs out among its ranks, and seating each GPU's driver. */
#ifndef YOKE_DEAL_H
#define YOKE_DEAL_H

#include <stdint.h>

/** One rank's wish for one core or GPU. */
struct claim {
    uint64_t id[2]; /**< the same in every claim on that thing */
    int rank;
    bool near;
    bool needed; /**< the rank would rather share one than have none */
    int holders; /**< the answer: how many ranks get it, or 0 if this one does not */
};

/** Give each thing to one rank that claims it: evenly, to near ranks first, and in unbroken runs.
 *  False if out of memory. */
bool deal(struct claim claims[], int count, int ranks);

struct core {
    int number; /**< the system's, for one of its hardware threads */
    int node;   /**< NUMA */
};

/** Reorder cores so that the last is near the first GPU, the one before near the second, and so on.
 *  Of the rest, the first GPU's node comes last, because that team's piece borders the GPU's. */
void seat_drivers(struct core cores[], int count, const int gpu_nodes[], int gpus);

#endif
