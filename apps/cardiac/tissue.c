#include "apps/cardiac/tissue.h"

#include "apps/common/threads.h"
#include "apps/voxel/fill.h"

#include <math.h>
#include <stdlib.h>

/* Per ms. Open channels damp the voltage too, by about this much for more than a moment. */
static const double MEMBRANE_DAMPING = 4;

enum { READ_ITEMS = 8192 };

struct wirer {
    const struct mesh *mesh;
    double fastest[MOST_THREADS];
};

static void wire_item(void *context, int64_t item, void *out, int thread)
{
    struct wirer *wirer = context;
    const double fastest = mesh_wire(wirer->mesh, item, out);
    if (fastest > wirer->fastest[thread])
        wirer->fastest[thread] = fastest;
}

/* Rows of a model's first values. */
struct resting {
    const double *values;
    int count;
};

static void rest_item(void *context, int64_t item, void *out, int thread)
{
    (void)item, (void)thread;
    const struct resting *resting = context;
    for (int i = 0; i < resting->count * CARDIAC_BLOCK; i++)
        ((double *)out)[i] = resting->values[i / CARDIAC_BLOCK];
}

static size_t row_bytes(int rows)
{
    return (size_t)rows * CARDIAC_BLOCK * sizeof(double);
}

static int clock_values(const struct tissue *tissue)
{
    return 1 + 2 * tissue->args.ring;
}

static yoke_status create_arrays(struct tissue *tissue, yoke_runtime *runtime)
{
    const struct mesh *mesh = tissue->mesh;
    const int64_t halo = (mesh->reach + CARDIAC_BLOCK - 1) / CARDIAC_BLOCK;
    yoke_domain *domain = nullptr;
    YOKE_TRY(yoke_domain_create(runtime, &(yoke_domain_spec){mesh_items(mesh), .halo = halo ?: 1},
                                &domain));
    YOKE_TRY(yoke_array_create(domain, row_bytes(1), &tissue->voltages));
    YOKE_TRY(yoke_array_create(domain, row_bytes(1), &tissue->next));
    YOKE_TRY(yoke_array_create(domain, row_bytes(CELL_MODELS[tissue->args.model].states - 1),
                               &tissue->cells));
    YOKE_TRY(yoke_array_create(domain, mesh_wiring_bytes(mesh), &tissue->wiring));
    YOKE_TRY(yoke_array_create(domain, row_bytes(MARKS), &tissue->marks));
    YOKE_TRY(
        yoke_array_create(domain, (size_t)clock_values(tissue) * sizeof(double), &tissue->clocks));
    YOKE_TRY(table_create(runtime, &mesh->heart->table, sizeof mesh->heart->table, &tissue->table));
    return yoke_scalar_create(runtime, 1 + CARDIAC_MOST_ELECTRODES, &tissue->survey);
}

yoke_status tissue_create(struct tissue *tissue, yoke_runtime *runtime, const struct mesh *mesh)
{
    const struct heart *heart = mesh->heart;
    const struct cell_model *model = &CELL_MODELS[heart->model];
    *tissue = (struct tissue){mesh, .args = {.activation = heart->activation,
                                             .repolarisation = heart->repolarisation,
                                             .nodes = mesh->count,
                                             .model = heart->model,
                                             .solver = heart->solver,
                                             .links = mesh->links,
                                             .steps = 1,
                                             .ring = mesh->links == 0 ? RING : 0,
                                             .nx = (int)heart->regions.size[0],
                                             .ny = (int)heart->regions.size[1]}};
    YOKE_TRY(create_arrays(tissue, runtime));
    struct wirer wirer = {.mesh = mesh};
    const int64_t items = mesh_items(mesh);
    YOKE_TRY(array_fill(tissue->wiring, items, mesh_wiring_bytes(mesh), wire_item, &wirer));
    YOKE_TRY(array_fill(tissue->voltages, items, row_bytes(1), rest_item,
                        &(struct resting){model->start, 1}));
    YOKE_TRY(array_fill(tissue->cells, items, row_bytes(model->states - 1), rest_item,
                        &(struct resting){model->start + 1, model->states - 1}));

    yoke_combine(wirer.fastest, MOST_THREADS, YOKE_MAX);
    tissue->longest_dt = model->longest_steps[heart->solver];
    for (int thread = 0; thread < MOST_THREADS; thread++)
        tissue->longest_dt =
            fmin(tissue->longest_dt, 2 / (wirer.fastest[thread] + MEMBRANE_DAMPING));
    tissue->step = (yoke_task){&cardiac_double.step,
                               {tissue->voltages, tissue->next, tissue->cells, tissue->wiring,
                                tissue->marks, tissue->clocks, tissue->table},
                               &tissue->args};
    return YOKE_OK;
}

yoke_loop tissue_loop(const struct tissue *tissue)
{
    return (yoke_loop){&tissue->step, 1, .swaps = {{tissue->voltages, tissue->next}}};
}

void tissue_fields(const struct tissue *tissue, struct field out[TISSUE_FIELDS])
{
    const int64_t items = mesh_items(tissue->mesh);
    const struct {
        const char *name;
        yoke_array *array;
        int64_t nx, ny;
    } shapes[TISSUE_FIELDS] = {
        {"voltages", tissue->voltages, CARDIAC_BLOCK, 1},
        {"cells", tissue->cells, CARDIAC_BLOCK, CELL_MODELS[tissue->args.model].states - 1},
        {"marks", tissue->marks, CARDIAC_BLOCK, MARKS},
        {"clocks", tissue->clocks, clock_values(tissue), 1}};
    for (int f = 0; f < TISSUE_FIELDS; f++)
        out[f] = (struct field){shapes[f].name,
                                shapes[f].array,
                                shapes[f].nx,
                                shapes[f].ny,
                                items,
                                shapes[f].nx,
                                .value_size = sizeof(double)};
}

yoke_status tissue_visit(const struct tissue *tissue, yoke_array *array, bool everywhere,
                         node_function *visit, void *context)
{
    const int64_t nodes = tissue->mesh->count;
    const int64_t items = mesh_items(tissue->mesh);
    const int rows = array == tissue->marks ? MARKS : 1;
    double *batch = malloc((size_t)(items < READ_ITEMS ? items : READ_ITEMS) * row_bytes(rows));
    REQUIRE_ROOM(batch);
    yoke_status status = YOKE_OK;
    for (int64_t first = 0; status == YOKE_OK && first < items; first += READ_ITEMS) {
        const int64_t count = !everywhere && yoke_rank() > 0 ? 0
                              : items - first < READ_ITEMS   ? items - first
                                                             : READ_ITEMS;
        status = yoke_array_read(array, first, count, batch);
        for (int64_t n = 0;
             status == YOKE_OK && n < count * CARDIAC_BLOCK && first * CARDIAC_BLOCK + n < nodes;
             n++)
            visit(context, first * CARDIAC_BLOCK + n,
                  &batch[n / CARDIAC_BLOCK * rows * CARDIAC_BLOCK + n % CARDIAC_BLOCK]);
    }
    free(batch);
    return status;
}

struct failure {
    int64_t node;
    double time;
};

static void find_first_failure(void *context, int64_t node, const double *marks)
{
    struct failure *first = context;
    const double time = mark_of(marks, FAILURE);
    if (time > 0 && (first->time == 0 || time < first->time))
        *first = (struct failure){node, time};
}

static yoke_status name_failure(const struct tissue *tissue)
{
    const struct mesh *mesh = tissue->mesh;
    struct failure first = {};
    YOKE_TRY(tissue_visit(tissue, tissue->marks, true, find_first_failure, &first));
    int64_t place[AXES];
    const double dx = mesh->heart->regions.spacing;
    voxels_place(&mesh->heart->regions, mesh->voxels[first.node], place);
    return YOKE_FAIL(YOKE_ERR_RUN,
                     "at %g ms, the cell at (%g, %g, %g) mm has a state that is not finite, or a "
                     "voltage beyond %d mV; lower --dt, or the stimulus",
                     first.time, (double)place[0] * dx, (double)place[1] * dx,
                     (double)place[2] * dx, CARDIAC_WILDEST);
}

yoke_status tissue_survey(const struct tissue *tissue, double ecg[])
{
    const struct heart *heart = tissue->mesh->heart;
    struct cardiac_args args = tissue->args;
    double sums[1 + CARDIAC_MOST_ELECTRODES];
    args.electrodes = ecg ? heart->electrode_count : 0;
    YOKE_TRY(
        yoke_submit(&(yoke_task){&cardiac_double.survey,
                                 {tissue->voltages, tissue->wiring, tissue->table, tissue->survey},
                                 &args}));
    YOKE_TRY(yoke_array_read(tissue->survey, 0, 1, sums));
    for (int e = 0; ecg && e < args.electrodes; e++)
        ecg[e] = sums[1 + e] * pow(heart->regions.spacing, 2) / (4 * M_PI * heart->diffusivity[0]);
    return sums[0] == 0 ? YOKE_OK : name_failure(tissue);
}

yoke_status tissue_mark(const struct tissue *tissue, int64_t voxel, int mark, double *out)
{
    const int node = tissue->mesh->nodes[voxel];
    struct cardiac_marks item;
    YOKE_TRY(yoke_array_read(mark == VOLTAGE ? tissue->voltages : tissue->marks,
                             node / CARDIAC_BLOCK, 1, &item));
    *out = item.at[mark % MARKS][node % CARDIAC_BLOCK];
    return YOKE_OK;
}
