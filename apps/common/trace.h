/* --trace: every rank's timeline, in the JSON format that Perfetto and Chrome open. */
#ifndef APPS_TRACE_H
#define APPS_TRACE_H

#include "yoke.h"

yoke_status trace_write(const char *path, const yoke_run_info *info);

#endif
