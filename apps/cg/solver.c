#include "apps/cg/solver.h"

#include <math.h>

yoke_status solver_open(struct solver *solver, yoke_runtime *runtime)
{
    solver->regardless = solver->matrix.args;
    solver->regardless.target = -INFINITY;
    for (int s = 0; s < 2; s++)
        YOKE_TRY(yoke_scalar_create(runtime, sizeof(struct cg_state) / sizeof(double),
                                    &solver->states[s]));
    YOKE_TRY(yoke_scalar_create(runtime, 1, &solver->pq));
    return yoke_scalar_create(runtime, sizeof(struct cg_measures) / sizeof(double),
                              &solver->measures);
}

yoke_task solver_start(const struct solver *solver)
{
    const struct matrix *a = &solver->matrix;
    return (yoke_task){
        &cg_double.start, {a->b, a->d, a->x, a->r, a->p, solver->states[0]}, &a->args};
}

static yoke_task product(const struct solver *solver, yoke_array *state, const struct cg_args *args)
{
    const struct matrix *a = &solver->matrix;
    return (yoke_task){&cg_double.product,
                       {a->tiles, a->entries, a->overflow, a->p, a->q, state, solver->pq},
                       args};
}

void solver_iterate(const struct solver *solver, int from, yoke_task out[ITERATION_TASKS])
{
    const struct matrix *a = &solver->matrix;
    yoke_array *state = solver->states[from];
    yoke_array *next = solver->states[!from];
    out[0] = product(solver, state, &a->args);
    out[1] = (yoke_task){&cg_double.update, {a->q, a->d, a->r, state, solver->pq, next}, &a->args};
    out[2] = (yoke_task){
        &cg_double.direction, {a->r, a->d, a->x, a->p, state, solver->pq, next}, &a->args};
}

void solver_measure(const struct solver *solver, yoke_task out[MEASURING_TASKS])
{
    const struct matrix *a = &solver->matrix;
    out[0] = (yoke_task){&cg_double.copy, {a->x, a->p}, &a->args};
    out[1] = product(solver, solver->states[0], &solver->regardless);
    out[2] = (yoke_task){&cg_double.measure, {a->b, a->q, a->x, solver->measures}, &a->args};
}
