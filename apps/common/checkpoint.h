/* Checkpoint files, in HDF5. docs/checkpoints.md gives the format. All ranks make these calls, and
 * only rank 0 opens the file. */
#ifndef APPS_CHECKPOINT_H
#define APPS_CHECKPOINT_H

#include "apps/common/field.h"

#include <jansson.h>
#include <math.h>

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

/** Refuse a file that cannot be from a run. An app does so for any value that it will count or
 *  index with, since a checksum shows only that the file is as some program wrote it. */
#define REQUIRE_SOUND(path, sound, part)                                                           \
    YOKE_REQUIRE(sound, YOKE_ERR_INPUT,                                                            \
                 "%s is damaged, in its %s; restore it, or remove it to start afresh", path, part)

/** Whether it is a whole number from `least` to `most`. */
static inline bool is_whole(double value, double least, double most)
{
    return value >= least && value <= most && value == floor(value);
}

#endif
