/* The command line: the options of every app, and the kinds of value that apps' own take.
 *
 * A parser returns 0, or sets yoke_error() and returns EINVAL. */
#ifndef APPS_OPTIONS_H
#define APPS_OPTIONS_H

#include "apps/common/run.h"

#include <argp.h>

/** Parse the shared options into `run`, and an app's own with `argp`, whose input is `input`.
 *  The shared outputs are claimed. `restarts` is RESTART_ARGP for an app with checkpoints, or
 * nullptr.
 */
yoke_status options_parse(struct run *run, const struct argp *argp, void *input,
                          const struct argp *restarts, int argc, char **argv);

/** Likewise for a command that starts no devices, and shares only --quiet and --help. */
yoke_status options_parse_tool(struct run *run, const struct argp *argp, void *input, int argc,
                               char **argv);

/** Whether every app has an option of this name, given without its dashes. */
bool option_is_shared(const char *name);

#define OPTION_ERROR(...) (yoke_set_error(__VA_ARGS__), EINVAL)

/** A whole number from `least` to `most`, which may be written like 1e6. */
error_t option_integer(const char *name, const char *text, int64_t least, int64_t most,
                       int64_t *out);

/** A finite number, no less than `least`. */
error_t option_number(const char *name, const char *text, double least, double *out);

/** And no more than `most`. */
error_t option_range(const char *name, const char *text, double least, double most, double *out);

/** The number of one of `words`, which end with nullptr. */
error_t option_choice(const char *name, const char *text, const char *const words[], int *out);

/** A command's one argument that is no option. A second is left to be refused as unexpected. */
error_t option_file(const char *text, const char **out);

/** A kind of file that --output writes. An empty ending takes any name, and so comes last. */
struct output_kind {
    const char *ending;
    const char **path; /**< nullptr if the app does not write it after all */
};

/** Give a path to the first of `kinds` whose ending it has. They end with a nullptr ending. */
error_t option_output(const char *text, const struct output_kind kinds[]);

error_t option_precision(const char *text, enum precision *out);
const char *precision_name(enum precision precision);

/** The limit of --steps. */
#define MOST_STEPS INT64_C(1000000000000)

#endif
