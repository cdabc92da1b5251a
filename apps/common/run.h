/* One run of an app: its shared options, its runtime, and what it reports. */
#ifndef APPS_RUN_H
#define APPS_RUN_H

#include "apps/common/progress.h"
#include "yoke.h"

#include <jansson.h>

enum precision { PRECISION_DOUBLE, PRECISION_MIXED, PRECISION_SINGLE };

struct run {
    const char *app;
    yoke_options options;
    char slow[512]; /**< all the --slow options, joined */
    const char *report;
    bool quiet;
    bool helped; /**< --help was answered, so there is nothing to run */

    yoke_runtime *runtime;
    double began; /**< by run_clock() */
    struct progress progress;

    /* The app fills these in. */
    json_t *parameters;
    json_t *result;
    double work; /**< what the rate counts */
    const char *unit;
};

struct run run_begin(void);
void run_end(struct run *run);

/** Check that the report can be written, and start the runtime. */
yoke_status run_start(struct run *run);

/** Add a number to the result. The run fails if it is not finite. */
yoke_status run_result(struct run *run, const char *key, double value);

/** Print the result and the split, and write the report. */
yoke_status run_finish(struct run *run);

/** Seconds on a monotonic clock. */
double run_clock(void);

#endif
