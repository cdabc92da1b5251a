#include "runtime/world.h"

#include "runtime/launcher.h"
#include "runtime/op.h"
#include "runtime/runtime.h"

#include <stdlib.h>
#include <string.h>

static struct {
    bool joined, occupied;
    bool partial; /* some of the ranks that were launched are not among them */
    int rank[CIRCLES], size[CIRCLES];
    MPI_Comm circles[CIRCLES];
    MPI_Comm alarms;
} world = {.size = {1, 1, 1}};

/* ---- Joining and leaving ---- */

/* A rank that leaves in mid-run must take the others with it, and srun would let them wait. */
static void leave(int status, void *unused)
{
    (void)unused;
    fflush(nullptr);
    if (status == 0 && !world.occupied)
        MPI_Finalize();
    else
        MPI_Abort(MPI_COMM_WORLD, status ?: 1);
}

static void start_mpi(const struct launch *launch)
{
    /* Threads that wait in MPI share their cores. */
    setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0);
    /* Open MPI would add a page of its own to a failure's one line. */
    if (launch->mpirun && !getenv("YOKE_DEBUG"))
        setenv("OMPI_MCA_orte_execute_quiet", "1", 0);
    int threading = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &threading);
    on_exit(leave, nullptr);
}

static void count_circles(void)
{
    for (enum circle circle = ALL_RANKS; circle < CIRCLES; circle++) {
        MPI_Comm_rank(world.circles[circle], &world.rank[circle]);
        MPI_Comm_size(world.circles[circle], &world.size[circle]);
    }
}

yoke_status yoke_join_communicator(MPI_Comm communicator)
{
    int started = 0;
    int size = 0;
    int launched = 0;
    int threading = 0;
    MPI_Initialized(&started);
    YOKE_REQUIRE(started && communicator != MPI_COMM_NULL, YOKE_ERR_INPUT,
                 "start MPI first, and give a communicator that this rank is in");
    YOKE_REQUIRE(!world.occupied, YOKE_ERR_INPUT, "the ranks cannot change while a runtime runs");
    MPI_Comm_size(communicator, &size);
    MPI_Comm_size(MPI_COMM_WORLD, &launched);
    MPI_Query_thread(&threading);
    YOKE_REQUIRE(threading == MPI_THREAD_MULTIPLE || size == 1, YOKE_ERR_INPUT,
                 "Yoke needs MPI to be started with MPI_THREAD_MULTIPLE");

    for (enum circle circle = ALL_RANKS; world.joined && circle < CIRCLES; circle++)
        MPI_Comm_free(&world.circles[circle]);
    if (world.joined)
        MPI_Comm_free(&world.alarms);
    MPI_Comm_dup(communicator, &world.circles[ALL_RANKS]);
    MPI_Comm_dup(communicator, &world.alarms);
    MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
                        &world.circles[HOST_RANKS]);
    MPI_Comm_dup(communicator, &world.circles[GROUP_RANKS]);
    count_circles();
    world.joined = true;
    world.partial = size < launched;
    return YOKE_OK;
}

yoke_status yoke_join(void)
{
    const struct launch launch = launcher_read();
    if (world.joined || launch.ranks <= 1)
        return YOKE_OK;
    world.rank[ALL_RANKS] = launch.rank;
    int started = 0;
    MPI_Initialized(&started);
    if (!started && launch.reachable)
        start_mpi(&launch);
    int size = 1;
    if (started || launch.reachable)
        MPI_Comm_size(MPI_COMM_WORLD, &size);
    YOKE_REQUIRE(size == launch.ranks, YOKE_ERR_INPUT,
                 "%d copies were started, but MPI cannot connect them; use srun --mpi=pmix, or the "
                 "mpirun of the Open MPI that Yoke was built with",
                 launch.ranks);
    return yoke_join_communicator(MPI_COMM_WORLD);
}

bool world_is_partial(void)
{
    return world.partial;
}

MPI_Comm world_duplicate(void)
{
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(world.circles[ALL_RANKS], &copy);
    return copy;
}

int world_divide(int groups)
{
    const int group = (int)((int64_t)yoke_rank() * groups / yoke_ranks());
    if (world.joined) {
        MPI_Comm_free(&world.circles[GROUP_RANKS]);
        MPI_Comm_split(world.circles[ALL_RANKS], group, 0, &world.circles[GROUP_RANKS]);
        count_circles();
    }
    return group;
}

void world_occupy(bool occupied)
{
    world.occupied = occupied;
}

MPI_Comm world_alarms(void)
{
    return world.joined ? world.alarms : MPI_COMM_NULL;
}

/* ---- Exchanges ---- */

int world_rank(enum circle circle)
{
    return world.rank[circle];
}

int world_size(enum circle circle)
{
    return world.size[circle];
}

int yoke_rank(void)
{
    return world.rank[ALL_RANKS];
}

int yoke_ranks(void)
{
    return world.size[ALL_RANKS];
}

/* MPI's own maximum and minimum may drop a NaN. */
#define COMBINER(name, reduction)                                                                  \
    static void name(void *from, void *into, int *count, MPI_Datatype *)                           \
    {                                                                                              \
        for (double *a = from, *b = into; a < (double *)from + *count; a++, b++)                   \
            *b = reduction_combine(reduction, *a, *b);                                             \
    }
/* NOLINTBEGIN(readability-non-const-parameter): MPI gives the type */
COMBINER(raise_to, YOKE_MAX)
COMBINER(lower_to, YOKE_MIN)
/* NOLINTEND(readability-non-const-parameter) */

void yoke_combine(double values[], int count, yoke_access reduction)
{
    if (!world.joined)
        return;
    MPI_Op op = MPI_SUM;
    if (reduction != YOKE_SUM)
        MPI_Op_create(reduction == YOKE_MAX ? raise_to : lower_to, true, &op);
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, op, world.circles[ALL_RANKS]);
    if (reduction != YOKE_SUM)
        MPI_Op_free(&op);
}

void yoke_broadcast(int from, void *data, size_t bytes)
{
    for (size_t done = 0; world.joined && done < bytes; done += LARGEST_MESSAGE)
        MPI_Bcast((char *)data + done,
                  bytes - done < LARGEST_MESSAGE ? (int)(bytes - done) : LARGEST_MESSAGE, MPI_BYTE,
                  from, world.circles[ALL_RANKS]);
}

double world_max(enum circle circle, double value)
{
    if (world.size[circle] > 1)
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, world.circles[circle]);
    return value;
}

void world_gather(enum circle circle, const void *own, size_t size, void *all)
{
    if (world.size[circle] > 1)
        MPI_Allgather(own, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, world.circles[circle]);
    else
        memcpy(all, own, size);
}

void *world_join_lists(enum circle circle, const void *own, size_t size, int *count)
{
    const int ranks = world.size[circle];
    const int bytes = *count * (int)size;
    int *lengths = calloc(2 * (size_t)ranks + 1, sizeof(int));
    if (!lengths)
        return nullptr;
    int *starts = lengths + ranks;
    world_gather(circle, &bytes, sizeof bytes, lengths);
    for (int rank = 0; rank < ranks; rank++)
        starts[rank + 1] = starts[rank] + lengths[rank];
    void *all = malloc((size_t)starts[ranks] + 1);
    if (all && world.joined)
        MPI_Allgatherv(own, bytes, MPI_BYTE, all, lengths, starts, MPI_BYTE, world.circles[circle]);
    else if (all)
        memcpy(all, own, (size_t)bytes);
    *count = starts[ranks] / (int)size;
    free(lengths);
    return all;
}

yoke_status world_agree(enum circle circle, yoke_status own)
{
    const int size = world.size[circle];
    const int first = -(int)world_max(circle, own == YOKE_OK ? -size : -world.rank[circle]);
    if (size == 1 || first == size)
        return own;
    struct {
        yoke_status status;
        int rank;
        char message[MESSAGE_BYTES];
    } failure = {own, yoke_rank(), ""};
    snprintf(failure.message, sizeof failure.message, "%s", yoke_error());
    MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, world.circles[circle]);
    if (failure.rank > 0)
        return YOKE_FAIL(failure.status, "rank %d: %s", failure.rank, failure.message);
    return YOKE_FAIL(failure.status, "%s", failure.message);
}
