#include "apps/common/rows.h"

#include <stdlib.h>
#include <string.h>

/* A lone rank has nothing to even out, and copies large batches faster. */
static int64_t batch_length(void)
{
    return yoke_ranks() > 1 ? 4096 : LONGEST_BATCH;
}

static struct batch batch_of(const struct rows *rows, int64_t round, int rank)
{
    const int64_t first = (round * yoke_ranks() + rank) * batch_length();
    if (first >= rows->count)
        return (struct batch){};
    const int64_t left = rows->count - first;
    return (struct batch){first, left < batch_length() ? left : batch_length(), nullptr};
}

int64_t rows_rounds(const struct rows *rows)
{
    const int64_t each = batch_length() * yoke_ranks();
    return (rows->count + each - 1) / each;
}

struct batch rows_batch(const struct rows *rows, int64_t round)
{
    struct batch batch = batch_of(rows, round, yoke_rank());
    if (batch.count > 0)
        batch.at = (char *)rows->at + (size_t)(round * batch_length()) * rows->size;
    return batch;
}

yoke_status rows_create(struct rows *rows, int64_t count)
{
    rows->count = count;
    for (int64_t round = 0; round < rows_rounds(rows); round++)
        rows->held += batch_of(rows, round, yoke_rank()).count;
    rows->at = calloc((size_t)rows->held + 1, rows->size);
    YOKE_REQUIRE(rows->at, YOKE_ERR_MEMORY, "the input does not fit in memory");
    return YOKE_OK;
}

yoke_status rows_append(struct rows *rows, const void *row)
{
    if (rows->count++ / batch_length() % yoke_ranks() != yoke_rank())
        return YOKE_OK;
    /* The room is the next power of two. */
    if ((rows->held & (rows->held - 1)) == 0) {
        void *larger = reallocarray(rows->at, rows->held ? 2 * (size_t)rows->held : 1, rows->size);
        YOKE_REQUIRE(larger, YOKE_ERR_MEMORY, "the input does not fit in memory");
        rows->at = larger;
    }
    memcpy((char *)rows->at + (size_t)rows->held++ * rows->size, row, rows->size);
    return YOKE_OK;
}

void *rows_find(const struct rows *rows, int64_t index)
{
    const int64_t batch = index / batch_length();
    if (batch % yoke_ranks() != yoke_rank())
        return nullptr;
    const int64_t held = batch / yoke_ranks() * batch_length() + index % batch_length();
    return (char *)rows->at + (size_t)held * rows->size;
}

yoke_status rows_visit(const struct rows *rows,
                       yoke_status (*visit)(void *context, struct batch batch), void *context)
{
    void *guest = malloc((size_t)batch_length() * rows->size);
    YOKE_REQUIRE(guest, YOKE_ERR_RUN, "out of memory");
    yoke_status status = YOKE_OK;
    for (int64_t b = 0; status == YOKE_OK && b * batch_length() < rows->count; b++) {
        const int rank = (int)(b % yoke_ranks());
        struct batch batch = batch_of(rows, b / yoke_ranks(), rank);
        batch.at = rows_find(rows, batch.first) ?: guest;
        yoke_broadcast(rank, batch.at, (size_t)batch.count * rows->size);
        status = visit(context, batch);
    }
    free(guest);
    return status;
}
