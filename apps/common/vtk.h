/* The parts that VTK's XML files share, and ParaView's series of them. */
#ifndef APPS_VTK_H
#define APPS_VTK_H

#include "apps/common/output.h"

enum { MOST_SNAPSHOTS = 10000 };

/** Up to the element of a data set of this type. */
void vtk_begin(FILE *file, const char *type);

/** Describe an array whose `bytes` will follow raw, at `*offset`, which moves past them. */
void vtk_describe(FILE *file, const char *type, const char *name, int components, uint64_t bytes,
                  uint64_t *offset);

/** End the data set. Each array then follows: its bytes as a uint64_t, and its values. */
void vtk_begin_values(FILE *file, const char *type);
void vtk_end(FILE *file);

struct snapshot {
    const char *series; /**< the path of a .pvd file */
    const char *ending;
    int64_t number;  /**< from 0 */
    double interval; /**< of time */
    char path[PATH_MAX + 32];
};

/** Fill in the snapshot's path, and return it. */
const char *vtk_name_snapshot(struct snapshot *snapshot);

/** Bring the series up to this snapshot. */
yoke_status vtk_list_snapshots(const struct snapshot *snapshot);

#endif
