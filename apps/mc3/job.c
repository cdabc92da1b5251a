#include "apps/mc3/job.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <zlib.h>

void job_say(const struct job *job, const char *format, ...)
{
    FILE *files[] = {job->run->quiet ? nullptr : stdout, job->log};
    for (int i = 0; i < 2; i++) {
        if (!files[i])
            continue;
        va_list args;
        va_start(args, format);
        vfprintf(files[i], format, args);
        va_end(args);
        fflush(files[i]);
    }
}

yoke_status job_path(const struct job *job, int run, const char *ending, const char **out)
{
    const struct settings *settings = job->settings;
    *out = run < 0 || settings->runs == 1
               ? pool_format(job->pool, "%s.%s", settings->prefix, ending)
               : pool_format(job->pool, "%s.run%d.%s", settings->prefix, run + 1, ending);
    REQUIRE_ROOM(*out);
    return YOKE_OK;
}

uint32_t job_data_checksum(const struct job *job)
{
    const struct alignment *alignment = job->alignment;
    uLong crc = 0;
    for (const struct taxon *taxon = alignment->taxa; taxon < alignment->taxa + alignment->count;
         taxon++) {
        crc = crc32_z(crc, (const Bytef *)taxon->name, strlen(taxon->name) + 1);
        crc = crc32_z(crc, taxon->states, (size_t)taxon->sites);
    }
    return (uint32_t)crc;
}

void job_print_id(const struct job *job, FILE *file)
{
    fprintf(file, "[ID: %010" PRIu32 "]\n", job_data_checksum(job));
}

void job_print_translation(const struct job *job, FILE *file)
{
    fputs("begin trees;\n   translate\n", file);
    for (int t = 0; t < job->alignment->count; t++) {
        fprintf(file, "%8d ", t + 1);
        alignment_print_name(file, job->alignment->taxa[t].name);
        fputs(t + 1 < job->alignment->count ? ",\n" : ";\n", file);
    }
}

void print_cell(FILE *file, double value)
{
    if (isnan(value))
        fputs("\tNA", file);
    else
        fprintf(file, "\t%.6e", value);
}

yoke_status job_check_burnin(const struct job *job, int64_t samples)
{
    const struct settings *settings = job->settings;
    YOKE_REQUIRE(settings->relative_burnin || settings->burnin < samples, YOKE_ERR_INPUT,
                 "burnin=%" PRId64 " leaves none of the %" PRId64
                 " samples of %s; it counts samples, not generations",
                 settings->burnin, samples, settings->prefix);
    return YOKE_OK;
}
