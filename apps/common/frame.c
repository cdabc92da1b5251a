#include "apps/common/frame.h"

#include "apps/common/guard.h"

#include <stdio.h>

int frame_main(const char *program, yoke_status (*job)(struct run *run, int argc, char **argv),
               int argc, char **argv)
{
    struct run run = run_begin();
    guard_speak_as(program);
    guard_catch_requests();
    /* First, so that MPI's own account of a failed start is not held back. */
    yoke_status status = yoke_join();
    const bool alone = status == YOKE_OK && yoke_ranks() == 1;
    guard_start();
    if (yoke_rank() > 0 && !freopen("/dev/null", "w", stdout))
        status = YOKE_FAIL(YOKE_ERR_RUN, "cannot open /dev/null");
    if (status == YOKE_OK)
        status = job(&run, argc, argv);
    if (status == YOKE_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = YOKE_FAIL(YOKE_ERR_RUN, "cannot write to standard output");

    const int failure = run.signal ? 128 + run.signal : status == YOKE_ERR_RUN ? 1 : 2;
    if (status != YOKE_OK && !alone)
        yoke_abort(failure, guard_say);
    if (status != YOKE_OK)
        guard_say(yoke_error());
    run_end(&run);
    guard_stop(status == YOKE_OK);
    return status == YOKE_OK ? 0 : failure;
}
