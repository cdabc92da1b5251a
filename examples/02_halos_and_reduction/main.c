/* Halos and a reduction: Laplace's equation on a square plate with one hot edge, iterated until it
 * stops changing. By symmetry the centre is then at 1/4.
 *
 *   mpirun -n 2 build/examples/02_halos_and_reduction --half 100 */
#include "codelets.h"

#include <yoke_app.h>

static int64_t half = 30;
static double settled = 1e-10;

static yoke_status run(yoke_runtime *runtime)
{
    const struct plate plate = {2 * half + 1};
    const yoke_domain_spec spec = {.count = plate.width * plate.width, .halo = plate.width};
    yoke_domain *cells = NULL;
    yoke_array *u = NULL;
    yoke_array *next = NULL;
    yoke_array *change = NULL;
    YOKE_TRY(yoke_domain_create(runtime, &spec, &cells));
    YOKE_TRY(yoke_array_create(cells, sizeof(double), &u));
    YOKE_TRY(yoke_array_create(cells, sizeof(double), &next));
    YOKE_TRY(yoke_scalar_create(runtime, 1, &change));

    const yoke_task tasks[] = {{&relax, {u, next}, &plate},
                               {&largest_change, {u, next, change}, NULL}};
    const yoke_loop loop = {tasks,
                            2,
                            .swaps = {{u, next}},
                            .iterations = INT32_MAX,
                            .stop = change,
                            .stop_at = settled,
                            .stop_every = 100};
    int64_t iterations = 0;
    double centre = 0;
    YOKE_TRY(yoke_repeat(&loop, &iterations));
    YOKE_TRY(yoke_array_read(u, spec.count / 2, 1, &centre));
    YOKE_TRY(yoke_result("iterations", (double)iterations, 100));
    return yoke_result("centre", centre, 100 * settled);
}

int main(int argc, char **argv)
{
    const yoke_app app = {
        "plate", "Solves Laplace's equation by Jacobi's method.", run,
        .parameters = {{"half", "Cells on each side of the centre", &half, .most = 1e6},
                       {"settled", "The largest change at which to stop", .number = &settled,
                        .least = 1e-15}}};
    return yoke_main(&app, argc, argv);
}
