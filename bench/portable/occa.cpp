/* Launches the loops of occa.okl. The first run compiles them, with nvcc for a GPU, into OCCA's
 * cache. */
#include "bench/portable/framework.h"

#include <map>
#include <occa.hpp>
#include <string>

extern "C" const char OCCA_SOURCE[];

static occa::device device;
static occa::kernel start_kernel, update_kernel, atoms_kernel, transport_kernel, relax_kernel;
static std::map<const void *, occa::memory> arrays;

static occa::memory &memory(const void *array)
{
    return arrays.at(array);
}

static void start_cells(heat h, shape s)
{
    start_kernel(memory(h.u), memory(h.modes), h.nx, h.ny, h.nz, s.x, s.y, s.z);
}

static void update_cells(heat h, shape s)
{
    update_kernel(memory(h.u), memory(h.next), h.nx, h.ny, h.nz, s.x, s.y, s.z);
}

static void step_atoms(atoms a, shape s)
{
    atoms_kernel(memory(a.places), memory(a.next), memory(a.velocities), memory(a.box), a.count,
                 a.cutoff2, a.kick, a.drift, TEAM / s.lanes, s.lanes);
}

static void transport_nodes(flow w, shape s)
{
    transport_kernel(memory(w.f), memory(w.psi), memory(w.next), w.n, w.spacing, w.viscosity,
                     w.step, s.x, s.y * s.z);
}

static void relax_nodes(flow w, shape s)
{
    relax_kernel(memory(w.f), memory(w.psi), memory(w.next), w.n, s.x, s.y * s.z);
}

/* ---- The device ---- */

static occa::kernel build(const char *name)
{
    occa::json properties;
    properties["defines/ANYWHERE"] = "inline";
    properties["defines/TEAM"] = (int)TEAM;
    properties["compiler_flags"] = PORTABLE_GPU ? "-O3" : "-O3 -march=native";
    return device.buildKernelFromString(OCCA_SOURCE, name, properties);
}

static const char *open_device()
{
    const std::string mode = PORTABLE_GPU ? "CUDA" : "OpenMP";
    device.setup({{"mode", mode}, {"device_id", 0}});
    if (device.mode() != mode) /* OCCA falls back to Serial. */
        fail("OCCA's %s mode is not available", mode.c_str());
    start_kernel = build("start_cells");
    update_kernel = build("update_cells");
    atoms_kernel = build("step_atoms");
    transport_kernel = build("transport_nodes");
    relax_kernel = build("relax_nodes");
    static const std::string name = PORTABLE_GPU ? device.arch() : "host";
    return name.c_str();
}

static void *allocate(size_t bytes)
{
    occa::memory array = device.malloc((occa::dim_t)bytes, occa::dtype::byte);
    arrays[array.ptr()] = array;
    return array.ptr();
}

static void write_array(void *array, const void *from, size_t bytes)
{
    memory(array).copyFrom(from, (occa::dim_t)bytes);
}

static void read_array(void *to, const void *array, size_t offset, size_t bytes)
{
    memory(array).copyTo(to, (occa::dim_t)bytes, (occa::dim_t)offset);
}

constexpr framework FRAMEWORK = {.name = "occa",
                                 .gpu = PORTABLE_GPU,
                                 .open = open_device,
                                 .close = [] { device.free(); },
                                 .wait = [] { device.finish(); },
                                 .allocate = allocate,
                                 .write = write_array,
                                 .read = read_array,
                                 .heat_start = start_cells,
                                 .heat_update = update_cells,
                                 .lj_step = step_atoms,
                                 .flow_transport = transport_nodes,
                                 .flow_relax = relax_nodes,
                                 .cg = nullptr};
