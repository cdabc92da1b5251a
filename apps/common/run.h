/* One run of an app: its shared options, its runtime, and what it reports. */
#ifndef APPS_RUN_H
#define APPS_RUN_H

#include "apps/common/progress.h"
#include "yoke.h"

#include <jansson.h>

enum precision { PRECISION_DOUBLE, PRECISION_MIXED, PRECISION_SINGLE };

enum { MOST_CLAIMS = 8 };

struct restart {
    const char *path;  /**< of the checkpoint, or nullptr */
    double every, due; /**< seconds, and a time by run_clock() */
    bool resume;
    bool exists; /**< there is one to resume from */
};

struct run {
    const char *app;
    char command[80]; /**< as it is typed */
    yoke_options options;
    char slow[512]; /**< all the --slow options, joined */
    const char *report, *trace;
    struct restart restart;
    bool quiet;
    bool helped; /**< --help was answered, so there is nothing to run */

    yoke_runtime *runtime;
    double began; /**< by run_clock() */
    struct progress progress;
    struct claimed {
        const char *option, *path;
    } claims[MOST_CLAIMS];
    int claim_count;
    int64_t first_step;           /**< that it resumed at */
    int64_t loop_step, last_step; /**< at which the loop in hand began, and the run ends */
    int signal;                   /**< that stopped it, or 0 */

    /* The app fills these in. */
    json_t *problem;    /**< the parameters that a resumed run must share */
    json_t *parameters; /**< and the rest */
    json_t *result, *tolerance;
    double work;      /**< what the rate counts */
    const char *unit; /**< nullptr to count the items computed */
};

struct run run_begin(void);
void run_end(struct run *run);

/** Refuse an output that cannot be written, or that is another option's. `path` may be nullptr. */
yoke_status run_claim(struct run *run, const char *option, const char *path);

/** Refuse an input that an output claimed so far would replace. `path` may be nullptr. */
yoke_status run_protect(const struct run *run, const char *path);

/** Tell the user something, once for all ranks. */
[[gnu::format(printf, 1, 2)]] void run_note(const char *format, ...);

yoke_status run_start(struct run *run);

/** Add a number to the result. The run fails if it is not finite. Under another scheduler it may
 *  differ by `tolerance`; or by anything, if that is NAN. */
yoke_status run_result(struct run *run, const char *key, double value, double tolerance);

/** Print the result and the split, and write the report. */
yoke_status run_finish(struct run *run);

/** Seconds on a monotonic clock. */
double run_clock(void);

#endif
