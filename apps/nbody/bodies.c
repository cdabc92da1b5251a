/* Bodies in CSV files. */
#include "apps/common/output.h"
#include "apps/common/table.h"
#include "apps/nbody/nbody.h"

#include <zlib.h>

static const char *const COLUMNS[] = {"m", "x", "y", "z", "vx", "vy", "vz"};
enum { COLUMN_COUNT = sizeof COLUMNS / sizeof *COLUMNS };

struct reading {
    struct rows *bodies;
    uLong crc;
};

static yoke_status take_body(void *context, const double values[])
{
    struct reading *reading = context;
    YOKE_REQUIRE(values[0] >= 0, YOKE_ERR_INPUT, "the mass %g is negative", values[0]);
    YOKE_REQUIRE(reading->bodies->count < MOST_BODIES, YOKE_ERR_INPUT,
                 "there are more than %d bodies", MOST_BODIES);
    const struct body body = {
        values[0], {values[1], values[2], values[3]}, {values[4], values[5], values[6]}};
    reading->crc = crc32_z(reading->crc, (const Bytef *)&body, sizeof body);
    return rows_append(reading->bodies, &body);
}

yoke_status bodies_read(const char *path, struct rows *out, struct bodies_file *file)
{
    struct reading reading = {out, 0};
    YOKE_TRY(table_read(path, &(struct table_spec){COLUMNS, COLUMN_COUNT, take_body, &reading},
                        &file->other_columns));
    YOKE_REQUIRE(out->count > 0, YOKE_ERR_INPUT, "%s: there are no bodies after the header", path);
    file->crc = (uint32_t)reading.crc;
    yoke_broadcast(0, &reading.crc, sizeof reading.crc);
    YOKE_REQUIRE(reading.crc == file->crc, YOKE_ERR_INPUT,
                 "%s differs from the file that rank 0 read", path);
    return YOKE_OK;
}

static yoke_status write_batch(void *file, struct batch batch)
{
    const struct body *bodies = batch.at;
    for (const struct body *body = bodies; file && body < bodies + batch.count; body++)
        fprintf(file, "%.17g,%.17g,%.17g,%.17g,%.17g,%.17g,%.17g\n", body->mass, body->position[0],
                body->position[1], body->position[2], body->velocity[0], body->velocity[1],
                body->velocity[2]);
    return YOKE_OK;
}

yoke_status bodies_write(const char *path, const struct rows *bodies)
{
    struct output output;
    YOKE_TRY(output_open(&output, path));
    for (int c = 0; output.file && c < COLUMN_COUNT; c++)
        fprintf(output.file, "%s%c", COLUMNS[c], c + 1 < COLUMN_COUNT ? ',' : '\n');
    return output_close(&output, rows_visit(bodies, write_batch, output.file));
}
