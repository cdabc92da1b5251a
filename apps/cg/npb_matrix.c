/* The benchmark's matrix is a weighted sum of outer products of random sparse vectors, plus a
 * multiple of the identity. One stream of numbers makes the vectors, so every rank draws them all.
 * A row then needs only the vectors that have an entry at its number. */
#include "apps/cg/npb.h"
#include "apps/common/threads.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static const double RCOND = 0.1;
enum { STATE_BITS = 46 };

/* One vector's part in a row. */
struct term {
    int64_t vector;
    double factor;
};

struct workshop {
    struct pool pool;
    struct cg_entry *entries;
    int32_t *slots; /* a hash table of a row's columns: each is an index in it, plus 1 */
};

struct generator {
    const struct npb *npb;
    struct share share;
    struct pool pool;
    int32_t *positions; /* `nonzer + 1` for each vector, of which the last may be -1 */
    double *values;
    int64_t *starts; /* of the terms of each of this rank's rows */
    struct term *terms;
    struct workshop workshops[MOST_THREADS];
};

static uint64_t draw(uint64_t *state)
{
    return *state = *state * 1220703125 & ((UINT64_C(1) << STATE_BITS) - 1);
}

static int index_of(const int32_t positions[], int count, int64_t position)
{
    int index = 0;
    while (index < count && positions[index] != position)
        index++;
    return index;
}

static void draw_vectors(const struct generator *generator)
{
    const int64_t rows = generator->npb->rows;
    const int nonzer = (int)generator->npb->nonzer;
    int bits = 1;
    while (INT64_C(1) << bits < rows)
        bits++;
    uint64_t state = 314159265;
    draw(&state);
    for (int64_t vector = 0; vector < rows; vector++) {
        int32_t *positions = generator->positions + vector * (nonzer + 1);
        double *values = generator->values + vector * (nonzer + 1);
        for (int count = 0; count < nonzer;) {
            values[count] = (double)draw(&state) / (double)(INT64_C(1) << STATE_BITS);
            const int64_t position = (int64_t)(draw(&state) >> (STATE_BITS - bits));
            if (position < rows && index_of(positions, count, position) == count)
                positions[count++] = (int32_t)position;
        }
        const int own = index_of(positions, nonzer, vector);
        positions[nonzer] = -1;
        positions[own] = (int32_t)vector;
        values[own] = 0.5;
    }
}

static yoke_status list_terms(struct generator *generator)
{
    const struct share share = generator->share;
    const int64_t rows = generator->npb->rows;
    const int64_t each = generator->npb->nonzer + 1;
    const int32_t *positions = generator->positions;
    POOL_NEW(&generator->pool, generator->starts, share.end - share.first + 2);
    int64_t *next = generator->starts + 1; /* ends up as the starts of the rows after */
    for (int64_t at = 0; at < rows * each; at++)
        if (positions[at] >= share.first && positions[at] < share.end)
            next[positions[at] - share.first + 1]++;
    for (int64_t row = 0; row < share.end - share.first; row++)
        next[row + 1] += next[row];
    POOL_NEW(&generator->pool, generator->terms, next[share.end - share.first] + 1);

    const double ratio = pow(RCOND, 1 / (double)rows);
    double weight = 1;
    for (int64_t vector = 0; vector < rows; vector++) {
        for (int64_t at = vector * each; at < (vector + 1) * each; at++)
            if (positions[at] >= share.first && positions[at] < share.end)
                generator->terms[next[positions[at] - share.first]++] =
                    (struct term){vector, weight * generator->values[at]};
        weight *= ratio;
    }
    return YOKE_OK;
}

/* A row, as its entries are added up. */
struct sum {
    struct cg_entry *entries;
    int32_t count;
    int32_t *slots;
    uint32_t mask;
};

static void add(struct sum *sum, int32_t column, double value)
{
    uint32_t slot = (uint32_t)column & sum->mask;
    while (sum->slots[slot] && sum->entries[sum->slots[slot] - 1].column != column)
        slot = (slot + 1) & sum->mask;
    if (sum->slots[slot]) {
        sum->entries[sum->slots[slot] - 1].value += value;
        return;
    }
    sum->entries[sum->count] = (struct cg_entry){.column = column, .value = value};
    sum->slots[slot] = ++sum->count;
}

static yoke_status fill(void *context, int64_t item, int thread, struct block *out)
{
    struct generator *generator = context;
    struct workshop *workshop = &generator->workshops[thread];
    const int64_t each = generator->npb->nonzer + 1;
    const int64_t first = item * CG_ROWS;
    const int64_t left = generator->share.end - first;
    const int rows = left < CG_ROWS ? (int)left : CG_ROWS;
    const int64_t *starts = generator->starts + (first - generator->share.first);
    POOL_GROW(&workshop->pool, workshop->entries, (starts[rows] - starts[0]) * each);
    struct cg_entry *next = workshop->entries;
    for (int row = 0; row < rows; row++) {
        size_t slots = 16;
        while (slots < (size_t)(8 * (starts[row + 1] - starts[row]) * each))
            slots *= 2;
        POOL_GROW(&workshop->pool, workshop->slots, slots);
        struct sum sum = {next, 0, memset(workshop->slots, 0, slots * sizeof(int32_t)),
                          (uint32_t)slots - 1};
        for (int64_t t = starts[row]; t < starts[row + 1]; t++) {
            const struct term term = generator->terms[t];
            for (int64_t at = term.vector * each; at < (term.vector + 1) * each; at++)
                if (generator->positions[at] >= 0)
                    add(&sum, generator->positions[at], generator->values[at] * term.factor);
        }
        add(&sum, (int32_t)(first + row), RCOND - generator->npb->shift);
        out->rows[row] = next;
        out->lengths[row] = sum.count;
        next += sum.count;
    }
    return YOKE_OK;
}

/* Before the minutes that drawing a matrix far too large would take. */
static yoke_status check_room(const struct npb *npb, yoke_runtime *runtime)
{
    yoke_run_info info;
    YOKE_TRY(yoke_describe(runtime, &info));
    double room = 0;
    bool cores = false;
    for (int d = 0; d < info.device_count; d++) {
        room += (double)info.devices[d].memory;
        cores |= !info.devices[d].gpu;
    }
    if (!cores) /* GPUs may spill into main memory. */
        room +=
            (double)yoke_ranks() * (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const double rows = (double)npb->rows;
    const double bytes = rows * (48 + 10 * fmin(rows / 2, (double)(npb->nonzer * npb->nonzer)) +
                                 12.0 * (double)(npb->nonzer * yoke_ranks()));
    YOKE_REQUIRE(
        bytes <= room, YOKE_ERR_MEMORY,
        "the matrix needs at least %.3g GiB, but there is room for %.3g GiB; choose a smaller size",
        bytes / 0x1p30, room / 0x1p30);
    return YOKE_OK;
}

static yoke_status generate(struct generator *generator, yoke_runtime *runtime, struct matrix *out)
{
    const struct npb *npb = generator->npb;
    YOKE_TRY(check_room(npb, runtime));
    POOL_NEW(&generator->pool, generator->positions, npb->rows * (npb->nonzer + 1));
    POOL_NEW(&generator->pool, generator->values, npb->rows * (npb->nonzer + 1));
    draw_vectors(generator);
    YOKE_TRY(list_terms(generator));
    return matrix_create(out, runtime, &(struct source){npb->rows, 1, fill, generator, false},
                         false);
}

yoke_status npb_create_matrix(const struct npb *npb, yoke_runtime *runtime, struct matrix *out)
{
    struct generator generator = {.npb = npb, .share = share_of(npb->rows, yoke_rank())};
    const yoke_status status = generate(&generator, runtime, out);
    for (int thread = 0; thread < MOST_THREADS; thread++)
        pool_free(&generator.workshops[thread].pool);
    pool_free(&generator.pool);
    return status;
}
