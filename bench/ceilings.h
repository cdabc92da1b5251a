#ifndef BENCH_CEILINGS_H
#define BENCH_CEILINGS_H

enum { PASSES = 5, COPIED_BYTES = 1 << 30 };

struct ceilings {
    double bytes, in_double, in_single;
};

#ifdef __cplusplus
extern "C"
#endif
    /** False if there is no GPU, or it failed. */
    bool gpu_ceilings(struct ceilings *out);

#endif
