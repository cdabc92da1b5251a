#include "apps/common/field_output.h"

#include "apps/common/options.h"
#include "apps/common/output.h"
#include "apps/common/picture.h"

#include <inttypes.h>
#include <string.h>

error_t field_output_option(struct field_output *output, const char *path)
{
    const char *ending = strrchr(path, '.') ?: "";
    const bool picture = strcasecmp(ending, ".png") == 0;
    if (!picture && strcasecmp(ending, ".vti") != 0)
        return OPTION_ERROR("--output takes a name that ends in .vti or .png, not '%s'", path);
    const char **slot = picture ? &output->picture : &output->volume;
    if (*slot)
        return OPTION_ERROR("--output takes one %s file, not both %s and %s", ending, *slot, path);
    *slot = path;
    return 0;
}

yoke_status field_output_claim(const struct field_output *output, struct run *run)
{
    YOKE_TRY(run_claim(run, "--output", output->volume));
    return run_claim(run, "--output", output->picture);
}

/* VTK's XML image format, up to the values, which follow raw. */
static void write_header(FILE *file, const struct field *field, double spacing)
{
    char extent[96];
    snprintf(extent, sizeof extent, "0 %" PRId64 " 0 %" PRId64 " 0 %" PRId64, field->nx - 1,
             field->ny - 1, field->nz - 1);
    fprintf(file,
            "<?xml version=\"1.0\"?>\n"
            "<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\"%sEndian\" "
            "header_type=\"UInt64\">\n"
            "<ImageData WholeExtent=\"%s\" Origin=\"%.17g %.17g %.17g\" "
            "Spacing=\"%.17g %.17g %.17g\">\n"
            "<Piece Extent=\"%s\">\n<PointData Scalars=\"%s\">\n"
            "<DataArray type=\"Float%zu\" Name=\"%s\" format=\"appended\" offset=\"0\"/>\n"
            "</PointData>\n</Piece>\n</ImageData>\n<AppendedData encoding=\"raw\">\n_",
            __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "Big" : "Little", extent, spacing / 2,
            spacing / 2, spacing / 2, spacing, spacing, spacing, extent, field->name,
            8 * field->value_size, field->name);
    const uint64_t bytes = (uint64_t)(field->nx * field->ny * field->nz) * field->value_size;
    fwrite(&bytes, sizeof bytes, 1, file);
}

static yoke_status write_planes(void *context, const struct planes *planes)
{
    const struct output *output = context;
    YOKE_REQUIRE(fwrite(planes->values, planes->bytes, 1, output->file) == 1, YOKE_ERR_RUN,
                 "cannot write %s: %s", output->path, strerror(errno));
    return YOKE_OK;
}

static yoke_status write_volume(const char *path, const struct field *field, double spacing)
{
    struct output output;
    YOKE_TRY(output_open(&output, path));
    if (output.file)
        write_header(output.file, field, spacing);
    const yoke_status status = field_read(field, 0, field->nz, write_planes, &output);
    if (output.file)
        fputs("\n</AppendedData>\n</VTKFile>\n", output.file);
    return output_close(&output, status);
}

struct slice {
    const char *path;
    const struct field *field;
};

static yoke_status draw_plane(void *context, const struct planes *planes)
{
    const struct slice *slice = context;
    const struct field *field = slice->field;
    return picture_write(slice->path, &(struct picture){field->name, planes->values,
                                                        field->value_size, field->nx, field->ny});
}

yoke_status field_output_write(const struct field_output *output, const struct field *field,
                               double spacing, int64_t slice)
{
    if (output->volume)
        YOKE_TRY(write_volume(output->volume, field, spacing));
    if (output->picture)
        YOKE_TRY(field_read(field, slice, 1, draw_plane, &(struct slice){output->picture, field}));
    return YOKE_OK;
}
