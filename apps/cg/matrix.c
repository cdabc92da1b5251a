/* The source is read twice: for the items' sizes, then to lay them out a few at a time. */
#include "apps/cg/matrix.h"

#include "apps/cg/tiles.h"
#include "apps/common/threads.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static const double ROW_BYTES = 96; /* that an iteration moves in the vectors */
enum { SAMPLES = 8, CORES_PANEL = 6400, BATCH_BYTES = 64 << 20 };

struct summary {
    struct item_size size;
    int64_t nonzeros, stretches, checksum;
};

struct builder {
    struct matrix *matrix;
    const struct source *source;
    struct pool pool;
    int64_t items, first, end; /* all, and this rank's */
    struct summary *summaries;
    yoke_stretch (*reaches)[MOST_STRETCHES]; /* of this rank's */
    int64_t *word_starts, *overflow_starts;

    /* The batch in hand. */
    int64_t batch;
    struct cg_tile *tiles;
    double *words, *inverses;
    struct cg_entry *overflow;
};

struct share share_of(int64_t rows, int rank)
{
    const int64_t end = items_for(rows) * (rank + 1) / yoke_ranks() * CG_ROWS;
    return (struct share){items_for(rows) * rank / yoke_ranks() * CG_ROWS, end < rows ? end : rows};
}

static yoke_status get_block(const struct builder *builder, int64_t item, int thread,
                             struct block *out)
{
    memset(out->lengths, 0, sizeof out->lengths);
    return builder->source->fill(builder->source->context, item, thread, out);
}

/* ---- Choosing the panels ---- */

/* For a sample's usual row: its entries, and the panels that they fall in. */
static yoke_status sample(const struct builder *builder, int64_t width, double *entries,
                          double *panels)
{
    double sums[3] = {};
    const int64_t step = (builder->end - builder->first) / SAMPLES + 1;
    for (int64_t item = builder->first + step / 2; item < builder->end; item += step) {
        struct block block;
        YOKE_TRY(get_block(builder, item, 0, &block));
        for (int row = 0; row < CG_ROWS && block.lengths[row] > 0; row++) {
            bool seen[MOST_PANELS] = {};
            for (int32_t e = 0; e < block.lengths[row]; e++) {
                sums[0] += !seen[block.rows[row][e].column / width];
                seen[block.rows[row][e].column / width] = true;
            }
            sums[1] += block.lengths[row];
            sums[2]++;
        }
    }
    yoke_combine(sums, 3, YOKE_SUM);
    *panels = sums[0] / sums[2];
    *entries = sums[1] / sums[2];
    return YOKE_OK;
}

/* Long rows get more panels than they need: so that they fit their tiles and a GPU has enough
 * slices to be busy; and on cores alone, so that a panel about fits the first cache. */
static double panels_wanted(const yoke_run_info *info, double rows, double entries)
{
    const double panels = fmax(ceil(rows / CG_WIDEST_PANEL), fmin(4, floor(entries / 32)));
    for (int d = 0; d < info->device_count; d++)
        if (info->devices[d].gpu)
            return panels;
    return fmax(panels, fmin(MOST_PANELS, fmin(ceil(rows / CORES_PANEL), floor(entries / 10))));
}

/* Panels pay if most rows have several entries in each. */
static yoke_status choose_panels(const struct builder *builder, yoke_runtime *runtime,
                                 struct cg_args *args)
{
    yoke_run_info info;
    YOKE_TRY(yoke_describe(runtime, &info));
    const int64_t rows = builder->source->rows;
    double entries = 0;
    double touched = 0;
    args->panels = 1;
    YOKE_TRY(sample(builder, rows, &entries, &touched));
    /* A warp that went on far longer than the rest would be waited for. */
    args->depth = (int)fmin(CG_DEEPEST, 2 * entries + 8);
    const double panels = panels_wanted(&info, (double)rows, entries);
    if (panels < 2 || panels > MOST_PANELS || !(entries >= 4 * panels))
        return YOKE_OK;
    const int width = 2 * (int)ceil((double)rows / panels / 2);
    YOKE_TRY(sample(builder, width, &entries, &touched));
    if (touched >= 0.75 * panels)
        *args = (struct cg_args){.panels = (int)panels,
                                 .panel_width = width,
                                 .depth = (int)fmin(CG_DEEPEST, 3 * entries / panels + 24)};
    return YOKE_OK;
}

/* ---- Sizing ---- */

static yoke_status summarize(void *context, int64_t index, int thread)
{
    const struct builder *builder = context;
    const struct cg_args *args = &builder->matrix->args;
    struct summary *summary = &builder->summaries[builder->first + index];
    struct block block;
    struct cg_tile tiles[MOST_PANELS];
    YOKE_TRY(get_block(builder, builder->first + index, thread, &block));
    summary->size = tiles_plan(&block, args, 0, tiles);
    summary->stretches = tiles_reach(&block, builder->reaches[index]);
    uLong crc = (uLong)(builder->first + index);
    for (int row = 0; row < CG_ROWS; row++) {
        summary->nonzeros += block.lengths[row];
        if (builder->source->checksum && block.lengths[row] > 0)
            crc = crc32_z(crc, (const Bytef *)block.rows[row],
                          (size_t)block.lengths[row] * sizeof(struct cg_entry));
    }
    summary->checksum = (int64_t)crc;
    return YOKE_OK;
}

/* Give all ranks each one's part of a list, in which an item begins at `starts`, or at itself. */
static void share_list(const struct builder *builder, void *list, size_t size,
                       const int64_t starts[])
{
    for (int rank = 0; rank < yoke_ranks(); rank++) {
        const struct share share = share_of(builder->source->rows, rank);
        const int64_t items[] = {share.first / CG_ROWS, items_for(share.end)};
        const int64_t first = starts ? starts[items[0]] : items[0];
        const int64_t end = starts ? starts[items[1]] : items[1];
        yoke_broadcast(rank, (char *)list + (size_t)first * size, (size_t)(end - first) * size);
    }
}

static yoke_status create_p(struct builder *builder, yoke_domain *domain)
{
    int64_t *starts = nullptr;
    yoke_stretch *stretches = nullptr;
    POOL_NEW(&builder->pool, starts, builder->items + 1);
    for (int64_t item = 0; item < builder->items; item++)
        starts[item + 1] = starts[item] + builder->summaries[item].stretches;
    POOL_NEW(&builder->pool, stretches, starts[builder->items] + 1);
    for (int64_t item = builder->first; item < builder->end; item++)
        memcpy(stretches + starts[item], builder->reaches[item - builder->first],
               (size_t)builder->summaries[item].stretches * sizeof *stretches);
    share_list(builder, stretches, sizeof *stretches, starts);
    return yoke_gathered_create(domain, CG_ROWS * sizeof(double), starts, stretches,
                                &builder->matrix->p);
}

static int64_t bytes_of(const struct builder *builder, int64_t item)
{
    const struct item_size size = builder->summaries[item].size;
    return builder->matrix->args.panels * (int64_t)sizeof(struct cg_tile) +
           size.words * (int64_t)sizeof(double) + size.overflow * (int64_t)sizeof(struct cg_entry);
}

static yoke_status create_arrays(struct builder *builder, yoke_runtime *runtime)
{
    struct matrix *matrix = builder->matrix;
    double *weights = nullptr;
    POOL_NEW(&builder->pool, weights, builder->items);
    POOL_NEW(&builder->pool, builder->word_starts, builder->items + 1);
    POOL_NEW(&builder->pool, builder->overflow_starts, builder->items + 1);
    for (int64_t item = 0; item < builder->items; item++) {
        const struct summary *summary = &builder->summaries[item];
        builder->word_starts[item + 1] = builder->word_starts[item] + summary->size.words;
        builder->overflow_starts[item + 1] =
            builder->overflow_starts[item] + summary->size.overflow;
        weights[item] = (double)bytes_of(builder, item) + CG_ROWS * ROW_BYTES;
        matrix->nonzeros += summary->nonzeros;
        matrix->checksum += summary->checksum;
    }
    yoke_domain *domain = nullptr;
    YOKE_TRY(yoke_domain_create(runtime, &(yoke_domain_spec){builder->items, .weights = weights},
                                &domain));
    YOKE_TRY(yoke_ragged_create(domain, sizeof(double), builder->word_starts, &matrix->entries));
    YOKE_TRY(yoke_ragged_create(domain, sizeof(struct cg_entry), builder->overflow_starts,
                                &matrix->overflow));
    YOKE_TRY(yoke_array_create(domain, (size_t)matrix->args.panels * sizeof(struct cg_tile),
                               &matrix->tiles));
    yoke_array **const vectors[] = {&matrix->b, &matrix->d, &matrix->x, &matrix->r, &matrix->q};
    for (size_t v = 0; v < sizeof vectors / sizeof *vectors; v++)
        YOKE_TRY(yoke_array_create(domain, CG_ROWS * sizeof(double), vectors[v]));
    return create_p(builder, domain);
}

/* ---- Filling ---- */

static yoke_status lay_out(void *context, int64_t index, int thread)
{
    const struct builder *builder = context;
    const struct cg_args *args = &builder->matrix->args;
    const int64_t item = builder->batch + index;
    const double scale = builder->source->scale;
    struct cg_tile *tiles = builder->tiles + index * args->panels;
    struct block block;
    YOKE_TRY(get_block(builder, item, thread, &block));
    tiles_plan(&block, args, builder->word_starts[item], tiles);
    tiles_fill(&block, args, item, scale, tiles,
               builder->words + (builder->word_starts[item] - builder->word_starts[builder->batch]),
               builder->overflow +
                   (builder->overflow_starts[item] - builder->overflow_starts[builder->batch]));
    for (int row = 0; row < CG_ROWS; row++) {
        double *inverse = &builder->inverses[index * CG_ROWS + row];
        *inverse = 0;
        for (int32_t e = 0; args->jacobi && e < block.lengths[row]; e++)
            if (block.rows[row][e].column == item * CG_ROWS + row)
                *inverse = 1 / (scale * block.rows[row][e].value);
    }
    return YOKE_OK;
}

static yoke_status write_batch(struct builder *builder, int64_t count)
{
    const struct matrix *matrix = builder->matrix;
    struct pool *pool = &builder->pool;
    const int64_t first = builder->batch;
    POOL_GROW(pool, builder->tiles, count * matrix->args.panels + 1);
    POOL_GROW(pool, builder->inverses, count * CG_ROWS + 1);
    POOL_GROW(pool, builder->words,
              builder->word_starts[first + count] - builder->word_starts[first] + 1);
    POOL_GROW(pool, builder->overflow,
              builder->overflow_starts[first + count] - builder->overflow_starts[first] + 1);
    YOKE_TRY(threads_run(count, lay_out, builder));
    /* Idle threads would spin on the cores that the copies need. */
    threads_end();
    YOKE_TRY(yoke_array_write(matrix->tiles, first, count, builder->tiles));
    YOKE_TRY(yoke_array_write(matrix->entries, first, count, builder->words));
    YOKE_TRY(yoke_array_write(matrix->overflow, first, count, builder->overflow));
    return yoke_array_write(matrix->d, first, count, builder->inverses);
}

static yoke_status build(struct builder *builder, yoke_runtime *runtime, bool jacobi)
{
    YOKE_TRY(choose_panels(builder, runtime, &builder->matrix->args));
    builder->matrix->args.jacobi = jacobi;
    POOL_NEW(&builder->pool, builder->summaries, builder->items);
    POOL_NEW(&builder->pool, builder->reaches, builder->end - builder->first + 1);
    YOKE_TRY(threads_run(builder->end - builder->first, summarize, builder));
    share_list(builder, builder->summaries, sizeof(struct summary), nullptr);
    YOKE_TRY(create_arrays(builder, runtime));

    builder->batch = builder->first;
    for (double left = 1; left > 0;) {
        int64_t end = builder->batch;
        for (int64_t bytes = 0; end < builder->end && bytes < BATCH_BYTES; end++)
            bytes += bytes_of(builder, end);
        YOKE_TRY(write_batch(builder, end - builder->batch));
        builder->batch = end;
        left = (double)(builder->end - end);
        yoke_combine(&left, 1, YOKE_MAX);
    }
    return YOKE_OK;
}

yoke_status matrix_create(struct matrix *matrix, yoke_runtime *runtime, const struct source *source,
                          bool jacobi)
{
    const struct share share = share_of(source->rows, yoke_rank());
    struct builder builder = {matrix, source, .items = items_for(source->rows),
                              .first = share.first / CG_ROWS, .end = items_for(share.end)};
    *matrix = (struct matrix){.rows = source->rows};
    const yoke_status status = build(&builder, runtime, jacobi);
    pool_free(&builder.pool);
    return status;
}

double *matrix_share_of_ones(int64_t rows)
{
    const struct share share = share_of(rows, yoke_rank());
    double *ones = calloc((size_t)(items_for(share.end - share.first) * CG_ROWS + 1), sizeof *ones);
    for (int64_t row = 0; ones && row < share.end - share.first; row++)
        ones[row] = 1;
    return ones;
}

yoke_status matrix_write(const struct matrix *matrix, yoke_array *vector, const double own[])
{
    const struct share share = share_of(matrix->rows, yoke_rank());
    return yoke_array_write(vector, share.first / CG_ROWS, items_for(share.end - share.first), own);
}
