/* The velocities across the two centre lines, as CSV. */
#ifndef VORTICITY_PROFILES_H
#define VORTICITY_PROFILES_H

#include "apps/common/field.h"

/** With an even number of nodes, a centre line is the mean of the two beside it. */
yoke_status profiles_write(const char *path, const struct field *u, const struct field *v);

#endif
