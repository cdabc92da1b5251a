/* --trace: every rank's timeline, in the JSON format that Perfetto and Chrome open. */
#ifndef APPS_TRACE_H
#define APPS_TRACE_H

#include "yoke.h"

#include <jansson.h>

yoke_status trace_write(const char *path, const yoke_run_info *info);

/** A codelet's name as JSON; or a stand-in, if it was cut short in the middle of a character. */
json_t *trace_name(const char *name);

/** Give all ranks a copy, which they free, of the last `*count` spans of one; or of all it has. */
yoke_status trace_share(const yoke_run_info *info, int rank, yoke_span **out, int *count);

#endif
