/* What stands round every program's job: MPI, standard error and the exit status. */
#ifndef APPS_FRAME_H
#define APPS_FRAME_H

#include "apps/common/run.h"

/** `program` begins each message. Returns the exit status. */
int frame_main(const char *program, yoke_status (*job)(struct run *run, int argc, char **argv),
               int argc, char **argv);

#endif
