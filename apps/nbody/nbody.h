/* What the files of yoke nbody share. */
#ifndef APPS_NBODY_H
#define APPS_NBODY_H

#include "apps/common/run.h"

/** One step of more than this would take a GPU hours. */
enum { MOST_BODIES = 1 << 26 };

/** In the order of a file's columns. */
struct body {
    double mass, position[3], velocity[3];
};

struct bodies {
    struct body *at;
    int64_t count;
};

struct simulation {
    double softening, gravity, dt;
    int64_t steps;
    enum precision precision;
};

/** Free `out->at` even if these fail. */
yoke_status bodies_read(const char *path, struct bodies *out, bool *other_columns);
yoke_status bodies_plummer(int64_t count, uint64_t seed, double gravity, struct bodies *out);

yoke_status bodies_write(const char *path, const struct bodies *bodies);

/** Advance the bodies, and put the energies in the run's result. */
yoke_status nbody_simulate(struct run *run, const struct simulation *simulation,
                           struct bodies *bodies);

#endif
