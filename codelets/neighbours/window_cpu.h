/* A core's copy of a window, which stays in its cache. */
#ifndef CODELETS_NEIGHBOURS_WINDOW_CPU_H
#define CODELETS_NEIGHBOURS_WINDOW_CPU_H

#include "codelets/neighbours/window.h"

typedef void window_putter(void *window, const struct grid *grid, int32_t place,
                           const double at[3]);

/** Returns the atoms that it has, or would have with room. `starts` gets each patch's place. */
HOST_DEVICE int32_t window_fill(const struct layers *layers, const struct brick *brick,
                                int32_t starts[MOST_PATCHES + 1], window_putter *put, void *window)
{
    int32_t atoms = 0;
    starts[0] = window_place(&layers->grid, 0);
    for (int p = 0; p < brick->patches; p++) {
        const struct patch patch = patch_at(layers, brick, p);
        atoms += patch.count;
        const int32_t first = starts[p];
        const int32_t end = starts[p + 1] = window_place(&layers->grid, atoms);
        for (int32_t i = 0; i < end - first; i++) {
            const double *at = patch.places[i].at;
            put(window, &layers->grid, first + i,
                (double[]){at[0] + patch.shift[0], at[1] + patch.shift[1], at[2] + patch.shift[2]});
        }
    }
    return atoms;
}

/** Call `visit` on each brick of a sliced call's slice. */
HOST_DEVICE void each_brick(const yoke_call *call,
                            void (*visit)(const yoke_call *, const struct layers *,
                                          const struct brick *))
{
    const struct layers layers = layers_of(call);
    const int64_t end = slice_start(call, call->slice + 1, brick_count(&layers));
    for (int64_t number = slice_start(call, call->slice, brick_count(&layers)); number < end;
         number++) {
        const struct brick brick = brick_at(&layers, (int32_t)number);
        visit(call, &layers, &brick);
    }
}

#endif
