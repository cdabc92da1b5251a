/* Yoke inside a program that has its own MPI, its own main and its own data. The last rank is kept
 * for other work. Each of the rest hands over its stretch of a ring, and gets it back turned by one
 * place. The codelet is written out by hand.
 *
 *   mpirun -n 3 build/examples/07_inside_mpi */
#include <stdio.h>
#include <yoke_mpi.h>

enum { EACH = 1001 };

static void turn_cpu(const yoke_call *call)
{
    const int64_t *in = call->views[0].data;
    int64_t *out = call->views[1].data;
    for (int64_t i = 0; i < call->count; i++)
        out[i] = in[i + 1];
}

static const yoke_codelet TURN = {"turn", turn_cpu, .access = {YOKE_HALO, YOKE_WRITE}};

static yoke_status turn(yoke_runtime *runtime)
{
    const yoke_domain_spec spec = {
        .count = (int64_t)EACH * yoke_ranks(), .halo = 1, .periodic = true};
    const int64_t first = (int64_t)EACH * yoke_rank();
    int64_t mine[EACH];
    for (int i = 0; i < EACH; i++)
        mine[i] = first + i;

    yoke_domain *ring = NULL;
    yoke_array *in = NULL;
    yoke_array *out = NULL;
    YOKE_TRY(yoke_domain_create(runtime, &spec, &ring));
    YOKE_TRY(yoke_array_create(ring, sizeof *mine, &in));
    YOKE_TRY(yoke_array_create(ring, sizeof *mine, &out));
    YOKE_TRY(yoke_array_write(in, first, EACH, mine));
    YOKE_TRY(yoke_submit(&(yoke_task){&TURN, {in, out}, NULL}));
    YOKE_TRY(yoke_array_read(out, first, EACH, mine));
    printf("rank %d of %d has %d to %d\n", yoke_rank(), yoke_ranks(), (int)mine[0],
           (int)mine[EACH - 1]);
    return YOKE_OK;
}

int main(int argc, char **argv)
{
    int threading = 0;
    int rank = 0;
    int ranks = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const bool computes = rank == 0 || rank < ranks - 1;
    MPI_Comm team = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, computes, rank, &team);

    yoke_runtime *runtime = NULL;
    if (computes && (yoke_join_communicator(team) || yoke_start(NULL, &runtime) || turn(runtime))) {
        fprintf(stderr, "%s\n", yoke_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    yoke_stop(&runtime);
    MPI_Comm_free(&team);
    return MPI_Finalize();
}
