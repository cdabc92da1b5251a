#include "apps/common/rows.h"

#include <stdlib.h>
#include <string.h>

/* A lone rank has nothing to even out, and copies large batches faster. */
static int64_t batch_length(void)
{
    return yoke_ranks() > 1 ? 4096 : 131072;
}

static struct batch batch_of(const struct rows *rows, int64_t round, int rank)
{
    const int64_t first = (round * yoke_ranks() + rank) * batch_length();
    if (first >= rows->count)
        return (struct batch){0};
    const int64_t left = rows->count - first;
    return (struct batch){first, left < batch_length() ? left : batch_length(), NULL};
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

yoke_status rows_visit(const struct rows *rows, void (*visit)(void *context, struct batch batch),
                       void *context)
{
    void *guest = malloc((size_t)batch_length() * rows->size);
    YOKE_REQUIRE(guest, YOKE_ERR_RUN, "out of memory");
    for (int64_t round = 0; round < rows_rounds(rows); round++)
        for (int rank = 0; rank < yoke_ranks(); rank++) {
            struct batch batch = batch_of(rows, round, rank);
            batch.at = rank == yoke_rank() ? rows_batch(rows, round).at : guest;
            if (rank > 0)
                yoke_broadcast(rank, batch.at, (size_t)batch.count * rows->size);
            if (yoke_rank() == 0 && batch.count > 0)
                visit(context, batch);
        }
    free(guest);
    return YOKE_OK;
}
