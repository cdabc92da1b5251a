#include "runtime/link.h"

#include "runtime/record.h"
#include "sched/policy.h"

#include <starpu_mpi.h>
#include <stdlib.h>

struct link {
    MPI_Comm comm;
    struct {
        starpu_mpi_tag_t sent, received;
    } peers[];
};

yoke_status link_open(yoke_runtime *runtime)
{
    if (yoke_ranks() == 1)
        return YOKE_OK;
    struct link *link = calloc(1, sizeof *link + (size_t)yoke_ranks() * sizeof *link->peers);
    REQUIRE_MEMORY(link);
    link->comm = world_duplicate();
    /* StarPU's progress thread inherits the core. */
    hwloc_cpuset_t before = machine_visit(&runtime->machine, runtime->idle_core);
    const int result = starpu_mpi_init_comm(nullptr, nullptr, 0, link->comm);
    machine_return(&runtime->machine, before);
    runtime->link = link;
    YOKE_REQUIRE(result == 0, YOKE_ERR_RUN, "StarPU-MPI cannot start");
    return YOKE_OK;
}

void link_close(yoke_runtime *runtime)
{
    if (!runtime->link)
        return;
    starpu_mpi_shutdown_comm(runtime->link->comm);
    MPI_Comm_free(&runtime->link->comm);
    free(runtime->link);
}

static void finish(yoke_runtime *runtime, const char *name)
{
    policy_keep_awake(-1);
    const double now = clock_seconds();
    pthread_mutex_lock(&runtime->lock);
    record_span(runtime, name, -1, now, now);
    runtime_count_down(runtime, &runtime->pending);
    pthread_mutex_unlock(&runtime->lock);
}

static void finish_send(void *runtime)
{
    finish(runtime, "sent");
}

static void finish_receive(void *runtime)
{
    finish(runtime, "received");
}

/* False if the message is to be dropped: after a failure, its buffer may have no contents. */
static bool begin(yoke_runtime *runtime, starpu_data_handle_t buffer, bool sending)
{
    if (runtime->failed)
        return false;
    if (runtime->team_count > 0) { /* A GPU's bytes are counted on its bus. */
        yoke_device_info *info = &runtime->devices[runtime->team_count - 1].info;
        *(sending ? &info->bytes_out : &info->bytes_in) += starpu_data_get_size(buffer);
    }
    /* Workers allocate and copy a message's buffer. */
    policy_keep_awake(1);
    pthread_mutex_lock(&runtime->lock);
    runtime->pending++;
    pthread_mutex_unlock(&runtime->lock);
    return true;
}

static void post(yoke_runtime *runtime, starpu_data_handle_t buffer, int rank,
                 typeof(starpu_mpi_isend_detached) *call)
{
    struct link *link = runtime->link;
    rank += group_first();
    const bool sending = call != starpu_mpi_irecv_detached;
    /* StarPU confuses a send and a receive that have the same tag and peer. */
    const starpu_mpi_tag_t number =
        sending ? ++link->peers[rank].sent : ++link->peers[rank].received;
    const starpu_mpi_tag_t tag = 2 * number + (sending == (rank > yoke_rank()));
    if (begin(runtime, buffer, sending) &&
        call(buffer, rank, tag, link->comm, sending ? finish_send : finish_receive, runtime) != 0)
        runtime_fail(runtime, "cannot reach rank %d", rank);
}

void link_send(yoke_runtime *runtime, starpu_data_handle_t buffer, int rank)
{
    post(runtime, buffer, rank, starpu_mpi_isend_detached);
}

void link_hand_over(yoke_runtime *runtime, starpu_data_handle_t buffer, int rank)
{
    post(runtime, buffer, rank, starpu_mpi_issend_detached);
}

void link_receive(yoke_runtime *runtime, starpu_data_handle_t buffer, int rank)
{
    post(runtime, buffer, rank, starpu_mpi_irecv_detached);
}
