#include "apps/calcium/fields.h"

#include <math.h>

struct source {
    const char *name;
    yoke_array *array; /* nullptr for the regions */
    int field;
    bool in_sr;
    const struct stack *stack;
};

static yoke_status make_planes(const struct field *field, const struct planes *planes)
{
    const struct source *source = field->context;
    const struct layout *layout = source->stack->layout;
    const int64_t count = field->nx * field->ny;
    for (int64_t z = 0; z < planes->count; z++) {
        const uint8_t *regions = layout->regions.at + (planes->first + z) * count;
        const double *values = nullptr;
        float *out = (float *)planes->values + z * count;
        if (source->array)
            YOKE_TRY(stack_plane(source->stack, source->array, planes->first + z, false, &values));
        for (int64_t i = 0; yoke_rank() == 0 && i < count; i++) {
            const bool held = regions[i] != TUBULE && is_sr(regions[i]) == source->in_sr;
            out[i] = !values ? (float)regions[i]
                     : held  ? (float)values[(int64_t)source->field * layout->pitch + i]
                             : NAN;
        }
    }
    return YOKE_OK;
}

yoke_status fields_write(const struct stack *stack, const char *path)
{
    const struct voxels *grid = &stack->layout->regions;
    struct source sources[] = {{"calcium", stack->fast[0], FREE, false, stack},
                               {"sr_calcium", stack->fast[0], FREE, true, stack},
                               {"atp", stack->fast[0], QUICK, false, stack},
                               {"calsequestrin", stack->fast[0], QUICK, true, stack},
                               {"calmodulin", stack->slow[0], CALMODULIN, false, stack},
                               {"fluo", stack->slow[0], FLUO, false, stack},
                               {"troponin", stack->troponin, 0, false, stack},
                               {"region", nullptr, 0, false, stack}};
    enum { COUNT = sizeof sources / sizeof *sources };
    struct field fields[COUNT];
    for (int f = 0; f < COUNT; f++)
        fields[f] = voxels_field(grid, sources[f].name, make_planes, &sources[f]);
    return field_output_write(&(struct field_output){.volume = path}, fields, COUNT,
                              (struct lattice){grid->origin, .spacing = grid->spacing});
}
