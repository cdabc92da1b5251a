/* Checkpoint files, in HDF5. docs/checkpoints.md gives the format. All ranks make these calls, and
 * only rank 0 opens the file. */
#ifndef APPS_CHECKPOINT_H
#define APPS_CHECKPOINT_H

#include "apps/common/field.h"

#include <jansson.h>

/** All that an app needs to go on from a step. */
struct state {
    const char *app;
    json_t *problem; /**< the settings that a resumed run must share */
    const struct field *fields;
    int field_count;
};

/** The file is replaced only by a complete one, and is so by the time that any rank returns. */
yoke_status checkpoint_save(const char *path, const struct state *state, int64_t step);

/** Refuse a file that is damaged, of another problem or past `last_step`, before any array is
 *  changed. */
yoke_status checkpoint_load(const char *path, const struct state *state, int64_t last_step,
                            int64_t *step);

#endif
