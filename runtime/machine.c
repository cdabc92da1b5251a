#include "runtime/machine.h"

#include "runtime/launcher.h"
#include "runtime/limits.h"
#include "runtime/runtime.h"

#include <hwloc/linux.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

/* With OMP_PROC_BIND set, OpenMP has already narrowed this thread's mask to its first place. */
static void add_openmp_places(hwloc_cpuset_t allowed)
{
    for (int place = 0; place < omp_get_num_places(); place++) {
        const int count = omp_get_place_num_procs(place);
        int *threads = calloc((size_t)count, sizeof *threads);
        if (!threads)
            return;
        omp_get_place_proc_ids(place, threads);
        for (int i = 0; i < count; i++)
            hwloc_bitmap_set(allowed, (unsigned)threads[i]);
        free(threads);
    }
}

/* mpirun binds each rank to a core or a socket unasked, which suits one thread a rank. Such a
 * rank may use whatever mpirun itself may, unless there are ranks that Yoke does not know. Any
 * other mask is the user's choice. */
static void undo_default_binding(struct machine *machine, hwloc_cpuset_t allowed)
{
    static const hwloc_obj_type_t UNITS[] = {HWLOC_OBJ_CORE, HWLOC_OBJ_NUMANODE, HWLOC_OBJ_PACKAGE};
    const pid_t binder = world_is_partial() ? 0 : launcher_default_binder();
    for (size_t i = 0; binder && i < sizeof UNITS / sizeof *UNITS; i++)
        for (hwloc_obj_t unit = nullptr;
             (unit = hwloc_get_next_obj_by_type(machine->topology, UNITS[i], unit));)
            machine->widened |= hwloc_bitmap_isequal(unit->cpuset, allowed);
    if (machine->widened)
        hwloc_linux_get_tid_cpubind(machine->topology, binder, allowed);
}

static void list_cores(struct machine *machine, hwloc_cpuset_t allowed)
{
    hwloc_obj_t thread = nullptr;
    while ((thread = hwloc_get_next_obj_by_type(machine->topology, HWLOC_OBJ_PU, thread))) {
        if (!hwloc_bitmap_isset(allowed, thread->os_index))
            continue;
        machine->cores[machine->core_count++] =
            (struct core){(int)thread->os_index, hwloc_bitmap_first(thread->nodeset)};
        hwloc_obj_t core =
            hwloc_get_ancestor_obj_by_type(machine->topology, HWLOC_OBJ_CORE, thread);
        if (core)
            hwloc_bitmap_andnot(allowed, allowed, core->cpuset);
    }
}

yoke_status machine_open(struct machine *machine)
{
    YOKE_REQUIRE(hwloc_topology_init(&machine->topology) == 0 &&
                     hwloc_topology_load(machine->topology) == 0,
                 YOKE_ERR_RUN, "hwloc cannot describe this machine");
    const size_t threads = (size_t)hwloc_get_nbobjs_by_type(machine->topology, HWLOC_OBJ_PU);
    YOKE_REQUIRE(threads > 0, YOKE_ERR_RUN, "hwloc finds no processor");
    machine->cores = calloc(threads, sizeof *machine->cores);
    REQUIRE_MEMORY(machine->cores);

    hwloc_cpuset_t allowed = hwloc_bitmap_alloc_full();
    REQUIRE_MEMORY(allowed);
    hwloc_get_cpubind(machine->topology, allowed, HWLOC_CPUBIND_THREAD);
    add_openmp_places(allowed);
    undo_default_binding(machine, allowed);
    list_cores(machine, allowed);
    hwloc_bitmap_free(allowed);
    YOKE_REQUIRE(machine->core_count > 0, YOKE_ERR_RUN, "hwloc finds no core that Yoke may use");

    const struct limits limits = limits_read("");
    machine->quota = limits.cores;
    machine->host_cores = machine->core_count < limits.cores ? machine->core_count : limits.cores;
    machine->memory = limits.memory;
    hwloc_obj_t package = hwloc_get_obj_by_type(machine->topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : nullptr;
    snprintf(machine->model, sizeof machine->model, "%s", model ? model : "CPU");
    return YOKE_OK;
}

void machine_close(struct machine *machine)
{
    machine_return(machine, machine->home);
    if (machine->topology)
        hwloc_topology_destroy(machine->topology);
    free(machine->cores);
}

void machine_move_in(struct machine *machine)
{
    hwloc_cpuset_t own = yoke_ranks() > 1 || machine->widened ? hwloc_bitmap_alloc() : nullptr;
    if (!own)
        return;
    for (int c = 0; c < machine->core_count; c++)
        hwloc_bitmap_set(own, (unsigned)machine->cores[c].number);
    machine->home = machine_visit(machine, machine->cores[0].number);
    machine_return(machine, own);
}

/* Listing all PCI devices would slow every start. */
int machine_node_near(const struct machine *machine, const char *bus)
{
    char path[96];
    snprintf(path, sizeof path, "/sys/bus/pci/devices/%s/local_cpus", bus);
    hwloc_cpuset_t near = hwloc_bitmap_alloc();
    hwloc_obj_t node = near && hwloc_linux_read_path_as_cpumask(path, near) == 0
                           ? hwloc_get_next_obj_covering_cpuset_by_type(machine->topology, near,
                                                                        HWLOC_OBJ_NUMANODE, nullptr)
                           : nullptr;
    hwloc_bitmap_free(near);
    return node ? (int)node->os_index : -1;
}

/* A system that forbids binding still computes the right answer, so failures pass. */
static void bind_thread(const struct machine *machine, int core)
{
    hwloc_obj_t thread = hwloc_get_pu_obj_by_os_index(machine->topology, (unsigned)core);
    hwloc_set_cpubind(machine->topology, thread->cpuset, HWLOC_CPUBIND_THREAD);
}

void machine_pin(const struct machine *machine, int core)
{
    static thread_local int pinned = -1;
    if (pinned != core)
        bind_thread(machine, core);
    pinned = core;
}

hwloc_cpuset_t machine_visit(const struct machine *machine, int core)
{
    hwloc_cpuset_t before = hwloc_bitmap_alloc();
    if (!before || hwloc_get_cpubind(machine->topology, before, HWLOC_CPUBIND_THREAD) != 0) {
        hwloc_bitmap_free(before);
        return nullptr;
    }
    bind_thread(machine, core);
    return before;
}

void machine_return(const struct machine *machine, hwloc_cpuset_t before)
{
    if (before)
        hwloc_set_cpubind(machine->topology, before, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_free(before);
}
