/* The apps and tools of the command. `argv[0]` is the name after "yoke". */
#ifndef APPS_COMMANDS_H
#define APPS_COMMANDS_H

#include "apps/common/run.h"

yoke_status stencil_main(struct run *run, int argc, char **argv);
yoke_status nbody_main(struct run *run, int argc, char **argv);
yoke_status mc3_main(struct run *run, int argc, char **argv);
yoke_status lnl_main(struct run *run, int argc, char **argv);
yoke_status devices_main(struct run *run, int argc, char **argv);
yoke_status schedulers_main(struct run *run, int argc, char **argv);

#endif
