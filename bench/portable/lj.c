/* The problem of yoke lj --method all-pairs, from a data file that Yoke wrote in reduced units. */
#include "bench/portable/problem.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ATOMS = 1 << 27 };

static struct atoms atoms;
static double dt;
static bool staggered; /* the velocities are half a step behind the places */

static size_t array_bytes(void)
{
    return 3 * (size_t)atoms.count * sizeof(double);
}

/* Moves on to the next line that starts with what `format` describes, to its closing %n. */
#define FIND_LINE(file, what, format, ...)                                                         \
    for (int matched = 0; !matched;) {                                                             \
        char line[256];                                                                            \
        if (!fgets(line, sizeof line, file))                                                       \
            fail("the data file lacks %s", what);                                                  \
        sscanf(line, format "%n" __VA_OPT__(, ) __VA_ARGS__, &matched);                            \
    }

static void read_atoms(FILE *file)
{
    FIND_LINE(file, "a number of atoms", "%9d atoms", &atoms.count);
    const int count = atoms.count;
    if (count < 1 || count > MOST_ATOMS)
        fail("cannot run %d atoms", count);
    double box[6];
    for (int k = 0; k < 3; k++) {
        double low = 0;
        double high = 0;
        FIND_LINE(file, "a side of the box", "%lf %lf %*clo", &low, &high);
        box[k] = high - low;
        box[3 + k] = 1 / box[k];
    }
    atoms.box = upload(box, sizeof box);

    double *x = zeros(1, array_bytes());
    double *y = x + count;
    double *z = y + count;
    FIND_LINE(file, "Atoms", "Atoms");
    for (int i = 0; i < count; i++)
        FIND_LINE(file, "an atom", "%*d %*d %lf %lf %lf", &x[i], &y[i], &z[i]);
    atoms.places = upload(x, array_bytes());
    FIND_LINE(file, "Velocities", "Velocities");
    for (int i = 0; i < count; i++)
        FIND_LINE(file, "a velocity", "%*d %lf %lf %lf", &x[i], &y[i], &z[i]);
    atoms.velocities = upload(x, array_bytes());
    free(x);
}

static double start(char *words[], struct shape)
{
    atoms.cutoff2 = pow(number_in(words[1], 1e-6, 1e6), 2);
    dt = number_in(words[2], 0, 1e6);
    FILE *file = fopen(words[0], "r");
    if (!file)
        fail("cannot read %s: %s", words[0], strerror(errno));
    read_atoms(file);
    fclose(file);
    atoms.next = FRAMEWORK.allocate(array_bytes());
    return atoms.count;
}

static void advance(double kick, double drift, struct shape shape)
{
    atoms.kick = kick;
    atoms.drift = drift;
    FRAMEWORK.lj_step(atoms, shape);
    swap(&atoms.places, &atoms.next);
    staggered = drift > 0;
}

/* Velocity Verlet, with the half kicks of two steps joined, so that a step is one loop. */
static void step(struct shape shape)
{
    advance(staggered ? dt : dt / 2, dt, shape);
}

static void print_answer(int, struct shape shape)
{
    advance(dt / 2, 0, shape);
    double *velocities = zeros(1, array_bytes());
    FRAMEWORK.read(velocities, atoms.velocities, 0, array_bytes());
    double energy = 0;
    for (int i = 0; i < 3 * atoms.count; i++)
        energy += velocities[i] * velocities[i] / 2;
    free(velocities);
    if (!isfinite(energy))
        fail("the atoms ran away");
    printf("\"kinetic_energy\": %.17g", energy);
}

const struct problem LJ = {"lj", "atom-steps/s", "FILE CUTOFF DT", 3, start, step, print_answer};
