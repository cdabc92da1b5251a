/* The sump command: a summary of each column of the .p files. */
#include "apps/common/output.h"
#include "apps/mc3/job.h"
#include "apps/mc3/statistics.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LNL = 1, TREE_LENGTH = 3 }; /* columns */

struct table {
    const char **names;
    int columns;
    double **rows; /* of each run */
    int64_t count; /* that every run has */
};

static yoke_status read_names(const struct job *job, struct table *table, struct scanner *scanner,
                              bool first)
{
    int column = 0;
    for (scan_peek(scanner, false); !strchr("\n", scan_peek(scanner, true)); column++) {
        YOKE_TRY(scan_word(scanner, ""));
        if (first) {
            POOL_GROW(job->pool, table->names, ++table->columns);
            REQUIRE_ROOM(table->names[column] = pool_format(job->pool, "%s", scanner->word));
        }
        SCAN_REQUIRE(scanner, column < table->columns && scan_is(scanner, table->names[column]),
                     "the columns differ from those of the first run");
    }
    SCAN_REQUIRE(scanner,
                 column == table->columns && column > TREE_LENGTH &&
                     strcasecmp(table->names[LNL], "LnL") == 0,
                 "the columns should begin with Gen, LnL, LnPr and TL");
    return YOKE_OK;
}

static yoke_status read_run(const struct job *job, struct table *table, int run,
                            struct pool *scratch)
{
    const char *path = nullptr;
    struct scanner scanner;
    YOKE_TRY(job_path(job, run, "p", &path));
    YOKE_TRY(scanner_open(&scanner, scratch, path, nullptr));
    YOKE_TRY(read_names(job, table, &scanner, run == 0));
    int64_t count = 0;
    for (; scan_peek(&scanner, false); count++) {
        POOL_GROW(job->pool, table->rows[run], (count + 1) * table->columns);
        for (int column = 0; column < table->columns; column++) {
            SCAN_REQUIRE(&scanner, !strchr("\n", scan_peek(&scanner, true)), "the line has no %s",
                         table->names[column]);
            YOKE_TRY(scan_word(&scanner, ""));
            YOKE_TRY(scan_as_number(&scanner, table->names[column],
                                    &table->rows[run][count * table->columns + column]));
        }
    }
    SCAN_REQUIRE(&scanner, count > 0, "there are no samples");
    table->count = run == 0 || count < table->count ? count : table->count;
    return YOKE_OK;
}

struct column {
    struct statistics statistics;
    double least_size, mean_size;
};

static struct column summarize(const struct table *table, int column, int runs, int64_t first,
                               double values[])
{
    int64_t counts[MOST_RUNS];
    struct column out = {.least_size = NAN};
    for (int r = 0; r < runs; r++) {
        counts[r] = table->count - first;
        for (int64_t i = 0; i < counts[r]; i++)
            values[r * counts[r] + i] = table->rows[r][(first + i) * table->columns + column];
        const double size = effective_size(values + r * counts[r], counts[r]);
        out.least_size = fmin(out.least_size, size);
        out.mean_size += size / runs;
    }
    out.statistics = statistics_of(values, counts, runs);
    return out;
}

static void print_row(const struct job *job, FILE *file, const char *name,
                      const struct column *column)
{
    const struct statistics *s = &column->statistics;
    const double cells[] = {s->mean,   s->variance,        s->lower,          s->upper,
                            s->median, column->least_size, column->mean_size, s->psrf};
    fputs(name, file);
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++)
        print_cell(file, cells[i]);
    fputc('\n', file);
    job_say(job, "%-20s%13.6g%13.6g%13.6g%10.0f%8.3f%s\n", name, s->mean, s->lower, s->upper,
            column->least_size, s->psrf, column->mean_size < 100 ? "  run longer" : "");
}

enum { LEAST_TO_COMPARE = 20 }; /* effective samples */

static yoke_status write_summary(const struct job *job, const struct table *table)
{
    const int runs = (int)job->settings->runs;
    const int64_t first = settings_burnin(job->settings, table->count);
    const char *path = nullptr;
    double *values = nullptr;
    struct output output;
    POOL_NEW(job->pool, values, runs * table->count);
    YOKE_TRY(job_path(job, -1, "pstat", &path));
    YOKE_TRY(output_open(&output, path));
    job_print_id(job, output.file);
    fputs("Parameter\tMean\tVariance\tLower\tUpper\tMedian\tminESS\tavgESS\tPSRF\n", output.file);
    job_say(job,
            "\n%" PRId64 " samples of each run, after %" PRId64
            " of burn-in, are summarized in %s\n\n"
            "%-20s%13s%26s%10s%8s\n",
            table->count - first, first, path, "parameter", "mean", "95% HPD", "least ESS", "PSRF");
    yoke_status status = YOKE_OK;
    for (int c = LNL; status == YOKE_OK && c < table->columns; c++) {
        const struct column column = summarize(table, c, runs, first, values);
        if (strncmp(table->names[c], "gtrsubmodel", 11) != 0)
            print_row(job, output.file, table->names[c], &column);
        /* Five standard errors of the difference between two such analyses, if that can be told. */
        const double tolerance =
            column.least_size < LEAST_TO_COMPARE
                ? NAN
                : 5 * sqrt(2 * column.statistics.variance / (runs * column.least_size));
        if (c == LNL || c == TREE_LENGTH)
            status = run_result(job->run, c == LNL ? "mean_lnl" : "mean_tree_length",
                                column.statistics.mean, tolerance);
    }
    job_say(job, "\n");
    return output_close(&output, status);
}

yoke_status job_sump(const struct job *job)
{
    struct table table = {};
    POOL_NEW(job->pool, table.rows, job->settings->runs);
    for (int run = 0; run < job->settings->runs; run++) {
        struct pool scratch = {};
        const yoke_status status = read_run(job, &table, run, &scratch);
        pool_free(&scratch);
        YOKE_TRY(status);
    }
    YOKE_TRY(job_check_burnin(job, table.count));
    return write_summary(job, &table);
}
