/* The loops in Kokkos, on its default execution space. */
#include "bench/portable/arithmetic.h"
#include "bench/portable/framework.h"

#include <Kokkos_Core.hpp>
#include <vector>

using Space = Kokkos::DefaultExecutionSpace;
using Bytes = Kokkos::View<char *, Space>;
using HostBytes = Kokkos::View<char *, Kokkos::HostSpace>;

/* The first index is the fastest, as it is in memory. */
template <unsigned RANK>
using Grid = Kokkos::MDRangePolicy<Kokkos::Rank<RANK, Kokkos::Iterate::Left, Kokkos::Iterate::Left>,
                                   Kokkos::IndexType<int>>;

constexpr bool GPU = !std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace>;

static Grid<3> cells(heat h, shape shape)
{
    return {{0, 0, 0}, {h.nx, h.ny, h.nz}, {shape.x, shape.y, shape.z}};
}

static Grid<2> nodes(flow w, shape shape)
{
    return {{0, 0}, {w.n, w.n}, {shape.x, shape.y * shape.z}};
}

static void start_cells(heat h, shape shape)
{
    Kokkos::parallel_for(
        cells(h, shape),
        KOKKOS_LAMBDA(int x, int y, int z) { heat_start(h.u, h.modes, h.nx, h.ny, x, y, z); });
}

static void update_cells(heat h, shape shape)
{
    Kokkos::parallel_for(
        cells(h, shape), KOKKOS_LAMBDA(int x, int y, int z) {
            heat_update(h.u, h.next, h.nx, h.ny, h.nz, x, y, z);
        });
}

/* A thread has an atom, and its vector lanes share the others. */
static void step_atoms(atoms a, shape shape)
{
    using Teams = Kokkos::TeamPolicy<>;
    const int threads = GPU ? TEAM / shape.lanes : 1;
    const Teams teams((a.count + threads - 1) / threads, threads, shape.lanes);
    Kokkos::parallel_for(
        teams, KOKKOS_LAMBDA(const Teams::member_type &team) {
            const int i = team.league_rank() * team.team_size() + team.team_rank();
            if (i >= a.count)
                return;
            double fx = 0;
            double fy = 0;
            double fz = 0;
            Kokkos::parallel_reduce(
                Kokkos::ThreadVectorRange(team, a.count),
                [&](int j, double &x, double &y, double &z) {
                    lj_pull(a.places, a.count, a.box, a.cutoff2, i, j, &x, &y, &z);
                },
                fx, fy, fz);
            Kokkos::single(Kokkos::PerThread(team), [&] {
                lj_move(a.places, a.next, a.velocities, a.kick, a.drift, i, fx);
                lj_move(a.places, a.next, a.velocities, a.kick, a.drift, i + a.count, fy);
                lj_move(a.places, a.next, a.velocities, a.kick, a.drift, i + 2 * a.count, fz);
            });
        });
}

static void transport_nodes(flow w, shape shape)
{
    Kokkos::parallel_for(
        nodes(w, shape), KOKKOS_LAMBDA(int x, int y) {
            flow_transport(w.f, w.psi, w.next, w.n, w.spacing, w.viscosity, w.step, x, y);
        });
}

static void relax_nodes(flow w, shape shape)
{
    Kokkos::parallel_for(
        nodes(w, shape),
        KOKKOS_LAMBDA(int x, int y) { flow_relax(w.f, w.psi, w.next, w.n, x, y); });
}

/* ---- The device ---- */

static std::vector<Bytes> arrays;

static const char *open_device()
{
    Kokkos::initialize(Kokkos::InitializationSettings().set_disable_warnings(true));
#ifdef KOKKOS_ENABLE_CUDA
    return Space().cuda_device_prop().name;
#else
    return GPU ? Space::name() : "host";
#endif
}

static void close_device()
{
    arrays.clear();
    Kokkos::finalize();
}

static void *allocate(size_t bytes)
{
    return arrays.emplace_back(Kokkos::view_alloc(Kokkos::WithoutInitializing, "array"), bytes)
        .data();
}

static void write_array(void *array, const void *from, size_t bytes)
{
    Kokkos::deep_copy(Bytes((char *)array, bytes), HostBytes((char *)from, bytes));
}

static void read_array(void *to, const void *array, size_t offset, size_t bytes)
{
    Kokkos::deep_copy(HostBytes((char *)to, bytes), Bytes((char *)array + offset, bytes));
}

constexpr framework FRAMEWORK = {.name = "kokkos",
                                 .gpu = GPU,
                                 .open = open_device,
                                 .close = close_device,
                                 .wait = [] { Kokkos::fence(); },
                                 .allocate = allocate,
                                 .write = write_array,
                                 .read = read_array,
                                 .heat_start = start_cells,
                                 .heat_update = update_cells,
                                 .lj_step = step_atoms,
                                 .flow_transport = transport_nodes,
                                 .flow_relax = relax_nodes,
                                 .cg = nullptr};
