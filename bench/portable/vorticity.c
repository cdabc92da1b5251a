/* The problem of yoke vorticity --poisson jacobi --steps N. */
#include "bench/portable/arithmetic.h"
#include "bench/portable/problem.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static struct flow flow;
static int sweeps;

static size_t node_count(void)
{
    return (size_t)flow_index(flow.n, 0, flow.n + 1);
}

static double start(char *words[], struct shape)
{
    flow.n = integer_in(words[0], 3, 131073) - 2;
    const double reynolds = number_in(words[1], 1e-6, 1e6);
    sweeps = integer_in(words[2], 1, 4000);
    flow.spacing = 1.0 / (flow.n + 1);
    flow.viscosity = 1 / reynolds;
    flow.step = 0.9 * fmin(reynolds / 4, 2 / reynolds / (flow.spacing * flow.spacing));
    double *rest = zeros(node_count(), sizeof *rest);
    flow.f = upload(rest, node_count() * sizeof *rest);
    flow.psi = upload(rest, node_count() * sizeof *rest);
    flow.next = upload(rest, node_count() * sizeof *rest);
    free(rest);
    return (double)flow.n * flow.n;
}

static void step(struct shape shape)
{
    FRAMEWORK.flow_transport(flow, shape);
    swap(&flow.f, &flow.next);
    for (int sweep = 0; sweep < sweeps; sweep++) {
        FRAMEWORK.flow_relax(flow, shape);
        swap(&flow.psi, &flow.next);
    }
}

static void print_answer(int, struct shape)
{
    double *psi = zeros(node_count(), sizeof *psi);
    FRAMEWORK.read(psi, flow.psi, 0, node_count() * sizeof *psi);
    double least = 0;
    for (size_t at = 0; at < node_count(); at++) {
        if (!isfinite(psi[at]))
            fail("the flow blew up");
        least = fmin(least, psi[at]);
    }
    free(psi);
    printf("\"psi_min\": %.17g", least);
}

const struct problem VORTICITY = {"vorticity", "updates/s", "SIZE RE SWEEPS", 3,
                                  start,       step,        print_answer};
