#ifndef CODELETS_HEAT_MATH_H
#define CODELETS_HEAT_MATH_H

#include "codelets/common/lanes.h"
#include "codelets/heat/heat.h"

/** A cell at a wall is passed as its own neighbour, so that no heat crosses. */
HOST_DEVICE lanes heat_update(lanes centre, lanes west, lanes east, lanes south, lanes north,
                              lanes below, lanes above, fast rate)
{
    const lanes around = (west + east) + (south + north) + (below + above);
    return centre + rate * (around - 6 * centre);
}

/** The mode's value in a cell; 1 in a row's padding. */
HOST_DEVICE double heat_mode(const struct heat_args *args, const double *table, int x, int y,
                             int64_t z)
{
    if (x >= args->nx)
        return 1;
    return 1 + args->amplitude * table[args->nx + args->ny + z] * table[args->nx + y] * table[x];
}

/** How far a cell is from the mode; infinite if it is not a number, and 0 in the padding. */
HOST_DEVICE double heat_difference(const struct heat_args *args, const double *table, real value,
                                   int x, int y, int64_t z)
{
    const double difference = x < args->nx ? fabs(value - heat_mode(args, table, x, y, z)) : 0;
    return isnan(difference) ? INFINITY : difference;
}

#endif
