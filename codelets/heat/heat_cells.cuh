// A GPU thread's cells, which lie side by side in a row.
#ifndef CODELETS_HEAT_CELLS_CUH
#define CODELETS_HEAT_CELLS_CUH

#include "codelets/common/launch.cuh"
#include "codelets/heat/heat_math.h"

enum { CELLS = 16 / sizeof(real) };

struct alignas(16) cells {
    real at[CELLS];
};

HOST_DEVICE cells load(const real *from)
{
    return *reinterpret_cast<const cells *>(from);
}

/** The cells around a thread's. */
struct around {
    real west, east;
    cells south, north, below, above;
};

/** A step of a thread's cells, of which the first is at `x`. */
HOST_DEVICE cells update(const heat_args &args, int x, const cells &own, const around &around)
{
    cells next;
#pragma unroll
    for (int i = 0; i < CELLS; i++) {
        const real west = i > 0 ? own.at[(i + CELLS - 1) % CELLS] : x > 0 ? around.west : own.at[i];
        const real east = i + 1 < CELLS ? own.at[(i + 1) % CELLS] : around.east;
        next.at[i] = heat_update(own.at[i], west, x + i + 1 < args.nx ? east : own.at[i],
                                 around.south.at[i], around.north.at[i], around.below.at[i],
                                 around.above.at[i], (fast)args.rate);
    }
    return next;
}

/** Store a thread's cells, of which the first is at `x`. */
HOST_DEVICE void store(real *to, cells values, int x, int nx)
{
#pragma unroll
    for (int i = 0; i < CELLS; i++)
        values.at[i] = x + i < nx ? values.at[i] : 1;
    *reinterpret_cast<cells *>(to) = values;
}

#endif
