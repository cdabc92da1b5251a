/* Each of Yoke's parsers. The command's are reached as a user reaches them. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include "yoke.h"

/** How far a command gets. */
enum reach { TO_THE_START, TO_THE_FIRST_DOMAIN, TO_THE_END };

/** Returns YOKE_OK if the input was accepted. */
typedef yoke_status parser(const void *input, size_t size);

struct target {
    const char *name;
    const char *file;    /**< that gets the input; if nullptr, its words are more arguments */
    const char *command; /**< its words have single spaces between */
    enum reach reach;
    bool names_files; /**< so an input with a slash is passed over */
    parser *parse;    /**< in place of a command */
};

/** Up to an entry with no name. */
extern const struct target TARGETS[];

/** Write the files that the commands need besides their input, in the working folder. */
void targets_prepare(void);

/** YOKE_OK if the input was accepted. */
yoke_status target_try(const struct target *target, const void *input, size_t size);

/* For the parsers below. */

void put_file(const char *path, const void *bytes, size_t size);
yoke_status try_command(const char *command, enum reach reach);

/** library.c: --split, and --slow on a second line; a file of the cache, or its numbers; and the
 *  files of a control group, with a form feed after each. */
parser try_devices, try_cache, try_limits;

/** checkpoints.c */
parser try_checkpoint;

#endif
