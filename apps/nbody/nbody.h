/* What the files of yoke nbody share. */
#ifndef APPS_NBODY_H
#define APPS_NBODY_H

#include "apps/common/rows.h"
#include "apps/common/run.h"

enum { MOST_BODIES = 1 << 26 };

/** In the order of a file's columns. */
struct body {
    double mass, position[3], velocity[3];
};

enum method { DIRECT, TREE };
enum scene { PLUMMER, GALAXIES };

struct simulation {
    double softening, gravity, dt, theta;
    int64_t steps;
    enum precision precision;
    int method;
    const char *snapshots; /**< or nullptr */
    int64_t snapshot_every;
    bool kept; /**< the bodies are wanted back at the end */
};

/** What a file holds besides its bodies. */
struct bodies_file {
    bool other_columns;
    uint32_t crc; /**< of the bodies' values */
};

/** These fill rows of struct body. */
yoke_status bodies_read(const char *path, struct rows *out, struct bodies_file *file);
yoke_status bodies_draw(enum scene scene, int64_t count, uint64_t seed, double gravity,
                        struct rows *out);

yoke_status bodies_write(const char *path, const struct rows *bodies);

/** Add the bodies as they are at `step` to the simulation's snapshots. */
yoke_status bodies_snapshot(const struct simulation *simulation, const struct rows *bodies,
                            int64_t step);

/** A picture of how many lie along each line of sight down the z axis. */
yoke_status bodies_picture(const char *path, const struct rows *bodies);

/** Advance the bodies, and put the energies in the run's result. */
yoke_status nbody_simulate(struct run *run, const struct simulation *simulation,
                           struct rows *bodies);

#endif
