/* The cut to start from, before anything has been timed. */
#ifndef YOKE_FIRST_CUT_H
#define YOKE_FIRST_CUT_H

#include "runtime/domain.h"

/** Propose a division among the ranks, and put this rank's among its devices in `out`; or say why
 *  the arrays do not fit. All ranks call it, and get the same status. Unless it is `in_earnest`,
 * only that status matters. */
yoke_status first_cut(yoke_domain *domain, enum kinds kinds, bool in_earnest, int64_t out[]);

#endif
