/* yoke stencil: the heat equation, from a field whose decay under the scheme is known exactly.
 *
 * In an insulated box of n cells, cos(pi (i + 1/2) / n) is an eigenvector of the second difference,
 * with the eigenvalue -4 sin^2(pi / 2n). The field is 1 plus the product of three of them. */
#include "apps/commands.h"
#include "apps/common/field_output.h"
#include "apps/common/options.h"
#include "apps/common/restart.h"
#include "codelets/heat/heat.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double RATE = 0.125; /* the scheme is stable up to 1/6 */
static const int64_t MOST_PLANES = INT64_C(1) << 31;

struct stencil {
    int64_t size[3];
    int64_t steps;
    enum precision precision;
    struct field_output output;
};

enum { KEY_SIZE = 0x100, KEY_STEPS, KEY_PRECISION, KEY_OUTPUT };

static const struct argp_option OPTIONS[] = {
    {"size", KEY_SIZE, "NXxNYxNZ", 0, "Cells on each axis, or one number for a cube (256)", 0},
    {"steps", KEY_STEPS, "N", 0, "Time steps (200)", 0},
    {"precision", KEY_PRECISION, "NAME", 0, "double (the default) or single", 0},
    {"output", KEY_OUTPUT, "FILE", 0, FIELD_OUTPUT_HELP, 0},
    {0}};

static error_t parse_size(const char *text, int64_t size[3])
{
    const char *at = text;
    int axes = 0;
    char *end = nullptr;
    do {
        size[axes++] = strtoll(at, &end, 10);
        at = end + 1;
    } while (axes < 3 && (*end == 'x' || *end == 'X'));
    if (axes == 1)
        size[1] = size[2] = size[0];
    if (*end || axes == 2 || size[0] < 1 || size[1] < 1 || size[2] < 1)
        return OPTION_ERROR("--size takes positive whole numbers, as NXxNYxNZ or N, not '%s'",
                            text);
    if (size[0] > HEAT_WIDEST || size[1] > HEAT_WIDEST || size[2] > MOST_PLANES)
        return OPTION_ERROR("--size %s is too large: NX and NY go up to %d, and NZ to 2^31", text,
                            HEAT_WIDEST);
    return 0;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct stencil *stencil = state->input;
    switch (key) {
    case KEY_SIZE:
        return parse_size(text, stencil->size);
    case KEY_STEPS:
        return option_integer("--steps", text, 0, MOST_STEPS, &stencil->steps);
    case KEY_PRECISION:
        if (option_precision(text, &stencil->precision) || stencil->precision == PRECISION_MIXED)
            return OPTION_ERROR("the stencil's --precision is double or single, not '%s'", text);
        return 0;
    case KEY_OUTPUT:
        return field_output_option(&stencil->output, text, nullptr, nullptr);
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* Half the mode's phase from one cell to the next. An axis of one cell has only the constant. */
static double half_phase(int64_t cells)
{
    return cells > 1 ? M_PI / 2 / (double)cells : 0;
}

static yoke_status make_table(yoke_runtime *runtime, const int64_t size[3], yoke_array **out)
{
    const yoke_domain_spec spec = {.count = size[0] + size[1] + size[2], .whole = true};
    yoke_domain *domain = nullptr;
    YOKE_TRY(yoke_domain_create(runtime, &spec, &domain));
    YOKE_TRY(yoke_array_create(domain, sizeof(double), out));
    double *table = malloc((size_t)spec.count * sizeof *table);
    YOKE_REQUIRE(table, YOKE_ERR_MEMORY, "out of memory; choose a smaller size");
    double *next = table;
    for (int axis = 0; axis < 3; axis++)
        for (int64_t i = 0; i < size[axis]; i++)
            *next++ = cos(half_phase(size[axis]) * (double)(2 * i + 1));
    const yoke_status status = yoke_array_write(*out, 0, spec.count, table);
    free(table);
    return status;
}

static double amplitude_at_end(const struct stencil *stencil)
{
    double loss = 0;
    for (int axis = 0; axis < 3; axis++)
        loss += 4 * RATE * pow(sin(half_phase(stencil->size[axis])), 2);
    return exp((double)stencil->steps * log1p(-loss));
}

/* A stride computes margins twice, and its halos take memory. So it needs a thick box, thick tiles,
 * and on each GPU arithmetic to spare and room for the planes that stream through it. */
static yoke_status choose_stride(const struct run *run, const struct stencil *stencil, double plane,
                                 int *stride)
{
    const int64_t *size = stencil->size;
    enum { USUAL_TILES = 64, TILE_PLANES = 3 * HEAT_STRIDE, GPU_PLANES = 80 * HEAT_STRIDE };
    yoke_run_info info;
    YOKE_TRY(yoke_describe(run->runtime, &info));
    const bool tiled =
        strcmp(info.scheduler, "dynamic") == 0 || yoke_scheduler_is_starpu(info.scheduler);
    bool gains = size[0] >= 32 && size[1] >= 16 && size[2] >= 16 &&
                 (!tiled || size[2] / (run->options.tiles ?: USUAL_TILES) >= TILE_PLANES);
    double memory = 0;
    for (const yoke_device_info *device = info.devices; device < info.devices + info.device_count;
         device++) {
        gains &= !device->gpu || (double)device->memory >= GPU_PLANES * plane;
        gains &= !device->slow_doubles || stencil->precision == PRECISION_SINGLE;
        memory += (double)device->memory;
    }
    *stride = gains && memory >= (tiled ? 8 : 2.2) * plane * (double)size[2] ? HEAT_STRIDE : 1;
    return YOKE_OK;
}

static yoke_status simulate(struct run *run, const struct stencil *stencil)
{
    const struct heat_codelets *heat =
        stencil->precision == PRECISION_DOUBLE ? &heat_double : &heat_single;
    const int alignment = HEAT_ROW_ALIGNMENT / (int)heat->cell_size;
    struct heat_args args = {.nx = (int)stencil->size[0],
                             .ny = (int)stencil->size[1],
                             .pitch =
                                 ((int)stencil->size[0] + alignment - 1) / alignment * alignment,
                             .rate = RATE,
                             .amplitude = 1};
    const size_t plane = (size_t)args.pitch * (size_t)args.ny * heat->cell_size;

    yoke_domain *planes = nullptr;
    yoke_array *field = nullptr;
    yoke_array *next = nullptr;
    yoke_array *table = nullptr;
    yoke_array *difference = nullptr;
    int stride = 1;
    YOKE_TRY(choose_stride(run, stencil, (double)plane, &stride));
    YOKE_TRY(yoke_domain_create(
        run->runtime, &(yoke_domain_spec){.count = stencil->size[2], .halo = stride}, &planes));
    YOKE_TRY(yoke_array_create(planes, plane, &field));
    YOKE_TRY(yoke_array_create(planes, plane, &next));
    YOKE_TRY(make_table(run->runtime, stencil->size, &table));
    YOKE_TRY(yoke_scalar_create(run->runtime, 1, &difference));

    const struct field temperature = {"temperature",
                                      field,
                                      args.nx,
                                      args.ny,
                                      stencil->size[2],
                                      args.pitch,
                                      .value_size = heat->cell_size};
    const struct state state = {run->app, run->problem, &temperature, 1};
    int64_t step = 0;
    YOKE_TRY(restart_load(run, &state, stencil->steps, &step));
    run->work *= (double)(stencil->steps - step);
    if (step == 0)
        YOKE_TRY(yoke_submit(&(yoke_task){&heat->fill, {field, table}, &args}));
    const int64_t strided = stride > 1 ? stencil->steps - (stencil->steps - step) % stride : step;
    yoke_task task = {&heat->stride, {field, next}, &args};
    yoke_loop loop = {&task, 1, {{field, next}}, .steps = stride};
    if (strided > step)
        YOKE_TRY(restart_repeat(run, &state, loop, step, strided));
    task.codelet = &heat->step;
    loop.steps = 1;
    if (strided < stencil->steps || strided == step)
        YOKE_TRY(restart_repeat(run, &state, loop, strided, stencil->steps));
    args.amplitude = amplitude_at_end(stencil);
    YOKE_TRY(yoke_submit(&(yoke_task){&heat->compare, {field, table, difference}, &args}));

    double largest = 0;
    YOKE_TRY(yoke_array_read(difference, 0, 1, &largest));
    double swing = args.amplitude;
    for (int axis = 0; axis < 3; axis++)
        swing *= cos(half_phase(stencil->size[axis]));
    /* A step rounds a few times, and the scheme lets no error grow. */
    const double rounding = stencil->precision == PRECISION_DOUBLE ? DBL_EPSILON : FLT_EPSILON;
    YOKE_TRY(run_result(run, "max_error", largest / (1 + swing),
                        4 * rounding * (double)(stencil->steps + 1)));
    YOKE_TRY(run_result(run, "exact_peak", 1 + swing, 0));
    /* The mode is flat halfway up, so the picture shows the floor. */
    return field_output_write(&stencil->output, &temperature, 1,
                              (struct lattice){.origin = 0.5, .spacing = 1});
}

yoke_status stencil_main(struct run *run, int argc, char **argv)
{
    struct stencil stencil = {.size = {256, 256, 256}, .steps = 200};
    const struct argp argp = {.options = OPTIONS,
                              .parser = parse,
                              .doc = "Solves the 3D heat equation with the 7-point stencil, and "
                                     "compares with the exact answer."};
    YOKE_TRY(options_parse(run, &argp, &stencil, &RESTART_ARGP, argc, argv));
    if (run->helped)
        return YOKE_OK;
    YOKE_TRY(restart_check(run));

    const int64_t *size = stencil.size;
    run->problem = json_pack("{s[III] ss}", "size", (json_int_t)size[0], (json_int_t)size[1],
                             (json_int_t)size[2], "precision", precision_name(stencil.precision));
    run->parameters = json_pack("{sI}", "steps", (json_int_t)stencil.steps);
    run->work = (double)size[0] * (double)size[1] * (double)size[2]; /* in each step */
    run->unit = "updates/s";
    YOKE_TRY(field_output_claim(&stencil.output, run));
    YOKE_TRY(run_start(run));
    YOKE_TRY(simulate(run, &stencil));
    return run_finish(run);
}
