/* The rod settles to a parabola, whatever the split. Every kind of device is verified on the way.
 */
#include "codelets.h"

#include <stdio.h>

enum { CELLS = 37, STEPS = 20000 };

static yoke_status check(yoke_runtime *runtime)
{
    yoke_domain *rod = NULL;
    yoke_array *u = NULL;
    yoke_array *next = NULL;
    YOKE_TRY(yoke_domain_create(runtime, &(yoke_domain_spec){.count = CELLS, .halo = 1}, &rod));
    YOKE_TRY(yoke_array_create(rod, sizeof(double), &u));
    YOKE_TRY(yoke_array_create(rod, sizeof(double), &next));
    const struct diffuse_args args = {.rate = 0.25, .source = 1e-3};
    const yoke_task step = {&diffuse, {u, next}, &args};
    YOKE_TRY(yoke_repeat(&(yoke_loop){&step, 1, .swaps = {{u, next}}, .iterations = STEPS}, NULL));

    double cells[CELLS];
    YOKE_TRY(yoke_array_read(u, 0, CELLS, cells));
    for (int i = 0; i < CELLS; i++) {
        const double exact = args.source / (2 * args.rate) * (i + 1) * (CELLS - i);
        YOKE_REQUIRE(fabs(cells[i] - exact) < 1e-9, YOKE_ERR_RUN, "cell %d is %.12g, not %.12g", i,
                     cells[i], exact);
    }
    return YOKE_OK;
}

int main(void)
{
    /* This scheduler starts every device with a piece. */
    const yoke_options options = {.scheduler = "static", .cpu_teams = 2, .verify = true};
    yoke_runtime *runtime = NULL;
    const bool failed = yoke_start(&options, &runtime) != YOKE_OK || check(runtime) != YOKE_OK;
    if (failed)
        fprintf(stderr, "%s\n", yoke_error());
    yoke_stop(&runtime);
    return failed;
}
