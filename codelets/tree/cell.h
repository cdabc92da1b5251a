/* The tree as it is walked. Cell 0 is the root, and the others lie in pairs, 2 p and 2 p + 1. */
#ifndef CODELETS_TREE_CELL_H
#define CODELETS_TREE_CELL_H

#include "codelets/common/quad.h"
#include "codelets/tree/tree.h"

#include <math.h>

enum { XX, YY, ZZ, XY, XZ, YZ, MOMENTS };

struct cell {
    struct quad centre; /**< of mass, and the mass */
    /** Nearer than the root of this it is opened. It is 0 if the cell acts as one body. */
    real reach2;
    int32_t pair;         /**< its children's; 0 for a leaf */
    int32_t first, count; /**< of its bodies */
#ifndef PRECISION_single
    int32_t unused[3];
#endif
    real moments[MOMENTS]; /**< three times the second moments about the centre */
    real half_trace;
    real risk; /**< (risk / r^2)^3 is about the error of its pull at a distance of r */
};

struct box {
    real low[3], high[3];
};

HOST_DEVICE struct box box_at(struct quad body)
{
    const struct box box = {{body.at[0], body.at[1], body.at[2]},
                            {body.at[0], body.at[1], body.at[2]}};
    return box;
}

HOST_DEVICE struct box box_around(struct box a, struct box b)
{
    for (int k = 0; k < 3; k++) {
        a.low[k] = b.low[k] < a.low[k] ? b.low[k] : a.low[k];
        a.high[k] = b.high[k] > a.high[k] ? b.high[k] : a.high[k];
    }
    return a;
}

#endif
