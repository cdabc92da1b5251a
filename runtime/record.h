/* The record of what ran where, behind yoke_describe(). */
#ifndef YOKE_RECORD_H
#define YOKE_RECORD_H

#include "runtime/runtime.h"

/** Add to the timeline, if one is kept. Call it under the runtime's lock. */
void record_span(yoke_runtime *runtime, const char *name, int device, double start, double end);

/** Note the cut of the latest domain, which may be about to go. */
void record_shares(yoke_runtime *runtime);

#endif
