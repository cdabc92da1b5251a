/* A program's command line and report, as the yoke command has them: the shared options, the split
 * table, --report, --trace, MPI and the exit statuses. Link libyoke_app. */
#ifndef YOKE_APP_H
#define YOKE_APP_H

#include "yoke.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum { YOKE_MAX_PARAMETERS = 32 };

/** An option of the program's own. Set one of the three pointers; it holds the default. */
typedef struct {
    const char *name; /**< "size", for --size */
    const char *help;
    int64_t *integer;
    double *number;
    const char **text;
    double least, most; /**< of an integer or number; `most` is no limit if it is 0 */
} yoke_parameter;

typedef struct {
    const char *name;
    const char *summary; /**< for --help */
    /** The job. It is called on every rank, with the options read and the devices started. */
    yoke_status (*run)(yoke_runtime *runtime);
    yoke_parameter parameters[YOKE_MAX_PARAMETERS];
    yoke_options options; /**< defaults, which the command line overrides */
} yoke_app;

/** Be the program's main function, and return its exit status. It takes over SIGINT and SIGTERM,
 *  and holds standard error back until the end. After a failure on several ranks it ends them all,
 *  and does not return. */
int yoke_main(const yoke_app *app, int argc, char **argv);

/* From `run`: */

/** Print and report an answer; the run fails if it is not finite. `yoke compare` requires its
 *  values under two schedulers to lie within `tolerance` of each other, unless that is NAN. */
yoke_status yoke_result(const char *key, double value, double tolerance);

/** What the rate counts, such as "flop/s". By default it is the items that codelets computed. */
void yoke_rate(double work, const char *unit);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
