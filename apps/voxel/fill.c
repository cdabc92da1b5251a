#include "apps/voxel/fill.h"

#include "apps/common/pool.h"
#include "apps/common/threads.h"

#include <stdlib.h>
#include <string.h>

enum { ROUND_BYTES = 32 << 20, RUNS = 256 };

struct round {
    item_maker *make;
    void *context;
    size_t item_size;
    char *items;
    int64_t first, count;
};

static yoke_status make_run(void *context, int64_t run, int thread)
{
    const struct round *round = context;
    for (int64_t i = run * round->count / RUNS; i < (run + 1) * round->count / RUNS; i++)
        round->make(round->context, round->first + i,
                    memset(round->items + (size_t)i * round->item_size, 0, round->item_size),
                    thread);
    return YOKE_OK;
}

yoke_status array_fill(yoke_array *array, int64_t items, size_t item_size, item_maker *make,
                       void *context)
{
    const int64_t share = (items - 1) / yoke_ranks() + 1;
    const int64_t fit = (int64_t)(ROUND_BYTES / item_size) ?: 1;
    const int64_t each = fit < share ? fit : share;
    struct round round = {make, context, item_size, .items = malloc((size_t)each * item_size)};
    REQUIRE_ROOM(round.items);
    yoke_status status = YOKE_OK;
    for (int64_t done = 0; status == YOKE_OK && done < share; done += each) {
        const int64_t end = (yoke_rank() + 1) * items / yoke_ranks();
        round.first = yoke_rank() * items / yoke_ranks() + done;
        round.count = end - round.first < each ? end - round.first : each;
        threads_run(RUNS, make_run, &round);
        status = yoke_array_write(array, round.first, round.count, round.items);
    }
    threads_end();
    free(round.items);
    return status;
}

yoke_status table_create(yoke_runtime *runtime, const void *table, size_t bytes, yoke_array **out)
{
    yoke_domain *whole = nullptr;
    YOKE_TRY(yoke_domain_create(runtime, &(yoke_domain_spec){.count = 1, .whole = true}, &whole));
    YOKE_TRY(yoke_array_create(whole, bytes, out));
    return yoke_array_write(*out, 0, 1, table);
}
