/* Reductions into scalars: over a rank's pieces in their order, and then over a tree of the ranks.
 */
#ifndef YOKE_REDUCE_H
#define YOKE_REDUCE_H

#include "runtime/domain.h"

/** Add to the draft job the clearing of one part's contribution. */
void reduce_begin(const yoke_domain *domain, int part, yoke_array *scalar, yoke_access reduction);

/** Declare the draft job's access to that contribution, and return its place. */
struct place reduce_use(const yoke_domain *domain, int part, yoke_array *scalar,
                        enum starpu_data_access_mode mode);

/** Once the pieces' jobs are submitted, combine their contributions into every rank's scalar. */
void reduce_finish(const yoke_domain *domain, yoke_array *scalar, yoke_access reduction);

#endif
