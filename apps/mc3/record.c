#include "apps/mc3/record.h"

#include "apps/common/checkpoint.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct header {
    const struct journal *journal;
    const struct model *model;
    int number; /* of the file */
};

static void print_header(FILE *file, const void *context)
{
    const struct header *header = context;
    const struct journal *journal = header->journal;
    const struct model *model = header->model;
    const bool trees = header->number % 2;
    const char *all = model->settings->division_count > 1 ? "{all}" : "";
    fputs(trees ? "#NEXUS\n" : "", file);
    job_print_id(journal->job, file);
    if (trees) {
        fprintf(file, "[Param: tree%s]\n", all);
        job_print_translation(journal->job, file);
    } else if (header->number + 1 < journal->count) {
        fprintf(file, "Gen\tLnL\tLnPr\tTL%s", all);
        model_print_names(file, model);
        fputc('\n', file);
    } else {
        fputs("Gen\tAvgStdDev(s)\n", file);
    }
}

/* The trees of a file, or else of `text`. */
static yoke_status count_trees(struct record *record, int run, const char *text)
{
    struct pool pool = {};
    const char *path = record->journal.files[2 * run + 1].path;
    struct scanner scanner;
    yoke_status status = scanner_open(&scanner, &pool, path, text);
    if (status == YOKE_OK)
        status = splits_read(
            &record->splits, run,
            &(struct tree_reader){&scanner, record->journal.job->alignment, .numbered = true});
    pool_free(&pool);
    return status;
}

yoke_status record_begin(struct record *record, const struct model *model, int64_t generation)
{
    struct journal *journal = &record->journal;
    const struct settings *settings = model->settings;
    YOKE_TRY(journal_rewind(journal));
    YOKE_TRY(
        splits_create(&record->splits, journal->job->pool, model->taxa, 0, (int)settings->runs));
    record->diagnosed = generation - generation % settings->diagnose_every;
    for (int f = 0; generation == 0 && f < journal->count; f++)
        YOKE_TRY(
            ledger_print(&journal->files[f], print_header, &(struct header){journal, model, f}));
    for (int run = 0; generation > 0 && settings->runs > 1 && run < settings->runs; run++) {
        YOKE_TRY(count_trees(record, run, nullptr));
        REQUIRE_SOUND(journal->job->run->restart.path,
                      record->splits.runs[run].trees == generation / settings->sample_every + 1,
                      "step");
    }
    return YOKE_OK;
}

struct sample {
    long long run, generation;
    const char *lines[3]; /* of the .p and .t files, and their end */
};

static int compare_samples(const void *first, const void *second)
{
    const struct sample *a = first;
    const struct sample *b = second;
    return a->run != b->run ? (a->run > b->run) - (a->run < b->run)
                            : (a->generation > b->generation) - (a->generation < b->generation);
}

static yoke_status add_samples(struct record *record, struct pool *pool, const char *text)
{
    char *joined = nullptr;
    struct sample *samples = nullptr;
    POOL_NEW(pool, joined, strlen(text) + 1);
    size_t count = 0;
    for (; *text; text = samples[count++].lines[2]) {
        POOL_GROW(pool, samples, count + 1);
        struct sample *sample = &samples[count];
        *sample = (struct sample){strtoll(text, nullptr, 10), .lines = {strchr(text, '\t') + 1}};
        sample->generation = strtoll(sample->lines[0], nullptr, 10);
        for (int line = 1; line < 3; line++)
            sample->lines[line] = strchr(sample->lines[line - 1], '\n') + 1;
    }
    if (count > 0)
        qsort(samples, count, sizeof *samples, compare_samples);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const int run = (int)samples[first].run;
        for (int f = 0; f < 2; f++) {
            char *next = joined;
            for (end = first; end < count && samples[end].run == run; end++)
                next = mempcpy(next, samples[end].lines[f],
                               (size_t)(samples[end].lines[f + 1] - samples[end].lines[f]));
            *next = '\0';
            YOKE_TRY(ledger_append(&record->journal.files[2 * run + f], joined,
                                   (size_t)(next - joined)));
        }
        if (record->splits.run_count > 1)
            YOKE_TRY(count_trees(record, run, joined));
    }
    return YOKE_OK;
}

yoke_status record_add(struct record *record, const char *text)
{
    struct pool pool = {};
    const yoke_status status = add_samples(record, &pool, text);
    pool_free(&pool);
    return status;
}

yoke_status record_diagnose(struct record *record, int64_t generation)
{
    const struct job *job = record->journal.job;
    const struct settings *settings = job->settings;
    while (settings->runs > 1 && record->diagnosed + settings->diagnose_every <= generation) {
        record->diagnosed += settings->diagnose_every;
        const int64_t trees = record->diagnosed / settings->sample_every + 1;
        const int64_t dropped = settings_burnin(settings, trees);
        splits_count(&record->splits, dropped, trees);
        const double asdsf = splits_asdsf(&record->splits, settings->least_frequency);

        record->converged =
            settings->stop_rule && trees - dropped > 1 && asdsf <= settings->stop_value;
        char line[64];
        snprintf(line, sizeof line, "%" PRId64 "\t%.6e\n", record->diagnosed, asdsf);
        YOKE_TRY(
            ledger_append(&record->journal.files[record->journal.count - 1], line, strlen(line)));
    }
    return YOKE_OK;
}

yoke_status record_end(struct record *record)
{
    for (int f = 1; f < record->journal.count; f += 2)
        YOKE_TRY(ledger_append(&record->journal.files[f], "end;\n", 5));
    return journal_flush(&record->journal);
}
