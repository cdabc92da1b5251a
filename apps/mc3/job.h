/* One action of a script, as it runs. */
#ifndef MC3_JOB_H
#define MC3_JOB_H

#include "apps/common/run.h"
#include "apps/mc3/settings.h"

struct job {
    struct run *run;
    struct pool *pool; /**< freed when the action ends */
    const struct alignment *alignment;
    const struct settings *settings;
    FILE *log; /**< or nullptr */
};

#define EXISTS_ALREADY                                                                             \
    "%s exists; add --resume to go on, or --overwrite to replace it, or choose another --output"

/** All ranks call the first, and only rank 0 the others. */
yoke_status job_mcmc(const struct job *job);
yoke_status job_sump(const struct job *job);
yoke_status job_sumt(const struct job *job);

/** Print to the screen, unless the run is quiet, and to the log. */
[[gnu::format(printf, 2, 3)]] void job_say(const struct job *job, const char *format, ...);

/** The name of an output, such as PREFIX.con.tre; or for `run` from 0 up, such as PREFIX.run1.p. */
yoke_status job_path(const struct job *job, int run, const char *ending, const char **out);

/** The first line of every output. The same data gives the same one. */
void job_print_id(const struct job *job, FILE *file);

/** A NEXUS trees block, up to its first tree. */
void job_print_translation(const struct job *job, FILE *file);

/** A number as MrBayes's tables have it, after a tab. */
void print_cell(FILE *file, double value);

yoke_status job_check_burnin(const struct job *job, int64_t samples);

/** The CRC-32 of the names and states. */
uint32_t job_data_checksum(const struct job *job);

#endif
