/* What mpirun or srun has told this process, before MPI is started. */
#ifndef YOKE_LAUNCHER_H
#define YOKE_LAUNCHER_H

#include <sys/types.h>

struct launch {
    int rank, ranks;
    bool mpirun;
    bool reachable; /**< the launcher offers an interface through which MPI can find the others */
};

struct launch launcher_read(void);

/** The mpirun or daemon above this process, if it chose the process's cores unasked; or 0. */
pid_t launcher_default_binder(void);

#endif
