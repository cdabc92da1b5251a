/* A mesh's arrays on the devices. */
#ifndef CARDIAC_TISSUE_H
#define CARDIAC_TISSUE_H

#include "apps/cardiac/mesh.h"

enum { TISSUE_FIELDS = 4, RING = 1024 };

struct tissue {
    const struct mesh *mesh;
    struct cardiac_args args;
    yoke_array *voltages, *next, *cells, *wiring, *marks, *clocks, *table, *survey;
    yoke_task step;
    double longest_dt; /**< that is stable */
};

/** At rest. The caller then sets the `dt` of its arguments, and a lone cell's `steps`. */
yoke_status tissue_create(struct tissue *tissue, yoke_runtime *runtime, const struct mesh *mesh);

yoke_loop tissue_loop(const struct tissue *tissue);

/** What a checkpoint holds of it. */
void tissue_fields(const struct tissue *tissue, struct field out[TISSUE_FIELDS]);

/** Get the pseudo-ECG at each electrode, unless `ecg` is nullptr. Fails if a node has, with its
 * place and time. */
yoke_status tissue_survey(const struct tissue *tissue, double ecg[]);

enum { VOLTAGE = MARKS }; /**< in place of a mark */

yoke_status tissue_mark(const struct tissue *tissue, int64_t voxel, int mark, double *out);

/** `values` has the node's voltage; or its marks, CARDIAC_BLOCK apart. */
typedef void node_function(void *context, int64_t node, const double *values);

/** Show a function every node of `voltages` or `marks`, on rank 0; or with `everywhere`, on all. */
yoke_status tissue_visit(const struct tissue *tissue, yoke_array *array, bool everywhere,
                         node_function *visit, void *context);

static inline double mark_of(const double *values, int mark)
{
    return values[(ptrdiff_t)(mark % MARKS) * CARDIAC_BLOCK];
}

#endif
