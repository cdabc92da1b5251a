/* A face-centred cubic lattice with random velocities, which melts if they are high enough. */
#include "apps/lj/atoms.h"
#include "codelets/common/draws.h"

#include <math.h>

static const double BASIS[4][3] = {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};

/* The fewest unit cells that are within one of a cube. */
static void choose_cells(int64_t count, int64_t cells[3])
{
    cells[0] = cells[1] = cells[2] = 1;
    for (int axis = 2; 4 * cells[0] * cells[1] * cells[2] < count; axis = (axis + 2) % 3)
        cells[axis]++;
}

/* To no momentum, and exactly the temperature. */
static void set_temperature(struct atoms *atoms, double temperature)
{
    const int64_t count = atoms->sample.count;
    double mean[3] = {};
    double speed2 = 0;
    for (struct atom *atom = atoms->at; atom < atoms->at + count; atom++)
        for (int k = 0; k < 3; k++)
            mean[k] += atom->velocity[k] / (double)count;
    for (struct atom *atom = atoms->at; atom < atoms->at + count; atom++)
        for (int k = 0; k < 3; k++) {
            atom->velocity[k] -= mean[k];
            speed2 += atom->velocity[k] * atom->velocity[k];
        }
    const double factor = speed2 > 0 ? sqrt(temperature * (double)(3 * count - 3) / speed2) : 0;
    for (struct atom *atom = atoms->at; atom < atoms->at + count; atom++)
        for (int k = 0; k < 3; k++)
            atom->velocity[k] *= factor;
}

yoke_status atoms_melt(struct atoms *atoms, const struct melt *melt)
{
    const int64_t count = melt->count;
    int64_t cells[3];
    choose_cells(count, cells);
    const int64_t sites = 4 * cells[0] * cells[1] * cells[2];
    const double spacing = cbrt(4 * (double)count / (double)sites / melt->density);
    atoms->sample = (struct sample){count, .mass = 1, .epsilon = 1, .sigma = 1, .types = 1};
    for (int k = 0; k < 3; k++)
        atoms->sample.high[k] = spacing * (double)cells[k];
    POOL_NEW(&atoms->pool, atoms->at, count);
    for (int64_t i = 0; i < count; i++) {
        const int64_t site = i * sites / count; /* Any vacancies are evenly spread. */
        int64_t cell = site / 4;
        for (int k = 0; k < 3; cell /= cells[k++])
            atoms->at[i].position[k] = spacing * ((double)(cell % cells[k]) + BASIS[site % 4][k]);
        struct draws draws = draws_for((uint64_t)melt->seed, 0, (uint32_t)i);
        draw_three(&draws, atoms->at[i].velocity);
    }
    set_temperature(atoms, melt->temperature);
    return YOKE_OK;
}
