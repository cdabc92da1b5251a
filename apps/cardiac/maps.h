/* The tissue as grids for ParaView, and as a picture. Empty voxels are NaN. */
#ifndef CARDIAC_MAPS_H
#define CARDIAC_MAPS_H

#include "apps/cardiac/tissue.h"

/** The maps' names, up to nullptr. The first is the voltage's. */
extern const char *const MAP_NAMES[];

/** Write all the maps, and draw the middle plane of one. */
yoke_status maps_write(const struct tissue *tissue, const struct field_output *output, int drawn);

/** Write the voltage as snapshot `number`, and list it with those before in the .pvd file `path`.
 */
yoke_status maps_snapshot(const struct tissue *tissue, const char *path, int64_t number,
                          double interval);

#endif
