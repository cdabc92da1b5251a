/* A first codelet: square roots, one to an item.
 *
 *   build/examples/01_first_codelet --size 1e7 --sched static */
#include "codelets.h"

#include <yoke_app.h>

static int64_t size = 1000003;

static yoke_status run(yoke_runtime *runtime)
{
    yoke_domain *numbers = NULL;
    yoke_array *roots = NULL;
    YOKE_TRY(yoke_domain_create(runtime, &(yoke_domain_spec){.count = size}, &numbers));
    YOKE_TRY(yoke_array_create(numbers, sizeof(double), &roots));
    for (int step = 0; step < 40; step++)
        YOKE_TRY(yoke_submit(&(yoke_task){&newton, {roots}, NULL}));

    double last = 0;
    YOKE_TRY(yoke_array_read(roots, size - 1, 1, &last));
    return yoke_result("last_root", last, 1e-15 * last);
}

int main(int argc, char **argv)
{
    const yoke_app app = {"roots", "Finds the square roots of 1 to N.", run,
                          .parameters = {{"size", "N", &size, .least = 1}}};
    return yoke_main(&app, argc, argv);
}
