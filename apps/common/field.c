#include "apps/common/field.h"

#include <stdlib.h>
#include <string.h>

enum { BATCH_BYTES = 16 << 20 };

enum passage { READING, CHECKING, WRITING };

static size_t row_bytes(const struct field *field, bool padded)
{
    return (size_t)(padded ? field->pitch : field->nx) * field->value_size;
}

static void strip_padding(const struct field *field, const struct planes *planes)
{
    char *values = planes->values;
    for (size_t row = 1; field->pitch > field->nx && row < (size_t)(planes->count * field->ny);
         row++)
        memmove(values + row * row_bytes(field, false), values + row * row_bytes(field, true),
                row_bytes(field, false));
}

static void add_padding(const struct field *field, const struct planes *planes)
{
    const size_t used = row_bytes(field, false);
    char *values = planes->values;
    for (size_t row = (size_t)(planes->count * field->ny); field->pitch > field->nx && row-- > 0;) {
        char *padded = memmove(values + row * row_bytes(field, true), values + row * used, used);
        memset(padded + used, 0, row_bytes(field, true) - used);
    }
}

static yoke_status pass_batch(const struct field *field, enum passage passage,
                              const struct planes *planes, planes_function *function, void *context)
{
    const bool leads = yoke_rank() == 0;
    const int64_t band = field->band ?: 1;
    const int64_t first = planes->first / band;
    const int64_t count = leads || field->whole ? (planes->count + band - 1) / band : 0;
    char *host = field->host ? (char *)field->host +
                                   (size_t)(planes->first * field->ny) * row_bytes(field, false)
                             : nullptr;
    if (passage == READING && field->make)
        YOKE_TRY(field->make(field, planes));
    else if (passage == READING && host)
        memcpy(planes->values, host, planes->bytes);
    else if (passage == READING && field->array)
        YOKE_TRY(yoke_array_read(field->array, first, count, planes->values));
    if (passage == READING && leads)
        strip_padding(field, planes);
    if (leads)
        YOKE_TRY(function(context, planes));
    if (passage != WRITING)
        return YOKE_OK;
    if (field->whole)
        yoke_broadcast(0, planes->values, planes->bytes);
    if (host)
        memcpy(host, planes->values, planes->bytes);
    if (!field->array)
        return YOKE_OK;
    if (count > 0) {
        const size_t plane = (size_t)field->ny * row_bytes(field, true);
        add_padding(field, planes);
        memset((char *)planes->values + (size_t)planes->count * plane, 0,
               (size_t)(count * band - planes->count) * plane);
    }
    return yoke_array_write(field->array, first, count, planes->values);
}

static yoke_status pass(const struct field *field, enum passage passage, int64_t first, int64_t end,
                        planes_function *function, void *context)
{
    const int64_t band = field->band ?: 1;
    const size_t item = (size_t)(band * field->ny) * row_bytes(field, true);
    const size_t all = (size_t)((end - first) / band + 1);
    const size_t items = all < BATCH_BYTES / item ? all : BATCH_BYTES / item ?: 1;
    const int64_t most = (int64_t)items * band;
    struct planes planes = {.values = malloc(items * item)};
    YOKE_REQUIRE(planes.values, YOKE_ERR_RUN, "out of memory");
    yoke_status status = YOKE_OK;
    for (planes.first = first; status == YOKE_OK && planes.first < end; planes.first += most) {
        planes.count = end - planes.first < most ? end - planes.first : most;
        planes.bytes = (size_t)(planes.count * field->ny) * row_bytes(field, false);
        status = pass_batch(field, passage, &planes, function, context);
    }
    free(planes.values);
    return status;
}

yoke_status field_read(const struct field *field, int64_t first, int64_t count,
                       planes_function *function, void *context)
{
    return pass(field, READING, first, first + count, function, context);
}

yoke_status field_fill(const struct field *field, bool keep, planes_function *function,
                       void *context)
{
    return pass(field, keep ? WRITING : CHECKING, 0, field->nz, function, context);
}
