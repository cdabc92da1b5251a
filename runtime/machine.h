/* The host's cores and memory, as far as this process may use them. */
#ifndef YOKE_MACHINE_H
#define YOKE_MACHINE_H

#include "yoke.h"

#include <hwloc.h>

struct machine {
    hwloc_topology_t topology;
    int *cores; /**< the system's number for one hardware thread of each, in topological order */
    int *nodes; /**< the NUMA node of each */
    int core_count;
    uint64_t memory; /**< bytes available */
    char model[128];
};

/** Close the machine even if this fails. */
yoke_status machine_open(struct machine *machine);
void machine_close(struct machine *machine);

/** Pin the calling thread, unless this call already put it there. */
void machine_pin(const struct machine *machine, int core);

/** Pin the calling thread for a while. Pass the result to machine_return(). */
hwloc_cpuset_t machine_visit(const struct machine *machine, int core);
void machine_return(const struct machine *machine, hwloc_cpuset_t before);

#endif
