/* Running Yoke inside a program that has its own MPI. */
#ifndef YOKE_MPI_H
#define YOKE_MPI_H

#include "yoke.h"

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/** Make Yoke's ranks those of `communicator`, all of which call this, before yoke_start. MPI must
 *  have been started with MPI_THREAD_MULTIPLE, unless there is one rank. Yoke's messages cannot
 *  meet the program's, and the program finishes MPI itself, after yoke_stop. */
yoke_status yoke_join_communicator(MPI_Comm communicator);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
