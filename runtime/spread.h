/* A domain's division among the ranks. Every rank keeps the same one. */
#ifndef YOKE_SPREAD_H
#define YOKE_SPREAD_H

#include "partition/split.h"
#include "runtime/runtime.h"

enum side { LOW, HIGH };

/** Arrays have an entry for each rank. */
struct spread {
    int64_t *grains;
    struct range *cut;
    int owners;      /**< ranks with items */
    int beside[2];   /**< the nearest other owner on each side, wrapping round */
    int64_t version; /**< changes with the cut */

    /* The next division, and work space for finding it. */
    int64_t *proposed, *capacity;
    struct range *proposed_cut;
    double *rates;
    struct speed *speeds;
};

/** False if out of memory. Close it even then. */
bool spread_open(struct spread *spread);
void spread_close(struct spread *spread);

/** Propose a division by the ranks' rates. `capacity` and `rate` are this rank's, and all must
 *  call. False if the grains do not fit. */
bool spread_guess(struct spread *spread, int64_t grains, int64_t capacity, double rate);

/** Make the proposal the division. */
void spread_adopt(struct spread *spread);

/** The nearest owner on one side of a rank, wrapping round. */
int spread_next_owner(const struct spread *spread, int rank, enum side side);

#endif
