#include "apps/common/vtk.h"

#include <inttypes.h>
#include <string.h>

#define NUMBERED "_%05" PRId64 "%s"

void vtk_begin(FILE *file, const char *type)
{
    fprintf(
        file,
        "<?xml version=\"1.0\"?>\n"
        "<VTKFile type=\"%s\" version=\"1.0\" byte_order=\"%sEndian\" header_type=\"UInt64\">\n",
        type, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "Big" : "Little");
}

void vtk_describe(FILE *file, const char *type, const char *name, int components, uint64_t bytes,
                  uint64_t *offset)
{
    fprintf(file,
            "<DataArray type=\"%s\" Name=\"%s\" NumberOfComponents=\"%d\" format=\"appended\" "
            "offset=\"%" PRIu64 "\"/>\n",
            type, name, components, *offset);
    *offset += sizeof bytes + bytes;
}

void vtk_begin_values(FILE *file, const char *type)
{
    fprintf(file, "</Piece>\n</%s>\n<AppendedData encoding=\"raw\">\n_", type);
}

void vtk_end(FILE *file)
{
    fputs("\n</AppendedData>\n</VTKFile>\n", file);
}

const char *vtk_name_snapshot(struct snapshot *snapshot)
{
    const char *series = snapshot->series;
    snprintf(snapshot->path, sizeof snapshot->path, "%.*s" NUMBERED,
             (int)(strrchr(series, '.') - series), series, snapshot->number, snapshot->ending);
    return snapshot->path;
}

yoke_status vtk_list_snapshots(const struct snapshot *snapshot)
{
    if (yoke_rank() > 0)
        return YOKE_OK;
    const char *stem = basename(snapshot->series);
    struct output output;
    YOKE_TRY(output_open(&output, snapshot->series));
    vtk_begin(output.file, "Collection");
    fputs("<Collection>\n", output.file);
    for (int64_t n = 0; n <= snapshot->number; n++) {
        fprintf(output.file, "<DataSet timestep=\"%.12g\" file=\"", (double)n * snapshot->interval);
        output_escaped(output.file, stem, (size_t)(strrchr(stem, '.') - stem), "<>&\"\t\r\n");
        fprintf(output.file, NUMBERED "\"/>\n", n, snapshot->ending);
    }
    fputs("</Collection>\n</VTKFile>\n", output.file);
    return output_close(&output, YOKE_OK);
}
