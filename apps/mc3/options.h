/* The NAME=VALUE options of MrBayes's commands, read by table. */
#ifndef MC3_OPTIONS_H
#define MC3_OPTIONS_H

#include "apps/mc3/settings.h"

enum option_kind {
    INTEGER, /**< from `least` to `most` */
    REAL,    /**< likewise */
    CHOICE,  /**< the number of one of `words`; any other is not supported */
    TEXT,
    PRIOR,   /**< of one of the forms in `words`, such as "beta2": a name and a count of numbers */
    IGNORED, /**< it cannot change the analysis */
    SPECIAL  /**< the command reads it itself */
};

enum option_home { NOWHERE, IN_SETTINGS, IN_DIVISION };

/** A table ends with one that has no name. */
struct option {
    const char *name;
    enum option_kind kind;
    enum option_home home;
    size_t offset;
    const char *words; /**< with spaces between */
    double least, most;
};

extern const struct option SET_OPTIONS[], LOG_OPTIONS[], LSET_OPTIONS[], PRSET_OPTIONS[],
    LINK_OPTIONS[], MCMC_OPTIONS[], SUMMARY_OPTIONS[];

/** The number of the name that `word` is, or alone begins, in any case. -1 for none, and -2 for
 *  several. `names` are `stride` bytes apart, and end with nullptr. */
int abbreviation_find(const char *word, const char *const *names, size_t stride);

/** Read an option's name, and its '=' if it has one. */
yoke_status option_read_name(struct scanner *scanner, const char *command,
                             const struct option table[], const struct option **out);

/** Read its value into the settings, or into each division that is `chosen`. */
yoke_status option_read_value(struct scanner *scanner, const struct option *option,
                              struct settings *settings, const bool chosen[]);

/** Read "(all)" or a list such as "(1,3-5)". */
yoke_status option_read_divisions(struct scanner *scanner, int count, bool chosen[]);

#endif
