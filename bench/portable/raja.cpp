/* The loops in RAJA, by its teams and threads. */
#include "bench/portable/arithmetic.h"
#include "bench/portable/framework.h"

#include <RAJA/RAJA.hpp>
#include <vector>

#if PORTABLE_GPU
using Resource = RAJA::resources::Cuda;
using Launch = RAJA::LaunchPolicy<RAJA::cuda_launch_t<true>>;
using AlongX = RAJA::LoopPolicy<RAJA::cuda_global_x_direct>;
using AlongY = RAJA::LoopPolicy<RAJA::cuda_global_y_direct>;
using OuterY = AlongY;
using OuterZ = RAJA::LoopPolicy<RAJA::cuda_global_z_direct>;
using Teams = RAJA::LoopPolicy<RAJA::cuda_block_x_direct>;
using Threads = RAJA::LoopPolicy<RAJA::cuda_thread_y_direct>;
using Lanes = RAJA::LoopPolicy<RAJA::cuda_thread_x_direct>;

static const char *device_name()
{
    static cudaDeviceProp properties;
    if (const cudaError_t error = cudaGetDeviceProperties(&properties, 0))
        fail("there is no GPU: %s", cudaGetErrorString(error));
    return properties.name;
}
#else
using Resource = RAJA::resources::Host;
using Launch = RAJA::LaunchPolicy<RAJA::omp_launch_t>;
using AlongX = RAJA::LoopPolicy<RAJA::simd_exec>;
using AlongY = RAJA::LoopPolicy<RAJA::seq_exec>;
using OuterY = RAJA::LoopPolicy<RAJA::omp_for_exec>;
using OuterZ = OuterY;
using Teams = OuterY;
using Threads = AlongY;
using Lanes = AlongY;

static const char *device_name()
{
    return "host";
}
#endif

using Range = RAJA::TypedRangeSegment<int>;

static int groups(int count, int each)
{
    return (count + each - 1) / each;
}

template <typename Body> static void each_cell(heat h, shape s, Body body)
{
    const RAJA::Teams teams(groups(h.nx, s.x), groups(h.ny, s.y), groups(h.nz, s.z));
    RAJA::launch<Launch>(
        {teams, RAJA::Threads(s.x, s.y, s.z)}, [=] RAJA_HOST_DEVICE(RAJA::LaunchContext context) {
            RAJA::loop<OuterZ>(context, Range(0, h.nz), [&](int z) {
                RAJA::loop<AlongY>(context, Range(0, h.ny), [&](int y) {
                    RAJA::loop<AlongX>(context, Range(0, h.nx), [&](int x) { body(x, y, z); });
                });
            });
        });
}

template <typename Body> static void each_node(flow w, shape s, Body body)
{
    const RAJA::Teams teams(groups(w.n, s.x), groups(w.n, s.y * s.z));
    RAJA::launch<Launch>(
        {teams, RAJA::Threads(s.x, s.y * s.z)}, [=] RAJA_HOST_DEVICE(RAJA::LaunchContext context) {
            RAJA::loop<OuterY>(context, Range(0, w.n), [&](int y) {
                RAJA::loop<AlongX>(context, Range(0, w.n), [&](int x) { body(x, y); });
            });
        });
}

static void start_cells(heat h, shape shape)
{
    each_cell(h, shape, [=] RAJA_HOST_DEVICE(int x, int y, int z) {
        heat_start(h.u, h.modes, h.nx, h.ny, x, y, z);
    });
}

static void update_cells(heat h, shape shape)
{
    each_cell(h, shape, [=] RAJA_HOST_DEVICE(int x, int y, int z) {
        heat_update(h.u, h.next, h.nx, h.ny, h.nz, x, y, z);
    });
}

/* Lanes share an atom's pairs, and then three of them add up a component each. */
static void step_atoms(atoms a, shape shape)
{
    const int lanes = shape.lanes;
    const int threads = TEAM / lanes;
    const int teams = groups(a.count, threads);
    const RAJA::LaunchParams parameters(RAJA::Teams(teams), RAJA::Threads(lanes, threads));
    RAJA::launch<Launch>(parameters, [=] RAJA_HOST_DEVICE(RAJA::LaunchContext context) {
        RAJA::loop<Teams>(context, Range(0, teams), [&](int team) {
            RAJA_TEAM_SHARED double parts[3][TEAM];
            const int first = team * threads;
            const Range own(0, RAJA_MIN(threads, a.count - first));
            RAJA::loop<Threads>(context, own, [&](int thread) {
                RAJA::loop<Lanes>(context, Range(0, lanes), [&](int lane) {
                    double f[3] = {};
                    for (int j = lane; j < a.count; j += lanes)
                        lj_pull(a.places, a.count, a.box, a.cutoff2, first + thread, j, &f[0],
                                &f[1], &f[2]);
                    for (int k = 0; k < 3; k++)
                        parts[k][thread * lanes + lane] = f[k];
                });
            });
            context.teamSync();
            RAJA::loop<Threads>(context, own, [&](int thread) {
                RAJA::loop<Lanes>(context, Range(0, 3), [&](int k) {
                    double force = 0;
                    for (int lane = 0; lane < lanes; lane++)
                        force += parts[k][thread * lanes + lane];
                    lj_move(a.places, a.next, a.velocities, a.kick, a.drift,
                            first + thread + k * a.count, force);
                });
            });
        });
    });
}

static void transport_nodes(flow w, shape shape)
{
    each_node(w, shape, [=] RAJA_HOST_DEVICE(int x, int y) {
        flow_transport(w.f, w.psi, w.next, w.n, w.spacing, w.viscosity, w.step, x, y);
    });
}

static void relax_nodes(flow w, shape shape)
{
    each_node(w, shape,
              [=] RAJA_HOST_DEVICE(int x, int y) { flow_relax(w.f, w.psi, w.next, w.n, x, y); });
}

/* ---- The device. Launches go to the default resource too. ---- */

static std::vector<char *> arrays;

static void close_device()
{
    for (char *array : arrays)
        Resource::get_default().deallocate(array);
}

static void wait_for_device()
{
    Resource::get_default().wait();
}

static void *allocate(size_t bytes)
{
    char *array = Resource::get_default().allocate<char>(bytes);
    if (!array)
        fail("the device is out of memory; choose a smaller size");
    return arrays.emplace_back(array);
}

static void copy(void *to, const void *from, size_t bytes)
{
    Resource::get_default().memcpy(to, from, bytes);
    wait_for_device();
}

static void read_array(void *to, const void *array, size_t offset, size_t bytes)
{
    copy(to, (const char *)array + offset, bytes);
}

constexpr framework FRAMEWORK = {.name = "raja",
                                 .gpu = PORTABLE_GPU,
                                 .open = device_name,
                                 .close = close_device,
                                 .wait = wait_for_device,
                                 .allocate = allocate,
                                 .write = copy,
                                 .read = read_array,
                                 .heat_start = start_cells,
                                 .heat_update = update_cells,
                                 .lj_step = step_atoms,
                                 .flow_transport = transport_nodes,
                                 .flow_relax = relax_nodes,
                                 .cg = nullptr};
