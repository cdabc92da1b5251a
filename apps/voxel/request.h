/* What the command lines of the voxel apps share. Their numbers outrank the file's; 0 is not given.
 */
#ifndef VOXEL_REQUEST_H
#define VOXEL_REQUEST_H

#include "apps/common/document.h"
#include "apps/common/field_output.h"

#include <argp.h>

struct request {
    const char **snapshots; /**< where an app that writes them keeps the path of its .pvd file */
    const char *const *case_names; /**< up to nullptr */
    const char *const *case_texts; /**< the JSON of each */
    int chosen;                    /**< of the cases */
    bool has_case;
    const char *file;
    double dx, dt, duration, sample;
    int64_t steps;
    struct field_output output;
    const char *table;
};

enum {
    KEY_CASE = 0x100,
    KEY_DX,
    KEY_DT,
    KEY_DURATION,
    KEY_STEPS,
    KEY_SAMPLE,
    KEY_OUTPUT,
    KEY_OF_APP
};

/** For those keys, and the file. */
error_t request_parse(struct request *request, int key, const char *text);

/** Claim the outputs, and open the file or the case. Close the document even if this fails. */
yoke_status request_open(const struct request *request, struct run *run, struct pool *pool,
                         struct document *document);

static inline double given_or(double given, double fallback)
{
    return given > 0 ? given : fallback;
}

/** The whole steps that cover a time, and at least one. */
int64_t steps_for(double time, double step);

#endif
