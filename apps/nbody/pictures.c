/* Bodies for people to look at: snapshots for ParaView, and a picture. */
#include "apps/common/picture.h"
#include "apps/common/pool.h"
#include "apps/common/vtk.h"
#include "apps/nbody/nbody.h"

#include <inttypes.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>

/* Each goes in the element before it. An array of integers counts the bodies, from `start`. */
static const struct column {
    const char *before, *name;
    size_t start; /* in a body */
    int components;
    bool counts;
} COLUMNS[] = {{"<PointData Scalars=\"mass\">\n", "mass", offsetof(struct body, mass), 1, false},
               {"", "velocity", offsetof(struct body, velocity), 3, false},
               {"</PointData>\n<Points>\n", "position", offsetof(struct body, position), 3, false},
               {"</Points>\n<Verts>\n", "connectivity", 0, 1, true},
               {"", "offsets", 1, 1, true}};
enum { COLUMN_COUNT = sizeof COLUMNS / sizeof *COLUMNS };

enum { PIXELS = 512, OCTAVES = 2048, STEPS = 8 /* in an octave of distance */ };
static const double SHOWN = 0.9; /* of the bodies, at the least */

struct writing {
    FILE *file;
    const struct column *column;
};

static uint64_t bytes_of(const struct column *column, const struct rows *bodies)
{
    return (uint64_t)bodies->count * (uint64_t)column->components *
           (column->counts ? sizeof(int32_t) : sizeof(double));
}

static yoke_status write_values(void *context, struct batch batch)
{
    const struct writing *writing = context;
    const struct column *column = writing->column;
    const struct body *bodies = batch.at;
    for (int64_t i = 0; writing->file && i < batch.count; i++) {
        const int32_t number = (int32_t)(batch.first + i) + (int32_t)column->start;
        if (column->counts)
            fwrite_unlocked(&number, sizeof number, 1, writing->file);
        else
            fwrite_unlocked((const char *)&bodies[i] + column->start, sizeof(double),
                            (size_t)column->components, writing->file);
    }
    return YOKE_OK;
}

static void write_header(FILE *file, const struct rows *bodies)
{
    vtk_begin(file, "PolyData");
    fprintf(file,
            "<PolyData>\n<Piece NumberOfPoints=\"%" PRId64 "\" NumberOfVerts=\"%" PRId64 "\">\n",
            bodies->count, bodies->count);
    uint64_t offset = 0;
    for (const struct column *column = COLUMNS; column < COLUMNS + COLUMN_COUNT; column++) {
        fputs(column->before, file);
        vtk_describe(file, column->counts ? "Int32" : "Float64", column->name, column->components,
                     bytes_of(column, bodies), &offset);
    }
    fputs("</Verts>\n", file);
    vtk_begin_values(file, "PolyData");
}

yoke_status bodies_snapshot(const struct simulation *simulation, const struct rows *bodies,
                            int64_t step)
{
    const int64_t every = simulation->snapshot_every;
    struct snapshot snapshot = {simulation->snapshots, ".vtp", step / every,
                                .interval = (double)every * fabs(simulation->dt)};
    struct output output;
    YOKE_TRY(output_open(&output, vtk_name_snapshot(&snapshot)));
    if (output.file)
        write_header(output.file, bodies);
    yoke_status status = YOKE_OK;
    for (int c = 0; status == YOKE_OK && c < COLUMN_COUNT; c++) {
        if (output.file)
            fwrite(&(uint64_t){bytes_of(&COLUMNS[c], bodies)}, sizeof(uint64_t), 1, output.file);
        status = rows_visit(bodies, write_values, &(struct writing){output.file, &COLUMNS[c]});
    }
    if (output.file)
        vtk_end(output.file);
    YOKE_TRY(output_close(&output, status));
    return vtk_list_snapshots(&snapshot);
}

struct view {
    double centre[2], reach;
};

static double distance_in(const struct view *view, const struct body *body)
{
    return fmax(fabs(body->position[0] - view->centre[0]),
                fabs(body->position[1] - view->centre[1]));
}

/* Move to the mean of the bodies in view, and then reach most of all. `counts` is work space. */
static void aim(struct view *view, const struct rows *bodies, double *counts)
{
    const struct body *own = bodies->at;
    double sums[3] = {};
    for (const struct body *body = own; body < own + bodies->held; body++) {
        const double weight =
            distance_in(view, body) <= view->reach ? 1 / (double)bodies->count : 0;
        sums[0] += weight * body->position[0];
        sums[1] += weight * body->position[1];
        sums[2] += weight;
    }
    yoke_combine(sums, 3, YOKE_SUM);
    for (int k = 0; k < 2 && sums[2] > 0; k++)
        view->centre[k] = sums[k] / sums[2];

    const int bins = OCTAVES * STEPS;
    for (int bin = 0; bin < bins; bin++)
        counts[bin] = 0;
    for (const struct body *body = own; body < own + bodies->held; body++)
        counts[(int)fmax(
            0, fmin(bins - 1, ceil(STEPS * log2(distance_in(view, body))) + bins / 2.0))]++;
    yoke_combine(counts, bins, YOKE_SUM);
    int bin = 0;
    for (double shown = counts[0]; shown < SHOWN * (double)bodies->count;)
        shown += counts[++bin];
    view->reach = exp2((bin - bins / 2.0) / STEPS);
}

yoke_status bodies_picture(const char *path, const struct rows *bodies)
{
    enum { AREA = PIXELS * PIXELS };
    double *counts = calloc(AREA + OCTAVES * STEPS, sizeof *counts);
    REQUIRE_ROOM(counts);
    struct view view = {.reach = INFINITY};
    for (int round = 0; round < 3; round++) /* The later ones leave out far outliers. */
        aim(&view, bodies, counts + AREA);
    const struct body *own = bodies->at;
    for (const struct body *body = own; body < own + bodies->held; body++) {
        const double x = ((body->position[0] - view.centre[0]) / view.reach / 2.5 + 0.5) * PIXELS;
        const double y = ((body->position[1] - view.centre[1]) / view.reach / 2.5 + 0.5) * PIXELS;
        if (x >= 0 && x < PIXELS && y >= 0 && y < PIXELS)
            counts[(int)y * PIXELS + (int)x]++;
    }
    yoke_combine(counts, AREA, YOKE_SUM);
    for (int pixel = 0; pixel < AREA; pixel++)
        counts[pixel] = log10(1 + counts[pixel]);
    const yoke_status status =
        yoke_rank() > 0 ? YOKE_OK
                        : picture_write(path, &(struct picture){"log10(1 + bodies)", counts,
                                                                sizeof *counts, PIXELS, PIXELS});
    free(counts);
    return status;
}
