/* Solving a user's system, with Jacobi's preconditioner. */
#ifndef CG_SOLVE_H
#define CG_SOLVE_H

#include "apps/common/run.h"

struct request {
    const char *matrix, *rhs, *output; /**< paths; the last two may be nullptr */
    double tolerance;
    int64_t most_iterations; /**< 0 for a number that suits the size */
};

/** On a started run. */
yoke_status solve_run(struct run *run, const struct request *request);

#endif
