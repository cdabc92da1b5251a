#include "runtime/machine.h"

#include "runtime/limits.h"
#include "runtime/runtime.h"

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

static void list_cores(struct machine *machine, hwloc_cpuset_t allowed, int most)
{
    hwloc_obj_t thread = NULL;
    while ((thread = hwloc_get_next_obj_by_type(machine->topology, HWLOC_OBJ_PU, thread)) &&
           machine->core_count < most) {
        if (!hwloc_bitmap_isset(allowed, thread->os_index))
            continue;
        machine->cores[machine->core_count] = (int)thread->os_index;
        machine->nodes[machine->core_count++] = hwloc_bitmap_first(thread->nodeset);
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
    machine->cores = calloc(threads, sizeof(int));
    machine->nodes = calloc(threads, sizeof(int));
    REQUIRE_MEMORY(machine->cores && machine->nodes);

    hwloc_cpuset_t allowed = hwloc_bitmap_alloc_full();
    REQUIRE_MEMORY(allowed);
    hwloc_get_cpubind(machine->topology, allowed, HWLOC_CPUBIND_THREAD);
    add_openmp_places(allowed);
    const struct limits limits = limits_read("");
    list_cores(machine, allowed, limits.cores);
    hwloc_bitmap_free(allowed);
    YOKE_REQUIRE(machine->core_count > 0, YOKE_ERR_RUN, "hwloc finds no core that Yoke may use");

    machine->memory = limits.memory;
    hwloc_obj_t package = hwloc_get_obj_by_type(machine->topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    snprintf(machine->model, sizeof machine->model, "%s", model ? model : "CPU");
    return YOKE_OK;
}

void machine_close(struct machine *machine)
{
    if (machine->topology)
        hwloc_topology_destroy(machine->topology);
    free(machine->cores);
    free(machine->nodes);
}

/* A system that forbids binding still computes the right answer, so failures pass. */
static void bind_thread(const struct machine *machine, int core)
{
    hwloc_obj_t thread = hwloc_get_pu_obj_by_os_index(machine->topology, (unsigned)core);
    hwloc_set_cpubind(machine->topology, thread->cpuset, HWLOC_CPUBIND_THREAD);
}

void machine_pin(const struct machine *machine, int core)
{
    static _Thread_local int pinned = -1;
    if (pinned != core)
        bind_thread(machine, core);
    pinned = core;
}

hwloc_cpuset_t machine_visit(const struct machine *machine, int core)
{
    hwloc_cpuset_t before = hwloc_bitmap_alloc();
    if (!before || hwloc_get_cpubind(machine->topology, before, HWLOC_CPUBIND_THREAD) != 0) {
        hwloc_bitmap_free(before);
        return NULL;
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
