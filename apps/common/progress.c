#include "apps/common/progress.h"

#include "apps/common/guard.h"

#include <inttypes.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>

static const double REDRAW_SECONDS = 0.2;

void progress_record(struct progress *progress, struct milestone now)
{
    struct milestone *kept = progress->kept;
    if (progress->count == MOST_MILESTONES) {
        progress->count /= 2;
        for (ptrdiff_t i = 0; i < progress->count; i++)
            kept[i] = kept[2 * i];
        progress->spacing = (now.clock - kept[0].clock) / progress->count;
    }
    const struct milestone *last = progress->count ? &kept[progress->count - 1] : nullptr;
    if (!last || (now.step > last->step && now.clock - last->clock >= progress->spacing))
        kept[progress->count++] = now;
}

void progress_show(struct progress *progress, const char *app, struct milestone now, int64_t total)
{
    const struct milestone first = progress->kept[0];
    if (now.clock - fmax(progress->shown, first.clock) < REDRAW_SECONDS || now.step <= first.step)
        return;
    progress->shown = now.clock;
    const double step_seconds = (now.clock - first.clock) / (double)(now.step - first.step);
    char line[128];
    if (total == UNKNOWN_STEPS)
        snprintf(line, sizeof line, "%s: step %" PRId64, app, now.step);
    else
        snprintf(line, sizeof line, "%s: step %" PRId64 " of %" PRId64 " (%.0f%%), %.0f s left",
                 app, now.step, total, 100.0 * (double)now.step / (double)total,
                 step_seconds * (double)(total - now.step));
    guard_show_progress(line);
}
