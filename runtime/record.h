/* The record of what ran where, behind yoke_describe(). */
#ifndef YOKE_RECORD_H
#define YOKE_RECORD_H

#include "runtime/runtime.h"

/** What is kept of one codelet. */
struct account {
    struct account *next;
    const yoke_codelet *codelet;
    int64_t uses, next_check; /**< tasks submitted, and at which `verify` looks again */
    bool verified;
    double items[MOST_DEVICES]; /**< computed; under the runtime's lock */
};

/** Close the record even if this fails. */
yoke_status record_open(yoke_runtime *runtime);
void record_close(yoke_runtime *runtime);

/** If memory has run out, the runtime fails and this is a stand-in. */
struct account *record_account(yoke_runtime *runtime, const yoke_codelet *codelet);

/** Count a move of a cut that began at `start`. Only one rank counts a shared one as its `own`. */
void record_move(yoke_runtime *runtime, double start, bool own);

/* Under the runtime's lock: */

void record_span(yoke_runtime *runtime, const char *name, int device, double start, double end);

/** Count a job that computed `items`. */
void record_work(yoke_runtime *runtime, struct device *device, double items, double start,
                 double end);

/** Merge the periods of the histories in pairs. */
void record_coarsen(yoke_runtime *runtime);

#endif
