/* The ranks of this run, and the blocking exchanges by which they agree.
 *
 * Every rank makes the same calls in the same order. One rank never starts MPI. */
#ifndef YOKE_WORLD_H
#define YOKE_WORLD_H

#include "yoke_mpi.h"

/** All ranks, those on this one's host, or those that share its domains. */
enum circle { ALL_RANKS, HOST_RANKS, GROUP_RANKS, CIRCLES };

enum { LARGEST_MESSAGE = 1 << 30 }; /* bytes */

int world_rank(enum circle circle);
int world_size(enum circle circle);

/** Domains know only their group, and number its ranks from 0. */
static inline int group_rank(void)
{
    return world_rank(GROUP_RANKS);
}

static inline int group_size(void)
{
    return world_size(GROUP_RANKS);
}

/** The number among all ranks of the group's first. */
static inline int group_first(void)
{
    return yoke_rank() - group_rank();
}

/** Whether the program keeps some of the launched ranks for other work. */
bool world_is_partial(void);

/** A communicator of all ranks, which the caller frees. */
MPI_Comm world_duplicate(void);

/** A communicator of all ranks, for notices of failure alone; MPI_COMM_NULL before joining. */
MPI_Comm world_alarms(void);

/** Form groups of consecutive ranks, and return this rank's. At first there is one. */
int world_divide(int groups);

/** Put each rank's `size` bytes into `all`, in rank order. */
void world_gather(enum circle circle, const void *own, size_t size, void *all);

/** Join the ranks' lists, in rank order, into one that the caller frees; nullptr if out of memory.
 *  `*count` is the length of `own`, and becomes that of the result. */
void *world_join_lists(enum circle circle, const void *own, size_t size, int *count);

double world_max(enum circle circle, double value);

/** Whether it is true on any rank of the group. */
static inline bool group_any(bool own)
{
    return world_max(GROUP_RANKS, own) > 0;
}

/** The failure of the lowest rank that has one, with its message; or YOKE_OK. */
yoke_status world_agree(enum circle circle, yoke_status own);

/** Say whether a runtime is running. MPI is not finished at an exit while one is. */
void world_occupy(bool occupied);

#endif
