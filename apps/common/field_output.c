#include "apps/common/field_output.h"

#include "apps/common/options.h"
#include "apps/common/output.h"
#include "apps/common/picture.h"
#include "apps/common/pool.h"
#include "apps/common/vtk.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

error_t field_output_option(struct field_output *output, const char *path, const char **table,
                            const char **snapshots)
{
    return option_output(path, (struct output_kind[]){{".vti", &output->volume},
                                                      {".png", &output->picture},
                                                      {".csv", table},
                                                      {".pvd", snapshots},
                                                      {0}});
}

yoke_status field_output_claim(const struct field_output *output, struct run *run)
{
    YOKE_TRY(run_claim(run, "--output", output->volume));
    return run_claim(run, "--output", output->picture);
}

static uint64_t bytes_of(const struct field *field)
{
    return (uint64_t)(field->nx * field->ny * field->nz) * field->value_size;
}

/* VTK's XML image format, up to the values, which follow raw. */
static void write_header(FILE *file, const struct field fields[], int count, struct lattice lattice)
{
    char extent[96];
    snprintf(extent, sizeof extent, "0 %" PRId64 " 0 %" PRId64 " 0 %" PRId64, fields->nx - 1,
             (lattice.flat ? fields->nz : fields->ny) - 1, lattice.flat ? 0 : fields->nz - 1);
    vtk_begin(file, "ImageData");
    fprintf(file,
            "<ImageData WholeExtent=\"%s\" Origin=\"%.17g %.17g %.17g\" "
            "Spacing=\"%.17g %.17g %.17g\">\n"
            "<Piece Extent=\"%s\">\n<PointData Scalars=\"%s\">\n",
            extent, lattice.origin, lattice.origin, lattice.origin, lattice.spacing,
            lattice.spacing, lattice.spacing, extent, fields->name);
    uint64_t offset = 0;
    for (const struct field *field = fields; field < fields + count; field++)
        vtk_describe(file, field->value_size == sizeof(float) ? "Float32" : "Float64", field->name,
                     1, bytes_of(field), &offset);
    fputs("</PointData>\n", file);
    vtk_begin_values(file, "ImageData");
}

static yoke_status write_planes(void *context, const struct planes *planes)
{
    const struct output *output = context;
    YOKE_REQUIRE(fwrite(planes->values, planes->bytes, 1, output->file) == 1, YOKE_ERR_RUN,
                 "cannot write %s: %s", output->path, strerror(errno));
    return YOKE_OK;
}

static yoke_status write_volume(const char *path, const struct field fields[], int count,
                                struct lattice lattice)
{
    struct output output;
    YOKE_TRY(output_open(&output, path));
    if (output.file)
        write_header(output.file, fields, count, lattice);
    yoke_status status = YOKE_OK;
    for (const struct field *field = fields; status == YOKE_OK && field < fields + count; field++) {
        if (output.file)
            fwrite(&(uint64_t){bytes_of(field)}, sizeof(uint64_t), 1, output.file);
        status = field_read(field, 0, field->nz, write_planes, &output);
    }
    if (output.file)
        vtk_end(output.file);
    return output_close(&output, status);
}

struct slice {
    const char *path;
    const struct field *field;
    char *rows; /* of a flat field, so far */
};

static yoke_status draw_plane(void *context, const struct planes *planes)
{
    const struct slice *slice = context;
    const struct field *field = slice->field;
    return picture_write(slice->path, &(struct picture){field->name, planes->values,
                                                        field->value_size, field->nx, field->ny});
}

static yoke_status draw_rows(void *context, const struct planes *planes)
{
    struct slice *slice = context;
    const struct field *field = slice->field;
    REQUIRE_ROOM(slice->rows = slice->rows ?: malloc(bytes_of(field)));
    memcpy(slice->rows + (size_t)(planes->first * field->nx) * field->value_size, planes->values,
           planes->bytes);
    if (planes->first + planes->count < field->nz)
        return YOKE_OK;
    return picture_write(slice->path, &(struct picture){field->name, slice->rows, field->value_size,
                                                        field->nx, field->nz});
}

yoke_status field_output_write(const struct field_output *output, const struct field fields[],
                               int count, struct lattice lattice)
{
    if (output->volume)
        YOKE_TRY(write_volume(output->volume, fields, count, lattice));
    if (!output->picture)
        return YOKE_OK;
    struct slice slice = {output->picture, fields, nullptr};
    const yoke_status status = lattice.flat
                                   ? field_read(fields, 0, fields->nz, draw_rows, &slice)
                                   : field_read(fields, lattice.slice, 1, draw_plane, &slice);
    free(slice.rows);
    return status;
}
