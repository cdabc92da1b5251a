/* The problem of yoke stencil. */
#include "bench/portable/arithmetic.h"
#include "bench/portable/problem.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST = 1 << 18, CHECKED_PLANES = 16 };

static struct heat heat;
static double *modes;
static double decay = 1; /* of the mode, in a step */

static double start(char *words[], struct shape shape)
{
    heat.nx = integer_in(words[0], 1, LONGEST);
    heat.ny = integer_in(words[1], 1, LONGEST);
    heat.nz = integer_in(words[2], 1, LONGEST);
    const int sides[] = {heat.nx, heat.ny, heat.nz};
    modes = zeros((size_t)heat.nx + (size_t)heat.ny + (size_t)heat.nz, sizeof *modes);
    size_t count = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double half_phase = sides[axis] > 1 ? M_PI / 2 / sides[axis] : 0;
        decay -= pow(sin(half_phase), 2) / 2;
        for (int i = 0; i < sides[axis]; i++)
            modes[count++] = cos(half_phase * (2 * i + 1));
    }
    const size_t bytes = (size_t)heat_index(heat.nx, heat.ny, 0, 0, heat.nz) * sizeof(double);
    heat.modes = upload(modes, count * sizeof *modes);
    heat.u = FRAMEWORK.allocate(bytes);
    heat.next = FRAMEWORK.allocate(bytes);
    FRAMEWORK.heat_start(heat, shape);
    return (double)heat.nx * heat.ny * heat.nz;
}

static void step(struct shape shape)
{
    FRAMEWORK.heat_update(heat, shape);
    swap(&heat.u, &heat.next);
}

/* From planes spread between the two walls: reading a large field would take longer than the run.
 */
static void print_answer(int steps, struct shape)
{
    const size_t bytes = (size_t)heat_index(heat.nx, heat.ny, 0, 0, 1) * sizeof(double);
    const double amplitude = pow(decay, steps);
    double *plane = zeros(1, bytes);
    double peak = 0;
    double error = 0;
    for (int p = 0; p < CHECKED_PLANES; p++) {
        const int z = p * (heat.nz - 1) / (CHECKED_PLANES - 1);
        FRAMEWORK.read(plane, heat.u, (size_t)z * bytes, bytes);
        for (int y = 0; y < heat.ny; y++)
            for (int x = 0; x < heat.nx; x++) {
                const double u = plane[heat_index(heat.nx, heat.ny, x, y, 0)];
                if (!isfinite(u))
                    fail("cell (%d, %d, %d) is %g", x, y, z, u);
                const double exact = 1 + amplitude * heat_mode(modes, heat.nx, heat.ny, x, y, z);
                peak = fmax(peak, u);
                error = fmax(error, fabs(u - exact));
            }
    }
    free(plane);
    printf("\"peak\": %.17g, \"max_error\": %.17g", peak, error / fmax(peak, 1));
}

const struct problem STENCIL = {"stencil", "updates/s", "NX NY NZ", 3, start, step, print_answer};
