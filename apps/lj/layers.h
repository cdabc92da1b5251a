/* Atoms on the devices, in layers of cells. The box is turned so that its longest side is along z.
 */
#ifndef LJ_LAYERS_H
#define LJ_LAYERS_H

#include "apps/lj/method.h"

struct layout {
    int axes[3]; /**< the user's, for each of the grid's */
    double skin; /**< by which the lists reach past the cutoff */
    struct grid grid;
    yoke_domain *domain;
    yoke_array *places[2], *motions[2]; /**< the first of each are current */
    yoke_array *lists, *health, *scratch;
    yoke_array *saved_places, *saved_motions;
};

/** Choose the grid, with room for about as much as the atoms need now. */
void layers_plan(struct layout *layout, const struct dynamics *dynamics);

/** Make room for what has been needed. `*again` says whether the arrays must then be made again. */
yoke_status layers_enlarge(struct layout *layout, const struct health *needed, bool *again);

/** Make the arrays, in place of any others, and put the atoms in the saved ones, not yet sorted. */
yoke_status layers_upload(struct layout *layout, const struct dynamics *dynamics);

/** From the saved arrays. With `forces`, those come from the spare places. */
yoke_status layers_download(const struct layout *layout, const struct dynamics *dynamics,
                            bool forces);

#endif
