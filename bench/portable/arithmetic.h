/* What every framework computes at one cell, pair or node. OCCA's parser reads this too, so the
 * functions take only numbers and pointers. */
#ifndef PORTABLE_ARITHMETIC_H
#define PORTABLE_ARITHMETIC_H

#ifndef ANYWHERE
#include "codelets/common/anywhere.h"
#endif

/** A row's length in memory, so that every row starts on a line of a GPU's cache. */
ANYWHERE int padded(int count)
{
    return (count + 15) / 16 * 16;
}

/* ---- The stencil ---- */

ANYWHERE long heat_index(int nx, int ny, int x, int y, int z)
{
    return ((long)z * ny + y) * padded(nx) + x;
}

/** `modes` holds the cosines along x, then y, then z. */
ANYWHERE double heat_mode(const double *modes, int nx, int ny, int x, int y, int z)
{
    return modes[x] * modes[nx + y] * modes[nx + ny + z];
}

ANYWHERE void heat_start(double *u, const double *modes, int nx, int ny, int x, int y, int z)
{
    u[heat_index(nx, ny, x, y, z)] = 1 + heat_mode(modes, nx, ny, x, y, z);
}

ANYWHERE void heat_update(const double *u, double *next, int nx, int ny, int nz, int x, int y,
                          int z)
{
    const long row = padded(nx);
    const long plane = row * ny;
    const long index = heat_index(nx, ny, x, y, z);
    const double *at = u + index;
    const double around = (at[x > 0 ? -1 : 0] + at[x < nx - 1 ? 1 : 0]) +
                          (at[y > 0 ? -row : 0] + at[y < ny - 1 ? row : 0]) +
                          (at[z > 0 ? -plane : 0] + at[z < nz - 1 ? plane : 0]);
    next[index] = at[0] + 0.125 * (around - 6 * at[0]);
}

/* ---- Lennard-Jones, in reduced units. An array holds every x, then every y, then every z. ---- */

/** Adding and subtracting 1.5 * 2^52 rounds faster than rint() does on a GPU. */
ANYWHERE double lj_nearest(double d, double side, double per_side)
{
    return d - side * ((d * per_side + 6755399441055744.0) - 6755399441055744.0);
}

/** Add the force of atom j on atom i. `box` holds the three sides, then their inverses. */
ANYWHERE void lj_pull(const double *places, int count, const double *box, double cutoff2, int i,
                      int j, double *fx, double *fy, double *fz)
{
    const double *ys = places + count;
    const double *zs = ys + count;
    const double dx = lj_nearest(places[i] - places[j], box[0], box[3]);
    const double dy = lj_nearest(ys[i] - ys[j], box[1], box[4]);
    const double dz = lj_nearest(zs[i] - zs[j], box[2], box[5]);
    const double r2 = dx * dx + dy * dy + dz * dz;
    if (r2 < cutoff2 && i != j) {
        const double inverse = 1 / r2;
        const double inverse3 = inverse * inverse * inverse;
        const double strength = 48 * inverse * inverse3 * (inverse3 - 0.5);
        *fx += strength * dx;
        *fy += strength * dy;
        *fz += strength * dz;
    }
}

/** Kick and then drift one coordinate of one atom, for these times. */
ANYWHERE void lj_move(const double *places, double *next, double *velocities, double kick,
                      double drift, int index, double force)
{
    const double velocity = velocities[index] + kick * force;
    velocities[index] = velocity;
    next[index] = places[index] + drift * velocity;
}

/* ---- The cavity, of n by n inner nodes, where f is h^2 omega. The walls hold zeros. ---- */

/** A row's padding is the east wall, and the west wall of the next row. */
ANYWHERE long flow_index(int n, int x, int y)
{
    return (long)(y + 1) * padded(n + 1) + x;
}

/** `step` is the time step over h^2. The walls have Thom's vorticity. */
ANYWHERE void flow_transport(const double *f, const double *psi, double *next, int n,
                             double spacing, double viscosity, double step, int x, int y)
{
    const long row = padded(n + 1);
    const long at = flow_index(n, x, y);
    const double wall = -2 * psi[at];
    const double west = x > 0 ? f[at - 1] : wall;
    const double east = x < n - 1 ? f[at + 1] : wall;
    const double south = y > 0 ? f[at - row] : wall;
    const double north = y < n - 1 ? f[at + row] : wall - 2 * spacing;
    const double u = psi[at + row] - psi[at - row];
    const double v = psi[at - 1] - psi[at + 1];
    const double diffusion = viscosity * ((west + east) + (south + north) - 4 * f[at]);
    next[at] = f[at] + step * (diffusion - 0.25 * (u * (east - west) + v * (north - south)));
}

ANYWHERE void flow_relax(const double *f, const double *psi, double *next, int n, int x, int y)
{
    const long row = padded(n + 1);
    const long at = flow_index(n, x, y);
    next[at] = 0.25 * (f[at] + ((psi[at - 1] + psi[at + 1]) + (psi[at - row] + psi[at + row])));
}

#endif
