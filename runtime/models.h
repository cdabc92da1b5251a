/* The folder where StarPU keeps what it measures of the bus and of codelets.
 *
 * StarPU aborts on a file that another process has only half written, so it starts and stops under
 * a lock, and measures the bus again unless a start has been completed. */
#ifndef YOKE_MODELS_H
#define YOKE_MODELS_H

#include "yoke.h"

#include <limits.h>

struct models {
    char folder[PATH_MAX];
    char host[64]; /**< StarPU's name for this machine with this many GPUs */
    bool calibrated;
    bool temporary;
    int lock;
};

/** Open and lock the user's folder; or a temporary one, if asked or if that cannot be written. */
yoke_status models_open(struct models *models, int gpus, bool temporary);
void models_lock(const struct models *models);
void models_unlock(const struct models *models, bool calibrated);
void models_close(struct models *models);

#endif
