/* Ending all ranks after a failure, with one message. */
#include "runtime/runtime.h"

#include <unistd.h>

/* Seconds that a failed rank leaves rank 0 to speak first, allows a notice to arrive, and waits to
 * be ended by the rank that speaks. */
static const double DEFER_SECONDS = 1, NOTICE_SECONDS = 0.3;
enum { SILENT_SECONDS = 30 };

/* Whether a rank under `bound` says, within `seconds`, that it has failed. */
static bool hears_failure(int bound, double seconds)
{
    const double until = clock_seconds() + seconds;
    do {
        int heard = 0;
        MPI_Message message = MPI_MESSAGE_NULL;
        MPI_Status status;
        MPI_Improbe(MPI_ANY_SOURCE, 0, world_alarms(), &heard, &message, &status);
        if (heard && status.MPI_SOURCE < bound)
            return true;
        usleep(heard ? 0 : 1000);
    } while (clock_seconds() < until);
    return false;
}

/* The others may be waiting for this rank's data, so there is no asking them. Of those that fail,
 * the first to give notice speaks, or the lowest if notices cross. */
static bool is_speaker(void)
{
    const int rank = yoke_rank();
    if (hears_failure(yoke_ranks(), rank ? DEFER_SECONDS : 0.01))
        return false;
    for (int other = 0; other < yoke_ranks(); other++)
        if (other != rank)
            MPI_Send(nullptr, 0, MPI_BYTE, other, 0, world_alarms());
    return !hears_failure(rank, rank ? NOTICE_SECONDS : 0);
}

void yoke_abort(int exit_status, void (*say)(const char *message))
{
    const bool joined = world_alarms() != MPI_COMM_NULL;
    if (joined && !is_speaker())
        sleep(SILENT_SECONDS);
    if (joined && yoke_rank() > 0)
        yoke_set_error("rank %d: %s", yoke_rank(), yoke_error());
    if (joined || yoke_rank() == 0)
        say(yoke_error());
    else /* A launcher that ends all copies at the first exit must not cut rank 0 short. */
        usleep((useconds_t)(DEFER_SECONDS * 1e6));
    if (joined)
        MPI_Abort(MPI_COMM_WORLD, exit_status);
    _exit(exit_status);
}
