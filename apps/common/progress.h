/* How far a run has come: the line on a terminal, and a record of bounded size for the report. */
#ifndef APPS_PROGRESS_H
#define APPS_PROGRESS_H

#include <stdint.h>

enum { MOST_MILESTONES = 128 };

enum { UNKNOWN_STEPS = -1 }; /**< for a total */

struct milestone {
    int64_t step;
    double clock;
};

/** All zero at the start. */
struct progress {
    struct milestone kept[MOST_MILESTONES]; /**< spread evenly over the run */
    int count;
    double spacing; /**< the least time between two */
    double shown;   /**< when the line was last drawn */
};

void progress_record(struct progress *progress, struct milestone now);

/** Redraw the line, a few times a second at most. Call it after progress_record(). */
void progress_show(struct progress *progress, const char *app, struct milestone now, int64_t total);

#endif
