#include "apps/lj/atoms.h"

#include <math.h>

struct label atoms_label(const struct atoms *atoms, int64_t index)
{
    return atoms->labels ? atoms->labels[index] : (struct label){index + 1, 1};
}

double atoms_wrap(const struct atoms *atoms, int64_t index, int axis, int64_t *image)
{
    const double side = box_side(&atoms->sample, axis);
    const double at = atoms->at[index].position[axis] - atoms->sample.low[axis];
    const double boxes = floor(at / side);
    *image = (int64_t)fmax(-0x1p62, fmin(boxes, 0x1p62));
    return fmax(0, fmin(at - boxes * side, nextafter(side, 0)));
}
