/* Each entry is filed under its row, and its mirror image under its column. A symmetric file's rows
 * are then whole, and a general file's can be checked for symmetry without any other. */
#include "apps/cg/system.h"

#include "apps/cg/market.h"
#include "apps/common/threads.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Rounding may part two mirror images by this much of their size, which covers single precision,
 * and by this much of the diagonal, which covers cancellation. */
static const double ROUNDING = 3e-7, CANCELLATION = 1e-12;

enum { MOST_FILERS = 8, LARGE_PAGE = 2 << 20 };
enum { GIVEN, MIRRORED }; /* in an entry's `row`, until its row is merged */

struct loader {
    struct system *system;
    struct market market;
    struct cg_entry *read;
    int64_t count, room;
    int filers;
};

static bool owns(const struct system *system, int32_t row)
{
    return row >= system->share.first && row < system->share.end;
}

static yoke_status keep_entries(void *context, const struct cg_entry entries[], int64_t count)
{
    struct loader *loader = context;
    if (loader->count + count > loader->room) {
        loader->room = (loader->count + count) * 3 / 2;
        struct cg_entry *larger = reallocarray(loader->read, (size_t)loader->room, sizeof *larger);
        REQUIRE_ROOM(larger);
        loader->read = larger;
    }
    for (const struct cg_entry *entry = entries; entry < entries + count; entry++)
        if (entry->value != 0 &&
            (owns(loader->system, entry->row) || owns(loader->system, entry->column)))
            loader->read[loader->count++] = *entry;
    return YOKE_OK;
}

/* With no room for entries yet, it only counts them. */
static inline void file_entry(struct system *system, struct share rows, int32_t row,
                              struct cg_entry entry)
{
    if (row < rows.first || row >= rows.end)
        return;
    const int64_t own = row - system->share.first;
    if (system->entries)
        system->entries[system->starts[own + 1]++] = entry;
    else
        system->starts[own + 2]++;
}

/* Each thread passes over all the entries, and files those of some rows. */
static yoke_status file_entries(void *context, int64_t part, int thread)
{
    const struct loader *loader = context;
    const struct share all = loader->system->share;
    const struct share rows = {all.first + (all.end - all.first) * part / loader->filers,
                               all.first + (all.end - all.first) * (part + 1) / loader->filers};
    (void)thread;
    for (int64_t e = 0; e < loader->count; e++) {
        const struct cg_entry entry = loader->read[e];
        file_entry(loader->system, rows, entry.row,
                   (struct cg_entry){GIVEN, entry.column, entry.value});
        if (entry.row != entry.column)
            file_entry(loader->system, rows, entry.column,
                       (struct cg_entry){MIRRORED, entry.row, entry.value});
    }
    return YOKE_OK;
}

/* Entries are filed in no order, which is much faster in large pages. */
static struct cg_entry *room_for(int64_t count)
{
    const size_t bytes = ((size_t)count * sizeof(struct cg_entry) / LARGE_PAGE + 1) * LARGE_PAGE;
    struct cg_entry *entries = aligned_alloc(LARGE_PAGE, bytes);
    if (entries)
        madvise(entries, bytes, MADV_HUGEPAGE);
    return entries;
}

static int by_column(const void *a, const void *b)
{
    return ((const struct cg_entry *)a)->column - ((const struct cg_entry *)b)->column;
}

/* Most rows are short, and nearly in order. */
static void sort_row(struct cg_entry entries[], int64_t count)
{
    if (count > 64) {
        qsort(entries, (size_t)count, sizeof *entries, by_column);
        return;
    }
    for (int64_t e = 1; e < count; e++) {
        const struct cg_entry entry = entries[e];
        int64_t at = e;
        for (; at > 0 && entries[at - 1].column > entry.column; at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
    }
}

static double diagonal_of(const struct cg_entry entries[], int64_t count, int64_t row)
{
    double sum = 0;
    for (int64_t e = 0; e < count; e++)
        sum += entries[e].column == row ? entries[e].value : 0;
    return sum;
}

/* `sums` are what was given for this place, and for its mirror image. */
static yoke_status check_pair(const struct market *market, int64_t row, int64_t column,
                              const double sums[2], double diagonal)
{
    const char *path = market->text.path;
    YOKE_REQUIRE(isfinite(sums[GIVEN]), YOKE_ERR_INPUT,
                 "%s: the repeats of entry (%" PRId64 ", %" PRId64
                 ") add up to more than a double holds",
                 path, row + 1, column + 1);
    YOKE_REQUIRE(!market->symmetric || sums[GIVEN] == 0 || sums[MIRRORED] == 0, YOKE_ERR_INPUT,
                 "%s: a symmetric file lists one triangle, but this has both (%" PRId64 ", %" PRId64
                 ") and (%" PRId64 ", %" PRId64 "); mark it general",
                 path, row + 1, column + 1, column + 1, row + 1);
    const double allowed =
        ROUNDING * fmax(fabs(sums[GIVEN]), fabs(sums[MIRRORED])) + CANCELLATION * fabs(diagonal);
    YOKE_REQUIRE(market->symmetric || row == column ||
                     fabs(sums[GIVEN] - sums[MIRRORED]) <= allowed,
                 YOKE_ERR_INPUT,
                 "%s: the matrix is not symmetric: entry (%" PRId64 ", %" PRId64
                 ") is %.9g, but (%" PRId64 ", %" PRId64 ") is %.9g",
                 path, row + 1, column + 1, sums[GIVEN], column + 1, row + 1, sums[MIRRORED]);
    return YOKE_OK;
}

static yoke_status merge_row(const struct loader *loader, int64_t own)
{
    const struct system *system = loader->system;
    const int64_t row = system->share.first + own;
    const int64_t count = system->starts[own + 1] - system->starts[own];
    struct cg_entry *entries = system->entries + system->starts[own];
    const double diagonal = diagonal_of(entries, count, row);
    sort_row(entries, count);
    for (int64_t e = 0; e < count;) {
        const int32_t column = entries[e].column;
        double sums[2] = {0, 0};
        for (; e < count && entries[e].column == column; e++)
            sums[entries[e].row] += entries[e].value;
        YOKE_TRY(check_pair(&loader->market, row, column, sums, diagonal));
        const double value = sums[GIVEN] + (loader->market.symmetric ? sums[MIRRORED] : 0);
        if (value != 0)
            entries[system->lengths[own]++] = (struct cg_entry){(int32_t)row, column, value};
    }
    return YOKE_OK;
}

static yoke_status merge_item(void *context, int64_t item, int thread)
{
    const struct loader *loader = context;
    const struct share share = loader->system->share;
    (void)thread;
    for (int64_t own = item * CG_ROWS; own < (item + 1) * CG_ROWS && own < share.end - share.first;
         own++)
        YOKE_TRY(merge_row(loader, own));
    return YOKE_OK;
}

static yoke_status make_rows(struct loader *loader)
{
    struct system *system = loader->system;
    const int64_t rows = system->share.end - system->share.first;
    REQUIRE_ROOM(system->starts = calloc((size_t)rows + 2, sizeof(int64_t)));
    REQUIRE_ROOM(system->lengths = calloc((size_t)rows + 1, sizeof(int32_t)));
    YOKE_TRY(threads_run(loader->filers, file_entries, loader));
    for (int64_t own = 0; own < rows; own++)
        system->starts[own + 2] += system->starts[own + 1];
    REQUIRE_ROOM(system->entries = room_for(system->starts[rows + 1]));
    YOKE_TRY(threads_run(loader->filers, file_entries, loader));
    YOKE_TRY(threads_run(items_for(rows), merge_item, loader));
    for (int64_t own = 0; own < rows; own++) {
        const int64_t row = system->share.first + own;
        const double diagonal =
            diagonal_of(system->entries + system->starts[own], system->lengths[own], row);
        YOKE_REQUIRE(diagonal > 0, YOKE_ERR_INPUT,
                     "%s: the matrix is not positive definite: entry (%" PRId64 ", %" PRId64
                     ") is %g",
                     loader->market.text.path, row + 1, row + 1, diagonal);
        system->largest = fmax(system->largest, diagonal);
    }
    return YOKE_OK;
}

static yoke_status read_matrix(struct loader *loader, const char *path)
{
    struct market *market = &loader->market;
    YOKE_TRY(market_open(market, path));
    MARKET_REQUIRE(market, market->rows == market->columns,
                   "the matrix is not square: it is %" PRId64 " x %" PRId64, market->rows,
                   market->columns);
    MARKET_REQUIRE(market, market->count >= market->rows,
                   "the matrix is singular: it has %" PRId64 " rows, but only %" PRId64 " entries",
                   market->rows, market->count);
    loader->system->rows = market->rows;
    loader->system->share = share_of(market->rows, yoke_rank());
    YOKE_TRY(market_read(market, keep_entries, loader));
    return make_rows(loader);
}

static yoke_status add_to_b(void *context, const struct cg_entry entries[], int64_t count)
{
    const struct system *system = context;
    for (const struct cg_entry *entry = entries; entry < entries + count; entry++)
        if (owns(system, entry->row + entry->column))
            system->b[entry->row + entry->column - system->share.first] += entry->value;
    return YOKE_OK;
}

static yoke_status read_b(struct system *system, struct market *market, const char *path)
{
    YOKE_TRY(market_open(market, path));
    MARKET_REQUIRE(market,
                   market->rows * market->columns == system->rows &&
                       (market->rows == 1 || market->columns == 1),
                   "the right-hand side is %" PRId64 " x %" PRId64 ", and must be %" PRId64 " x 1",
                   market->rows, market->columns, system->rows);
    memset(system->b, 0, (size_t)(system->share.end - system->share.first) * sizeof(double));
    return market_read(market, add_to_b, system);
}

yoke_status system_read(struct system *system, const char *path, const char *rhs)
{
    struct loader loader = {
        .system = system, .filers = threads_count() < MOST_FILERS ? threads_count() : MOST_FILERS};
    yoke_status status = read_matrix(&loader, path);
    market_close(&loader.market);
    free(loader.read);
    YOKE_TRY(status);
    REQUIRE_ROOM(system->b = matrix_share_of_ones(system->rows));
    if (!rhs)
        return YOKE_OK;
    status = read_b(system, &loader.market, rhs);
    market_close(&loader.market);
    return status;
}

void system_free(struct system *system)
{
    free(system->starts);
    free(system->lengths);
    free(system->entries);
    free(system->b);
}

yoke_status system_fill(void *system, int64_t item, int thread, struct block *out)
{
    const struct system *own = system;
    const int64_t first = item * CG_ROWS - own->share.first;
    (void)thread;
    for (int row = 0; row < CG_ROWS && item * CG_ROWS + row < own->rows; row++) {
        out->rows[row] = own->entries + own->starts[first + row];
        out->lengths[row] = own->lengths[first + row];
    }
    return YOKE_OK;
}
