/* A cardiac problem, as a file or a built-in case states it. docs/cardiac.md gives the settings. */
#ifndef CARDIAC_HEART_H
#define CARDIAC_HEART_H

#include "apps/voxel/request.h"
#include "apps/voxel/voxels.h"
#include "codelets/cardiac/cardiac.h"

enum { EMPTY, PLAIN, FIRST_REGION, ANY_LABEL = -1 };

extern const char *const SOLVER_NAMES[];

/** The voxels in a solid that have a label in the mask. */
struct selection {
    struct solid solid;
    int label;
};

/** A field; or else one direction, which may turn in the plane as z rises. */
struct fibres {
    float *field;
    double direction[AXES];
    bool turning;
    double angles[2]; /**< from x, at the two faces */
};

/** What the command line adds to a request. */
struct overrides {
    int model, solver; /**< or -1 */
    int64_t beats;
    double cycle;
};

struct heart {
    int model;
    enum solver solver;
    double dt; /**< 0 for the default */
    double duration, sample, activation, repolarisation;
    struct voxels regions;
    const uint8_t
        *labels; /**< of the mask; nullptr for a box, whose outer nodes lie on its faces */
    double diffusivity[2]; /**< along the fibres, and across */
    double couplings[CARDIAC_REGIONS];
    struct fibres fibres;
    struct cardiac_table table;
    int stimulus_count, electrode_count;
    struct selection stimulated[CARDIAC_MOST_STIMULI];
    int64_t triggers[CARDIAC_MOST_STIMULI]; /**< the voxel whose repolarisation starts one; or -1 */
    int probe_count;
    int64_t *probes;   /**< voxels */
    double cycle;      /**< from the command line; or 0 */
    uint32_t checksum; /**< of the files, if there is a checkpoint */
};

/** The models' names, up to nullptr. */
const char *const *model_names(void);

yoke_status heart_read(struct heart *heart, struct document *document, const struct run *run,
                       const struct request *request, const struct overrides *overrides);

bool heart_selects(const struct heart *heart, const struct selection *selection, int64_t voxel,
                   const int64_t place[AXES]);

/** Not always of length 1. If it is 0, the voxel has the diffusivity across in all directions. */
void heart_fibre(const struct heart *heart, int64_t voxel, double out[AXES]);

#endif
