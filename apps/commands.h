/* The apps and tools of the command. `argv[0]` is the name after "yoke". */
#ifndef APPS_COMMANDS_H
#define APPS_COMMANDS_H

#include "apps/common/run.h"

struct command {
    const char *name;
    const char *summary;
    yoke_status (*main)(struct run *run, int argc, char **argv);
    /** A sampler is an app that always writes files, and draws a new seed unless it is given one.
     */
    enum { TOOL, APP, SAMPLER } kind;
};

/** Up to an entry with no name. */
extern const struct command COMMANDS[];

/** Or nullptr. */
const struct command *command_named(const char *name);

yoke_status stencil_main(struct run *run, int argc, char **argv);
yoke_status nbody_main(struct run *run, int argc, char **argv);
yoke_status lj_main(struct run *run, int argc, char **argv);
yoke_status cg_main(struct run *run, int argc, char **argv);
yoke_status vorticity_main(struct run *run, int argc, char **argv);
yoke_status cardiac_main(struct run *run, int argc, char **argv);
yoke_status calcium_main(struct run *run, int argc, char **argv);
yoke_status mc3_main(struct run *run, int argc, char **argv);
yoke_status lnl_main(struct run *run, int argc, char **argv);
yoke_status compare_main(struct run *run, int argc, char **argv);
yoke_status page_main(struct run *run, int argc, char **argv);
yoke_status new_main(struct run *run, int argc, char **argv);
yoke_status devices_main(struct run *run, int argc, char **argv);
yoke_status schedulers_main(struct run *run, int argc, char **argv);

#endif
