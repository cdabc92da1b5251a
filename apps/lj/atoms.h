/* Atoms on the host, and the files that they come from and go to. Rank 0 alone has their arrays. */
#ifndef LJ_ATOMS_H
#define LJ_ATOMS_H

#include "apps/common/ledger.h"
#include "apps/common/pool.h"

enum { MOST_ATOMS = 1 << 27, MOST_TYPES = 1000 };

/** The position is not wrapped. */
struct atom {
    double position[3], velocity[3];
};

struct label {
    int64_t id;
    int32_t type;
};

/** What every rank knows. */
struct sample {
    int64_t count;
    double low[3], high[3];
    double mass, epsilon, sigma;
    double cutoff; /**< that the file gives; or 0 */
    int32_t types;
    uint32_t crc; /**< of a file's atoms */
};

struct atoms {
    struct sample sample;
    struct pool pool;
    struct atom *at;      /**< by rising id */
    struct label *labels; /**< nullptr for ids from 1, of type 1 */
    double (*forces)[3];  /**< nullptr unless they are wanted */
};

static inline double box_side(const struct sample *sample, int axis)
{
    return sample->high[axis] - sample->low[axis];
}

static inline double box_volume(const struct sample *sample)
{
    return box_side(sample, 0) * box_side(sample, 1) * box_side(sample, 2);
}

struct label atoms_label(const struct atoms *atoms, int64_t index);

/** An atom's distance from the box's low face once it is wrapped. `*image` gets the boxes taken
 * off. */
double atoms_wrap(const struct atoms *atoms, int64_t index, int axis, int64_t *image);

/** These two are for rank 0. */
yoke_status atoms_read(struct atoms *atoms, const char *path);

struct melt {
    int64_t count, seed;
    double density, temperature;
};

yoke_status atoms_melt(struct atoms *atoms, const struct melt *melt);

/** A LAMMPS data file. */
yoke_status atoms_write(const struct atoms *atoms, const char *path, int64_t step);

/** Append a frame in LAMMPS's dump format, with the forces, or leave the file as it was. */
yoke_status atoms_dump(const struct atoms *atoms, struct ledger *trajectory, int64_t step);

#endif
