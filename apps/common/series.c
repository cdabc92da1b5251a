#include "apps/common/series.h"

#include "apps/common/output.h"

static const double MOST_VALUES = 0x1p27;

yoke_status series_create(struct series *series, struct pool *pool, int64_t rows, int64_t columns)
{
    *series = (struct series){rows, columns, nullptr};
    YOKE_REQUIRE((double)rows * (double)columns <= MOST_VALUES, YOKE_ERR_INPUT,
                 "the run would record %.3g numbers, over the limit of 2^27; raise --sample",
                 (double)rows * (double)columns);
    POOL_NEW(pool, series->values, rows * columns);
    return YOKE_OK;
}

struct field series_field(const struct series *series, const char *name, int64_t every)
{
    return (struct field){name,
                          nullptr,
                          series->columns,
                          1,
                          series->rows,
                          series->columns,
                          sizeof(double),
                          true,
                          .host = series->values,
                          .every = every};
}

yoke_status series_write(const struct series *series, const char *path,
                         const struct heading headings[])
{
    if (!path || yoke_rank() > 0)
        return YOKE_OK;
    struct output output;
    YOKE_TRY(output_open(&output, path));
    int columns = 0;
    for (const struct heading *heading = headings; heading->before; heading++)
        for (int i = 1; i <= heading->count; i++) {
            fprintf(output.file, "%s%s", columns++ ? "," : "", heading->before);
            if (heading->after)
                fprintf(output.file, "%d%s", i, heading->after);
        }
    for (int64_t row = 0; row < series->rows; row++)
        for (int column = 0; column < columns; column++)
            fprintf(output.file, "%c%.12g", column ? ',' : '\n', series_row(series, row)[column]);
    fputc('\n', output.file);
    return output_close(&output, YOKE_OK);
}
