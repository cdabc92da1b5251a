/* The CG kernel of the NAS Parallel Benchmarks. */
#ifndef CG_NPB_H
#define CG_NPB_H

#include "apps/cg/matrix.h"
#include "apps/common/run.h"

enum { MOST_NONZER = 255 };

struct npb {
    int64_t rows, nonzer, iterations;
    double shift;
};

/** False if there is no such class. */
bool npb_class(const char *name, struct npb *out);

/** On a started run. */
yoke_status npb_run(struct run *run, const struct npb *npb);

/** Generate the benchmark's matrix. */
yoke_status npb_create_matrix(const struct npb *npb, yoke_runtime *runtime, struct matrix *out);

#endif
