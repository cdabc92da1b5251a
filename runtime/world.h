/* The ranks of this run, and the blocking exchanges by which they agree.
 *
 * Every rank makes the same calls in the same order. One rank never starts MPI. */
#ifndef YOKE_WORLD_H
#define YOKE_WORLD_H

#include "yoke.h"

/** All ranks, or those on this one's host. */
enum circle { ALL_RANKS, HOST_RANKS };

int world_rank(enum circle circle);
int world_size(enum circle circle);

/** Put each rank's `size` bytes into `all`, in rank order. */
void world_gather(enum circle circle, const void *own, size_t size, void *all);

/** Join the ranks' lists, in rank order, into one that the caller frees; NULL if out of memory.
 *  `*count` is the length of `own`, and becomes that of the result. */
void *world_join_lists(enum circle circle, const void *own, size_t size, int *count);

double world_max(double value);

/** The failure of the lowest rank that has one, with its message; or YOKE_OK. */
yoke_status world_agree(yoke_status own);

/** Say whether a runtime is running. MPI is not finished at an exit while one is. */
void world_occupy(bool occupied);

#endif
