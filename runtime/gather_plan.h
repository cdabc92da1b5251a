/* What passes between the pieces of a gathered array, under one cut. */
#ifndef YOKE_GATHER_PLAN_H
#define YOKE_GATHER_PLAN_H

#include "runtime/domain.h"

/** A buffer that goes from one piece to another, or between this rank and another. */
struct route {
    struct route *next;
    starpu_data_handle_t buffer;
    int from, to; /**< parts, or OTHER_RANK */
    int rank;     /**< the other, if there is one */
    bool packed;  /**< by some piece, in the task at hand */
};

/** What one piece copies to or from a route. In the array, bytes count from the piece's window. */
struct leg {
    struct leg *next;
    struct route *route;
    size_t bytes;
    int64_t hop_count;
    struct hop only;           /**< if there is one */
    starpu_data_handle_t hops; /**< if there are more */
};

struct plan {
    struct route *routes;         /**< those between two ranks are in the same order on both */
    starpu_data_handle_t scratch; /**< for tiles: as large as any window */
    bool shared; /**< the tiles all read that buffer, and the one post is the span's */
    struct export_state packing;
    struct post {
        struct range window; /**< the items that span the piece and all that it reads */
        struct leg *packing, *unpacking;
    } posts[];
};

struct gather {
    int64_t *starts;
    yoke_stretch *stretches;
    struct plan *plan; /**< nullptr until it is needed */
};

/** Make the array's plan. If memory runs out, the run fails, and the plan may be left nullptr. */
void plan_make(yoke_array *array);
void plan_free(yoke_array *array);

#endif
