/* One job, run in several ways. */
#ifndef COMPARE_COMPARISON_H
#define COMPARE_COMPARISON_H

#include "apps/common/pool.h"
#include "apps/common/run.h"

#include <limits.h>

enum { MOST_CONTENDERS = 256, MOST_ROUNDS = 1000 };

/** A command line, or part of one, with a nullptr after it. */
struct words {
    char **at;
    int count;
};

struct contender {
    const char *name;
    struct words options;
    bool optional;   /**< it was not asked for by name, so it is left out if it cannot run */
    double share;    /**< in the sweep; or NAN */
    json_t *reports; /**< of its timed runs; nullptr once it is left out */
};

struct comparison {
    struct run *run;
    struct pool pool;
    struct words launcher;
    const char *program;
    struct words job; /**< the program's arguments */
    bool sampler;
    bool remarked;         /**< a run has succeeded, and what it said was passed on */
    char folder[PATH_MAX]; /**< for what the runs write; empty until it is made */
    double tolerance;      /**< relative, where that is more than the app's own */
    struct contender contenders[MOST_CONTENDERS];
    int count;
    const char *best_policy; /**< of StarPU's, if that was looked for */
    json_t *swept;           /**< the names of the devices whose share the sweep sets; or nullptr */
    json_t *probe;           /**< the report of a first, untimed run; or nullptr */
};

/* words.c */

yoke_status words_add(struct pool *pool, struct words *words, const char *word);

/** Add the words of a line, as a shell would find them. */
yoke_status words_split(struct pool *pool, struct words *words, const char *line);

/** Whether a word is an option, as "--name" or "--name=VALUE". */
bool word_is(const char *word, const char *name);

/** The value of the option at `*index`, which moves on if that is the next word; or nullptr. */
const char *words_value(const struct words *words, int *index);

/** The value of an option's last use; or nullptr. */
const char *words_find(const struct words *words, const char *name);

/* trial.c */

/** Run the job once with more options. YOKE_ERR_INPUT means that it refused them. */
yoke_status trial_run(struct comparison *comparison, const struct words *options, json_t **report);

/** Remove what the runs wrote. */
void trial_clean(const struct comparison *comparison);

/* sweep.c */

/** The part of the work that a run ended with on the swept devices. */
double sweep_share(const struct comparison *comparison, const json_t *report);

/** Add `points` even hand splits, and some near the one that the probe ended at. */
yoke_status sweep_add(struct comparison *comparison, int points);

/* comparison.c */

yoke_status contender_add(struct comparison *comparison, const char *name, const char *options,
                          bool optional);
void comparison_free(struct comparison *comparison);

/* summary.c */

/** All that is printed and written, in the form of the JSON file; nullptr if out of memory. */
json_t *summary_of(const struct comparison *comparison);

/* tables.c */

void tables_print(const json_t *summary);
yoke_status tables_write_csv(const char *path, const json_t *summary);

#endif
