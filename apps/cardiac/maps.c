#include "apps/cardiac/maps.h"

#include "apps/common/vtk.h"

#include <math.h>
#include <stdlib.h>

enum { MAPS = 5 };
const char *const MAP_NAMES[MAPS + 1] = {"voltage", "activation", "latest_activation", "apd",
                                         "activations"};
static const int MAP_MARKS[MAPS] = {VOLTAGE, FIRST_ACTIVATION, LATEST_ACTIVATION, DURATION,
                                    ACTIVATIONS};

struct mapper {
    const struct tissue *tissue;
    int mark;      /* whose values are held; or -1 */
    float *values; /* of each node */
};

/* A time of 0 is none, and the latest activation is negated once it has ended. */
static void keep_value(void *context, int64_t node, const double *values)
{
    const struct mapper *mapper = context;
    const double value = mark_of(values, mapper->mark);
    const bool time = mapper->mark != VOLTAGE && mapper->mark != ACTIVATIONS;
    mapper->values[node] = (float)(!time ? value : value == 0 ? NAN : fabs(value));
}

static yoke_status make_planes(const struct field *field, const struct planes *planes)
{
    struct mapper *mapper = field->context;
    const struct tissue *tissue = mapper->tissue;
    const int32_t *nodes = tissue->mesh->nodes + planes->first * field->nx * field->ny;
    int map = 0;
    while (MAP_NAMES[map] != field->name)
        map++;
    if (mapper->mark != MAP_MARKS[map]) {
        mapper->mark = MAP_MARKS[map];
        YOKE_TRY(tissue_visit(tissue, mapper->mark == VOLTAGE ? tissue->voltages : tissue->marks,
                              false, keep_value, mapper));
    }
    for (size_t i = 0; yoke_rank() == 0 && i < planes->bytes / sizeof(float); i++)
        ((float *)planes->values)[i] = nodes[i] < 0 ? NAN : mapper->values[nodes[i]];
    return YOKE_OK;
}

/* `count` of them, from `first` on and round again. */
static yoke_status write_maps(const struct tissue *tissue, const struct field_output *output,
                              int first, int count)
{
    const struct voxels *grid = &tissue->mesh->heart->regions;
    struct mapper mapper = {tissue, -1, malloc((size_t)tissue->mesh->count * sizeof(float))};
    REQUIRE_ROOM(mapper.values);
    struct field fields[MAPS];
    for (int f = 0; f < count; f++)
        fields[f] = voxels_field(grid, MAP_NAMES[(first + f) % MAPS], make_planes, &mapper);
    const yoke_status status =
        field_output_write(output, fields, count,
                           (struct lattice){.spacing = grid->spacing, .slice = grid->size[2] / 2});
    free(mapper.values);
    return status;
}

yoke_status maps_write(const struct tissue *tissue, const struct field_output *output, int drawn)
{
    return write_maps(tissue, output, drawn, MAPS);
}

yoke_status maps_snapshot(const struct tissue *tissue, const char *path, int64_t number,
                          double interval)
{
    struct snapshot snapshot = {path, ".vti", number, .interval = interval};
    YOKE_TRY(
        write_maps(tissue, &(struct field_output){.volume = vtk_name_snapshot(&snapshot)}, 0, 1));
    return vtk_list_snapshots(&snapshot);
}
