/* Bodies in CSV files. */
#include "apps/common/output.h"
#include "apps/common/table.h"
#include "apps/nbody/nbody.h"

#include <stdlib.h>

static const char *const COLUMNS[] = {"m", "x", "y", "z", "vx", "vy", "vz"};
enum { COLUMN_COUNT = sizeof COLUMNS / sizeof *COLUMNS };

static yoke_status take_body(void *context, const double values[])
{
    struct bodies *bodies = context;
    YOKE_REQUIRE(values[0] >= 0, YOKE_ERR_INPUT, "the mass %g is negative", values[0]);
    YOKE_REQUIRE(bodies->count < MOST_BODIES, YOKE_ERR_INPUT, "there are more than %d bodies",
                 MOST_BODIES);
    /* The room is the next power of two. */
    if ((bodies->count & (bodies->count - 1)) == 0) {
        struct body *larger =
            reallocarray(bodies->at, (size_t)(2 * bodies->count ?: 1), sizeof *larger);
        YOKE_REQUIRE(larger, YOKE_ERR_MEMORY, "the bodies do not fit in memory");
        bodies->at = larger;
    }
    bodies->at[bodies->count++] = (struct body){
        values[0], {values[1], values[2], values[3]}, {values[4], values[5], values[6]}};
    return YOKE_OK;
}

yoke_status bodies_read(const char *path, struct bodies *out, bool *other_columns)
{
    YOKE_TRY(table_read(path, &(struct table_spec){COLUMNS, COLUMN_COUNT, take_body, out},
                        other_columns));
    YOKE_REQUIRE(out->count > 0, YOKE_ERR_INPUT, "%s: there are no bodies after the header", path);
    return YOKE_OK;
}

static void write_rows(FILE *file, const void *data)
{
    const struct bodies *bodies = data;
    for (int c = 0; c < COLUMN_COUNT; c++)
        fprintf(file, "%s%c", COLUMNS[c], c + 1 < COLUMN_COUNT ? ',' : '\n');
    for (const struct body *body = bodies->at; body < bodies->at + bodies->count; body++)
        fprintf(file, "%.17g,%.17g,%.17g,%.17g,%.17g,%.17g,%.17g\n", body->mass, body->position[0],
                body->position[1], body->position[2], body->velocity[0], body->velocity[1],
                body->velocity[2]);
}

yoke_status bodies_write(const char *path, const struct bodies *bodies)
{
    return output_write(path, write_rows, bodies);
}
