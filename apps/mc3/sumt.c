/* The sumt command: the splits of the .t files, their branch lengths, and a consensus. */
#include "apps/common/output.h"
#include "apps/mc3/consensus.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

struct summary {
    const struct job *job;
    struct splits splits;
    struct clade *clades;
    int count;
};

static yoke_status read_run(struct summary *summary, int run, struct pool *scratch)
{
    const char *path = nullptr;
    struct scanner scanner;
    YOKE_TRY(job_path(summary->job, run, "t", &path));
    YOKE_TRY(scanner_open(&scanner, scratch, path, nullptr));
    YOKE_TRY(
        splits_read(&summary->splits, run,
                    &(struct tree_reader){&scanner, summary->job->alignment, .numbered = false}));
    SCAN_REQUIRE(&scanner, summary->splits.runs[run].trees > 0, "there are no trees");
    return YOKE_OK;
}

static int more_frequent_first(const void *left, const void *right)
{
    const struct clade *a = left;
    const struct clade *b = right;
    if (a->support.count != b->support.count)
        return a->support.count > b->support.count ? -1 : 1;
    return a->split - b->split;
}

static yoke_status find_clades(struct summary *summary)
{
    const struct splits *splits = &summary->splits;
    struct pool *pool = summary->job->pool;
    for (int split = 0; split < splits->count; split++) {
        const struct support support = splits_support(splits, split);
        if (support.count == 0 || support.most < fmin(summary->job->settings->least_frequency, 0.5))
            continue;
        POOL_GROW(pool, summary->clades, summary->count + 1);
        struct clade *clade = &summary->clades[summary->count++];
        *clade = (struct clade){split, splits->at[split].tips, .support = support};
        POOL_NEW(pool, clade->members, (splits->taxa + 63) / 64);
        splits_members(splits, split, clade->members);
    }
    YOKE_REQUIRE(summary->clades, YOKE_ERR_RUN, "there are no trees");
    qsort(summary->clades, (size_t)summary->count, sizeof *summary->clades, more_frequent_first);
    return YOKE_OK;
}

/* Each clade's lengths are gathered end to end, run by run. */
static yoke_status measure_branches(struct summary *summary)
{
    const struct splits *splits = &summary->splits;
    struct pool *pool = summary->job->pool;
    const int branches = tree_branches(splits->taxa);
    double *lengths = nullptr;
    double **next = nullptr; /* for each split */
    POOL_NEW(pool, lengths,
             splits->run_count * (splits->runs->end - splits->runs->first) * branches);
    POOL_NEW(pool, next, splits->count);
    for (int c = 0; c < summary->count; lengths += summary->clades[c++].support.count)
        next[summary->clades[c].split] = lengths;
    for (const struct split_run *run = splits->runs; run < splits->runs + splits->run_count; run++)
        for (int64_t i = run->first * branches; i < run->end * branches; i++)
            if (next[run->sightings[i].split])
                *next[run->sightings[i].split]++ = run->sightings[i].length;

    for (struct clade *clade = summary->clades; clade < summary->clades + summary->count; clade++) {
        int64_t counts[MOST_RUNS];
        for (int r = 0; r < splits->run_count; r++)
            counts[r] = splits->runs[r].counts[clade->split];
        clade->length =
            statistics_of(next[clade->split] - clade->support.count, counts, splits->run_count);
    }
    return YOKE_OK;
}

/* A clade's line in a table. Its ID counts from 1. */

static void print_members(const struct summary *summary, int id, FILE *file)
{
    const struct clade *clade = &summary->clades[id - 1];
    fprintf(file, "%d\t", id);
    for (int taxon = 0; taxon < summary->splits.taxa; taxon++)
        fputc(clade_has(clade, taxon) != (clade->split == summary->splits.root) ? '*' : '.', file);
    fputc('\n', file);
}

static void print_support(const struct summary *summary, int id, FILE *file)
{
    const struct support *support = &summary->clades[id - 1].support;
    if (id > summary->splits.taxa)
        fprintf(file, "%d\t%" PRId64 "\t%.6e\t%.6e\t%.6e\t%.6e\t%d\n", id, support->count,
                support->mean, support->deviation, support->least, support->most, support->runs);
}

static void print_length(const struct summary *summary, int id, FILE *file)
{
    const struct statistics *length = &summary->clades[id - 1].length;
    fprintf(file, "length[%d]\t%.6e\t%.6e\t%.6e\t%.6e\t%.6e", id, length->mean, length->variance,
            length->lower, length->upper, length->median);
    print_cell(file, length->psrf);
    fprintf(file, "\t%d\n", length->runs);
}

static yoke_status write_files(const struct summary *summary)
{
    static const struct {
        const char *ending, *header;
        void (*print)(const struct summary *summary, int id, FILE *file);
    } TABLES[] = {
        {"parts", "ID\tPartition", print_members},
        {"tstat", "ID\t#obs\tProbability(=s)\tStddev(s)\tMin(s)\tMax(s)\tNruns", print_support},
        {"vstat", "Parameter\tMean\tVariance\tCredInt_Lower\tCredInt_Upper\tMedian\tPSRF\tNruns",
         print_length}};
    const struct job *job = summary->job;
    const char *path = nullptr;
    struct output output;
    for (size_t t = 0; t < sizeof TABLES / sizeof *TABLES; t++) {
        YOKE_TRY(job_path(job, -1, TABLES[t].ending, &path));
        YOKE_TRY(output_open(&output, path));
        job_print_id(job, output.file);
        fprintf(output.file, "%s\n", TABLES[t].header);
        for (int id = 1; id <= summary->count; id++)
            TABLES[t].print(summary, id, output.file);
        YOKE_TRY(output_close(&output, YOKE_OK));
    }
    YOKE_TRY(job_path(job, -1, "con.tre", &path));
    YOKE_TRY(output_open(&output, path));
    YOKE_TRY(
        output_close(&output, consensus_print(job, summary->clades, summary->count, output.file)));
    job_say(
        job,
        "The consensus tree is in %s, and the splits are in .parts, .tstat and .vstat beside it.\n",
        path);
    return YOKE_OK;
}

yoke_status job_sumt(const struct job *job)
{
    const struct settings *settings = job->settings;
    struct summary summary = {.job = job};
    YOKE_TRY(splits_create(&summary.splits, job->pool, job->alignment->count, settings->outgroup,
                           (int)settings->runs));
    int64_t trees = INT64_MAX;
    for (int run = 0; run < settings->runs; run++) {
        struct pool scratch = {};
        const yoke_status status = read_run(&summary, run, &scratch);
        pool_free(&scratch);
        YOKE_TRY(status);
        trees = summary.splits.runs[run].trees < trees ? summary.splits.runs[run].trees : trees;
    }
    YOKE_TRY(job_check_burnin(job, trees));
    splits_count(&summary.splits, settings_burnin(settings, trees), trees);
    YOKE_TRY(find_clades(&summary));
    YOKE_TRY(measure_branches(&summary));
    YOKE_TRY(write_files(&summary));

    const double asdsf = splits_asdsf(&summary.splits, settings->least_frequency);
    if (settings->runs == 1 || isnan(asdsf))
        return YOKE_OK;
    job_say(job, "The average standard deviation of split frequencies is %.6f.\n\n", asdsf);
    return run_result(job->run, "asdsf", asdsf, NAN);
}
