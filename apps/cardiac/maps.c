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
    const char *name; /* of the map whose values are held */
    double *values;
};

static yoke_status make_planes(const struct field *field, const struct planes *planes)
{
    struct mapper *mapper = field->context;
    const int32_t *nodes = mapper->tissue->mesh->nodes + planes->first * field->nx * field->ny;
    int map = 0;
    while (MAP_NAMES[map] != field->name)
        map++;
    const int mark = MAP_MARKS[map];
    if (mapper->name != field->name)
        YOKE_TRY(tissue_read(mapper->tissue, mark, false, mapper->values));
    mapper->name = field->name;
    for (size_t i = 0; yoke_rank() == 0 && i < planes->bytes / sizeof(float); i++) {
        const double value = nodes[i] < 0 ? NAN : mapper->values[nodes[i]];
        ((float *)planes->values)[i] = (float)(mark == VOLTAGE || mark == ACTIVATIONS ? value
                                               : value == 0 ? NAN
                                                            : fabs(value));
    }
    return YOKE_OK;
}

/* `count` of them, from `first` on and round again. */
static yoke_status write_maps(const struct tissue *tissue, const struct field_output *output,
                              int first, int count)
{
    const struct voxels *grid = &tissue->mesh->heart->regions;
    struct mapper mapper = {tissue, nullptr, malloc((size_t)tissue->mesh->count * sizeof(double))};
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
