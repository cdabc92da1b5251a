#include "apps/common/vtk.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define NUMBERED "_%05" PRId64 "%s"

static const char LIST_END[] = "</Collection>\n</VTKFile>\n";
enum { LIST_END_BYTES = sizeof LIST_END - 1, ENTRY_BYTES = 8 * NAME_MAX };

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

/* The entries from `first` to the snapshot's, and the end of the list. */
static void print_entries(FILE *file, const struct snapshot *snapshot, int64_t first)
{
    const char *stem = basename(snapshot->series);
    for (int64_t n = first; n <= snapshot->number; n++) {
        fprintf(file, "<DataSet timestep=\"%.12g\" file=\"", (double)n * snapshot->interval);
        output_escaped(file, stem, (size_t)(strrchr(stem, '.') - stem), "<>&\"\t\r\n");
        fprintf(file, NUMBERED "\"/>\n", n, snapshot->ending);
    }
    fputs(LIST_END, file);
}

/* Add an entry with one write, if the list ends with the one before. Else leave it as it was. */
static bool extend_list(int list, const struct snapshot *snapshot)
{
    char wanted[2 * ENTRY_BYTES] = "";
    char found[ENTRY_BYTES];
    FILE *text = fmemopen(wanted, sizeof wanted, "w");
    if (!text)
        return false;
    print_entries(text, snapshot, snapshot->number - 1);
    fclose(text);
    const ssize_t last = strchrnul(wanted, '\n') + 1 - wanted;
    const ssize_t rest = (ssize_t)strlen(wanted) - last;
    const off_t end = lseek(list, -LIST_END_BYTES, SEEK_END);
    if (last > ENTRY_BYTES || pread(list, found, (size_t)last, end - last) != last ||
        memcmp(found, wanted, (size_t)last) != 0)
        return false;
    if (pwrite(list, wanted + last, (size_t)rest, end) == rest)
        return true;
    if (ftruncate(list, end + LIST_END_BYTES) == 0)
        (void)!pwrite(list, LIST_END, LIST_END_BYTES, end);
    return false;
}

yoke_status vtk_list_snapshots(const struct snapshot *snapshot)
{
    if (yoke_rank() > 0)
        return YOKE_OK;
    const int list = snapshot->number > 0 ? open(snapshot->series, O_RDWR | O_CLOEXEC) : -1;
    const bool extended = list >= 0 && extend_list(list, snapshot);
    if (list >= 0 && close(list) == 0 && extended)
        return YOKE_OK;
    struct output output;
    YOKE_TRY(output_open(&output, snapshot->series));
    vtk_begin(output.file, "Collection");
    fputs("<Collection>\n", output.file);
    print_entries(output.file, snapshot, 0);
    return output_close(&output, YOKE_OK);
}
