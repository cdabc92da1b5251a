/* Each of the command's parsers, reached as a user reaches it, with the runtime cut off. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include "yoke.h"

struct target {
    const char *name;
    const char *file;    /**< that gets the input; if nullptr, its lines are more arguments */
    const char *command; /**< its words have single spaces between */
    bool starts;         /**< the file is read after the runtime has started */
    bool names_files;    /**< so an input with a slash is passed over */
};

/** Up to an entry with no name. */
extern const struct target TARGETS[];

/** Write the files that the commands need besides their input, in the working folder. */
void targets_prepare(void);

/** YOKE_OK if the input was accepted. */
yoke_status target_try(const struct target *target, const void *input, size_t size);

#endif
