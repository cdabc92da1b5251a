/* The arrays on the devices. They hold some slots, one above another, and each slot takes a run. */
#ifndef CALCIUM_STACK_H
#define CALCIUM_STACK_H

#include "apps/calcium/scheme.h"

enum { STACK_FIELDS = 4 };

struct stack {
    const struct layout *layout;
    const struct scheme *scheme;
    int64_t slots;
    yoke_array *fast[2], *slow[2], *troponin, *geometry, *gates, *sums, *corners;
    yoke_task tasks[1 + ROUNDS * MOST_SLOW_EVERY];
    struct calcium_sums *found; /**< in each plane, by the last survey */
    void *buffer;               /**< room for a slot's gates, or a plane of fields */
};

yoke_status stack_create(struct stack *stack, struct pool *pool, yoke_runtime *runtime,
                         const struct layout *layout, const struct scheme *scheme, int64_t slots);

/** An iteration is a step. */
yoke_loop stack_loop(const struct stack *stack);

void stack_fields(const struct stack *stack, struct field out[STACK_FIELDS]);

/** Refuse gates from a checkpoint that no run could have left. */
yoke_status stack_check(const struct stack *stack, const char *checkpoint);

/** Give a slot a run, counted from 1, or 0 for none. stack_begin() then puts all new runs at rest.
 */
yoke_status stack_assign(const struct stack *stack, int64_t slot, int64_t run);
yoke_status stack_begin(const struct stack *stack);

yoke_status stack_survey(const struct stack *stack);

/** The last survey's sums over a slot. */
struct calcium_sums stack_sums(const struct stack *stack, int64_t slot);

/* What these two point at is in the buffer. */
yoke_status stack_channels(const struct stack *stack, int64_t slot,
                           const struct calcium_channel **out);

/** A plane of the first slot, from one of the arrays of fields. With `everywhere` on all ranks, and
 * else on rank 0. */
yoke_status stack_plane(const struct stack *stack, yoke_array *array, int64_t z, bool everywhere,
                        const double **out);

#endif
