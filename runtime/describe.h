/* Gathering every rank's record, for yoke_describe(). */
#ifndef YOKE_DESCRIBE_H
#define YOKE_DESCRIBE_H

#include "runtime/runtime.h"

/** Note the cut of the latest domain, which may be about to go, and why it leaves devices out. */
void describe_cut(yoke_runtime *runtime);

#endif
