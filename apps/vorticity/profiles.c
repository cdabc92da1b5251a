#include "apps/vorticity/profiles.h"

#include "apps/common/output.h"
#include "apps/common/pool.h"

#include <stdlib.h>

struct line {
    int64_t nodes;
    bool upright;
    double *values;
};

static yoke_status take_rows(void *context, const struct planes *planes)
{
    const struct line *line = context;
    const int64_t middles[] = {(line->nodes - 1) / 2, line->nodes / 2};
    for (int64_t y = planes->first; y < planes->first + planes->count; y++) {
        const double *row = (const double *)planes->values + (y - planes->first) * line->nodes;
        for (int side = 0; side < 2; side++) {
            if (line->upright)
                line->values[y] += row[middles[side]] / 2;
            for (int64_t x = 0; !line->upright && y == middles[side] && x < line->nodes; x++)
                line->values[x] += row[x] / 2;
        }
    }
    return YOKE_OK;
}

static yoke_status write_lines(const char *path, const struct field *u, const struct field *v,
                               double values[])
{
    const int64_t nodes = u->nx;
    YOKE_TRY(field_read(u, 0, nodes, take_rows, &(struct line){nodes, true, values}));
    YOKE_TRY(field_read(v, 0, nodes, take_rows, &(struct line){nodes, false, values + nodes}));
    struct output output;
    YOKE_TRY(output_open(&output, path));
    if (output.file)
        fputs("position,u,v\n", output.file);
    for (int64_t i = 0; output.file && i < nodes; i++)
        fprintf(output.file, "%.17g,%.17g,%.17g\n", (double)i / (double)(nodes - 1), values[i],
                values[nodes + i]);
    return output_close(&output, YOKE_OK);
}

yoke_status profiles_write(const char *path, const struct field *u, const struct field *v)
{
    double *values = calloc(2 * (size_t)u->nx, sizeof *values);
    REQUIRE_ROOM(values);
    const yoke_status status = write_lines(path, u, v, values);
    free(values);
    return status;
}
