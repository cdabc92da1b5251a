/* Smooths a spike on a ring of cells, on two teams of cores, and checks that nothing is lost.
 *
 *   build/examples/smooth */
#include <math.h>
#include <stdio.h>
#include <yoke.h>

static void smooth_cpu(const yoke_call *call)
{
    const double *in = call->views[0].data;
    double *out = call->views[1].data;
    for (int64_t i = 0; i < call->count; i++)
        out[i] = (in[i - 1] + 2 * in[i] + in[i + 1]) / 4;
}

static void total_cpu(const yoke_call *call)
{
    const double *cells = call->views[0].data;
    double *sum = call->views[1].data;
    for (int64_t i = 0; i < call->count; i++)
        *sum += cells[i];
}

static const yoke_codelet SMOOTH = {"smooth", smooth_cpu, .access = {YOKE_HALO, YOKE_WRITE}};
static const yoke_codelet TOTAL = {"total", total_cpu, .access = {YOKE_READ, YOKE_SUM}};

static yoke_status run(yoke_runtime *runtime, double *total)
{
    const yoke_domain_spec spec = {.count = 100003, .halo = 1, .periodic = true};
    yoke_domain *ring = NULL;
    yoke_array *cells = NULL;
    yoke_array *next = NULL;
    yoke_array *sum = NULL;
    YOKE_TRY(yoke_domain_create(runtime, &spec, &ring));
    YOKE_TRY(yoke_array_create(ring, sizeof(double), &cells));
    YOKE_TRY(yoke_array_create(ring, sizeof(double), &next));
    YOKE_TRY(yoke_scalar_create(runtime, 1, &sum));
    YOKE_TRY(yoke_array_write(cells, 0, 1, &(double){1}));

    const yoke_task step = {&SMOOTH, {cells, next}, NULL};
    YOKE_TRY(
        yoke_repeat(&(yoke_loop){&step, 1, .swaps = {{cells, next}}, .iterations = 400}, NULL));
    YOKE_TRY(yoke_submit(&(yoke_task){&TOTAL, {cells, sum}, NULL}));
    return yoke_array_read(sum, 0, 1, total);
}

int main(void)
{
    yoke_runtime *runtime = NULL;
    double total = 0;
    if (yoke_start(&(yoke_options){.cpu_teams = 2}, &runtime) || run(runtime, &total))
        fprintf(stderr, "smooth: %s\n", yoke_error());
    yoke_stop(&runtime);
    printf("the cells add up to %.12g\n", total);
    return fabs(total - 1) < 1e-12 ? 0 : 1;
}
