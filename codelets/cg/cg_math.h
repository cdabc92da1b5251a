/* Each codelet on vectors has two functions. NAME_plan works out what all rows share, and NAME_row
 * computes one row, counted from the call's first, and adds to its sums. */
#ifndef CODELETS_CG_MATH_H
#define CODELETS_CG_MATH_H

#include "codelets/cg/cg.h"
#include "codelets/common/variant.h"

#include <math.h>

enum { SUMS = 3 };

struct plan {
    bool active; /**< the rows are to be computed */
    bool jacobi;
    double alpha, beta;
    double once[SUMS]; /**< for the call with the domain's first item to add to the sums */
};

struct sums {
    double first, second, third;
};

/** With the index of the view that its sums go to, or 0. */
#define EACH_VECTOR_KERNEL(X)                                                                      \
    X(cg_start, 5)                                                                                 \
    X(cg_update, 5) X(cg_direction, 0) X(cg_copy, 0) X(cg_measure, 3) X(cg_normalize, 0)

#define VECTOR(index) ((double *)call->views[index].data)
#define STATE(index) ((const struct cg_state *)call->views[index].data)
#define PLAN(name)                                                                                 \
    HOST_DEVICE struct plan name##_plan([[maybe_unused]] const yoke_call *call,                    \
                                        const struct cg_args *args)
#define ROW(name)                                                                                  \
    HOST_DEVICE void name##_row(const yoke_call *call, [[maybe_unused]] struct plan plan,          \
                                int64_t i, [[maybe_unused]] struct sums *sums)

HOST_DEVICE bool goes_on(const struct cg_state *state, const struct cg_args *args)
{
    return state->rr > args->target;
}

/** Every other product takes the matrix from its end, which the one before left in the caches. */
HOST_DEVICE bool goes_backwards(const struct cg_state *state)
{
    return (int64_t)state->iterations % 2;
}

HOST_DEVICE struct plan plain_plan(const struct cg_args *args)
{
    const struct plan plan = {true, args->jacobi, 0, 0, {0, 0, 0}};
    return plan;
}

HOST_DEVICE struct plan step_plan(const struct cg_args *args, const struct cg_state *state,
                                  double pq)
{
    struct plan plan = plain_plan(args);
    const bool indefinite = args->definite && pq <= 0;
    plan.active = goes_on(state, args) && !indefinite;
    plan.alpha = state->rz / pq;
    plan.once[0] = plan.active ? 0 : goes_on(state, args) ? -1 : state->rr;
    plan.once[1] = plan.active ? 0 : state->rz;
    plan.once[2] = state->iterations + plan.active;
    return plan;
}

/* The array d is every such codelet's second. */
HOST_DEVICE double preconditioned(const yoke_call *call, struct plan plan, int64_t i, double r)
{
    return plan.jacobi ? VECTOR(1)[i] * r : r;
}

#define cg_start_plan(call, args) plain_plan(args)
ROW(cg_start)
{
    const double r = VECTOR(0)[i];
    const double z = preconditioned(call, plan, i, r);
    VECTOR(2)[i] = 0;
    VECTOR(3)[i] = r;
    VECTOR(4)[i] = z;
    sums->first += r * r;
    sums->second += r * z;
}

#define cg_update_plan(call, args) step_plan(args, STATE(3), *VECTOR(4))
ROW(cg_update)
{
    const double r = VECTOR(2)[i] - plan.alpha * VECTOR(0)[i];
    sums->first += r * r;
    sums->second += r * preconditioned(call, plan, i, r);
    VECTOR(2)[i] = r;
}

PLAN(cg_direction)
{
    struct plan plan = step_plan(args, STATE(4), *VECTOR(5));
    plan.beta = STATE(6)->rz / STATE(4)->rz;
    return plan;
}

/* x is updated here rather than with r, which saves reading p twice. */
ROW(cg_direction)
{
    const double p = VECTOR(3)[i];
    const double z = preconditioned(call, plan, i, VECTOR(0)[i]);
    VECTOR(2)[i] += plan.alpha * p;
    VECTOR(3)[i] = z + plan.beta * p;
}

#define cg_copy_plan(call, args) plain_plan(args)
ROW(cg_copy)
{
    VECTOR(1)[i] = VECTOR(0)[i];
}

#define cg_measure_plan(call, args) plain_plan(args)
ROW(cg_measure)
{
    const double b = VECTOR(0)[i];
    const double x = VECTOR(2)[i];
    sums->first += (b - VECTOR(1)[i]) * (b - VECTOR(1)[i]);
    sums->second += b * x;
    sums->third += x * x;
}

PLAN(cg_normalize)
{
    struct plan plan = plain_plan(args);
    plan.alpha = 1 / sqrt(((const struct cg_measures *)call->views[1].data)->xx);
    return plan;
}

ROW(cg_normalize)
{
    VECTOR(2)[i] = plan.alpha * VECTOR(0)[i];
}

/** The arrays of a product, placed so that a row, column or word of the whole matrix indexes them.
 */
struct product {
    const struct cg_tile *tiles; /**< but these are the call's own */
    const double *words;
    const struct cg_entry *overflow; /**< likewise */
    const double *p;
    double *q;
    const struct cg_state *state;
    double *pq;
    int64_t first_item, items, overflow_count;
    int64_t first_column, end_column; /**< of the entries of p that have memory */
};

static inline struct product product_of(const yoke_call *call)
{
    const yoke_view *views = call->views;
    const struct product product = {(const struct cg_tile *)views[0].data,
                                    VECTOR(1) - views[1].first,
                                    (const struct cg_entry *)views[2].data,
                                    VECTOR(3) - views[3].first * CG_ROWS,
                                    VECTOR(4) - call->first * CG_ROWS,
                                    STATE(5),
                                    VECTOR(6),
                                    call->first,
                                    call->count,
                                    views[2].count,
                                    views[3].first * CG_ROWS,
                                    (views[3].first + views[3].count) * CG_ROWS};
    return product;
}

#endif
