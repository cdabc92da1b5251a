/* What the files of yoke nbody share. */
#ifndef APPS_NBODY_H
#define APPS_NBODY_H

#include "apps/common/rows.h"
#include "apps/common/run.h"

/** One step of more than this would take a GPU hours. */
enum { MOST_BODIES = 1 << 26 };

/** In the order of a file's columns. */
struct body {
    double mass, position[3], velocity[3];
};

struct simulation {
    double softening, gravity, dt;
    int64_t steps;
    enum precision precision;
};

/** What a file holds besides its bodies. */
struct bodies_file {
    bool other_columns;
    uint32_t crc; /**< of the bodies' values */
};

/** These fill rows of struct body. */
yoke_status bodies_read(const char *path, struct rows *out, struct bodies_file *file);
yoke_status bodies_plummer(int64_t count, uint64_t seed, double gravity, struct rows *out);

yoke_status bodies_write(const char *path, const struct rows *bodies);

/** Advance the bodies, and put the energies in the run's result. */
yoke_status nbody_simulate(struct run *run, const struct simulation *simulation,
                           struct rows *bodies);

#endif
