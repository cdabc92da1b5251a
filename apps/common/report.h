/* What a finished run says: the table on standard output, and the JSON report. */
#ifndef APPS_REPORT_H
#define APPS_REPORT_H

#include "apps/common/run.h"

enum {
    REPORT_FORMAT = 1,
    SHOWN_RANKS = 4 /**< in its timeline */
};

void report_print(const struct run *run, const yoke_run_info *info);
yoke_status report_write(const struct run *run, const yoke_run_info *info);

#endif
