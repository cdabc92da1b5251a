/* Reading a whole analysis, so that anything wrong with it is refused before any of it runs. */
#ifndef MC3_SCRIPT_H
#define MC3_SCRIPT_H

#include "apps/mc3/sets.h"
#include "apps/mc3/settings.h"

enum { MOST_FILES = 64 };

/** Set `pool` and leave the rest zero. Close `alignment` afterwards. */
struct script {
    struct pool *pool;
    struct alignment alignment;
    const char *files[MOST_FILES]; /**< that were read */
    int file_count;
    struct action *actions; /**< at least one */
    int action_count;

    /* While it is read: */
    struct settings settings;
    struct sets sets;
    bool *excluded;
    const char *reading; /**< the innermost file */
    int last_link;
    bool quit;
};

/** A file that asks for no action gets one mcmc. `text`, if not nullptr, stands for the file's. */
yoke_status script_read(struct script *script, const char *path, const char *text);

#endif
