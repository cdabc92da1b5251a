/* Running build/yoke as a user does, and reading what it leaves. */
#ifndef TESTS_COMMAND_H
#define TESTS_COMMAND_H

#include "tests/support/testing.h"

#include <jansson.h>

/** Run a shell line, in which $YOKE is the command, $MPIRUN the launcher and $TESTS the tests'
 *  folder. Its output goes to the files "out" and "err". Returns its exit status. */
[[gnu::format(printf, 1, 2)]] int shell(const char *format, ...);

/** In a shell line: wait until the file is there, for half a minute at most. */
#define AWAIT(file) "for i in $(seq 600); do test -e " file " && break; sleep 0.05; done; "

/** Run an app, which must succeed in silence. Returns its report, valid until the next run. */
[[gnu::format(printf, 1, 2)]] const json_t *run_app(const char *format, ...);

/** The same under mpirun. */
[[gnu::format(printf, 2, 3)]] const json_t *run_ranks(int ranks, const char *format, ...);

/** Words to put before the command in those two, such as "env NAME=VALUE". */
void command_wrap(const char *words);

/** The last shell line must have printed one line, with `part` in it, and nothing else. */
void assert_one_line(const char *part);

double result_of(const json_t *report, const char *key);
double result_at(const json_t *report, const char *key, int index); /**< NaN for null */
int64_t parameter_of(const json_t *report, const char *key);
double device_value(const json_t *report, int device, const char *key);

/** Options for the ways of running that differ most, on the devices under test; nullptr past them.
 */
const char *main_setup(int index);

/** Options for each scheduler in turn, on the devices under test; nullptr past them. */
const char *every_scheduler(int index);

/** Read a CSV file of numbers, with one header line. Returns the number of rows. */
int read_rows(const char *path, int columns, int most_rows, double *values);

/* A folder of reference data. Skips the test if it is missing. */
const char *reference_folder(const char *name);

#endif
