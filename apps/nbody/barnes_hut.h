/* A system's forces by the tree method. */
#ifndef NBODY_BARNES_HUT_H
#define NBODY_BARNES_HUT_H

#include "apps/nbody/system.h"
#include "codelets/walk/walk.h"

struct barnes_hut {
    struct system *system;
    const struct tree_codelets *tree;
    const struct walk_codelets *walk;
    struct walk_args args;
    yoke_domain *domain; /**< the one that is split */
    yoke_array *sorted_positions, *sorted_velocities, *cells, *groups, *scratch, *costs;
    yoke_array *sample, *exact_pulls;
    int64_t samples;
    struct walk_cost *counted; /**< on the host, as are the weights */
    double *weights;
};

/** Create the system's arrays too. */
yoke_status barnes_hut_create(struct barnes_hut *method, struct system *system,
                              yoke_runtime *runtime);

/** Sort the system's bodies into other arrays, and find their pulls. With `check`, find the
 *  sample's exactly too. */
yoke_status barnes_hut_pull(struct barnes_hut *method, bool check);

/** The two tasks of a step. */
void barnes_hut_step(struct barnes_hut *method, struct leapfrog_args move, yoke_task out[2]);

/** Have the devices share the bodies by their counts of interactions in the latest walk. */
yoke_status barnes_hut_reweigh(struct barnes_hut *method);

/** After a pull with a check. */
yoke_status barnes_hut_report(struct barnes_hut *method, struct run *run);

#endif
