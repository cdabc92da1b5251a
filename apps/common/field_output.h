/* The --output of grid apps: a field for ParaView, or a picture of one plane. */
#ifndef APPS_FIELD_OUTPUT_H
#define APPS_FIELD_OUTPUT_H

#include "apps/common/field.h"
#include "apps/common/run.h"

#include <errno.h>

#define FIELD_OUTPUT_HELP "Write the final field as .vti, or a slice as .png; may be given for both"

/** Paths, or nullptr. */
struct field_output {
    const char *volume, *picture;
};

/** The parser of --output. `table` and `snapshots` are for an app's .csv and .pvd files, or
 * nullptr.
 */
error_t field_output_option(struct field_output *output, const char *path, const char **table,
                            const char **snapshots);

/** Before the run: see run_claim(). */
yoke_status field_output_claim(const struct field_output *output, struct run *run);

/** Where the values stand: `spacing` apart, from `origin` on each axis. */
struct lattice {
    double origin, spacing;
    int64_t slice; /**< the plane to draw */
    bool flat;     /**< the fields' planes are one row each, and together make the only plane */
};

/** The fields have one shape. The picture shows the first. */
yoke_status field_output_write(const struct field_output *output, const struct field fields[],
                               int count, struct lattice lattice);

#endif
