/* Sharing a host among its ranks. Every rank on it makes these calls. */
#ifndef YOKE_SHARING_H
#define YOKE_SHARING_H

#include "runtime/gpu.h"
#include "runtime/machine.h"

/** Narrow the machine to this rank's cores, and its part of the quota and the memory. */
yoke_status share_cores(struct machine *machine);

/** Narrow `*count` cards to this rank's. With `lend`, a rank that would have none shares one. */
yoke_status share_cards(const struct machine *machine, struct gpu_card cards[], int *count,
                        bool lend);

#endif
