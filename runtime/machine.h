/* The host's cores and memory, as far as this process may use them. */
#ifndef YOKE_MACHINE_H
#define YOKE_MACHINE_H

#include "partition/deal.h"
#include "yoke.h"

#include <hwloc.h>

struct machine {
    hwloc_topology_t topology;
    hwloc_cpuset_t home; /**< where the calling thread ran before machine_move_in(); or nullptr */
    struct core *cores;
    int core_count;
    int host_cores;  /**< that it may use, before other ranks take their part */
    int quota;       /**< cores' worth of time that the control group allows */
    bool widened;    /**< past mpirun's default binding */
    uint64_t memory; /**< bytes available */
    char model[128];
};

/** Close the machine even if this fails. */
yoke_status machine_open(struct machine *machine);
void machine_close(struct machine *machine);

/** Keep the calling thread on the machine's cores until it is closed, if a launcher may have put
 *  it on another rank's. */
void machine_move_in(struct machine *machine);

/** The NUMA node beside a PCI device such as "0000:3b:00.0"; -1 if it is not known. */
int machine_node_near(const struct machine *machine, const char *bus);

/** Pin the calling thread, unless this call already put it there. */
void machine_pin(const struct machine *machine, int core);

/** Pin the calling thread for a while. Pass the result to machine_return(). */
hwloc_cpuset_t machine_visit(const struct machine *machine, int core);
void machine_return(const struct machine *machine, hwloc_cpuset_t before);

#endif
