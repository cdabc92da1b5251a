/* The tasks of conjugate gradients, on a matrix and its vectors. */
#ifndef CG_SOLVER_H
#define CG_SOLVER_H

#include "apps/cg/matrix.h"

enum { ITERATION_TASKS = 3, MEASURING_TASKS = 3 };

/** Its tasks point into it, so it must stay in place. */
struct solver {
    struct matrix matrix;
    yoke_array *states[2], *pq, *measures;
    struct cg_args regardless; /**< of whether the iterations have ended */
};

/** Once the matrix is made. */
yoke_status solver_open(struct solver *solver, yoke_runtime *runtime);

/** From x = 0, into the first state. */
yoke_task solver_start(const struct solver *solver);

/** From one state into the other. */
void solver_iterate(const struct solver *solver, int from, yoke_task out[ITERATION_TASKS]);

/** Set `measures` from the true residual. They overwrite p. */
void solver_measure(const struct solver *solver, yoke_task out[MEASURING_TASKS]);

#endif
