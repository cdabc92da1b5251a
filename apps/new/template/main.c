#include "codelets.h"

#include <yoke_app.h>

static int64_t size = 4000000;
static int64_t steps = 1000;

static yoke_status run(yoke_runtime *runtime)
{
    yoke_domain *rod = NULL;
    yoke_array *u = NULL;
    yoke_array *next = NULL;
    YOKE_TRY(yoke_domain_create(runtime, &(yoke_domain_spec){.count = size, .halo = 1}, &rod));
    YOKE_TRY(yoke_array_create(rod, sizeof(double), &u));
    YOKE_TRY(yoke_array_create(rod, sizeof(double), &next));

    const yoke_task step = {&diffuse, {u, next}, &(struct diffuse_args){0.25, 1e-3}};
    YOKE_TRY(yoke_repeat(&(yoke_loop){&step, 1, .swaps = {{u, next}}, .iterations = steps}, NULL));

    double middle = 0;
    YOKE_TRY(yoke_array_read(u, size / 2, 1, &middle));
    return yoke_result("middle", middle, 1e-9 * middle);
}

int main(int argc, char **argv)
{
    const yoke_app app = {.name = "@NAME@",
                          .summary = "Warms a rod.",
                          .run = run,
                          .parameters = {{"size", "Cells", &size, .least = 1},
                                         {"steps", "Time steps", &steps, .least = 1}}};
    return yoke_main(&app, argc, argv);
}
