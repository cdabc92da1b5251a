#include "codelets/gravity/gravity_math.h"

#include "codelets/common/pairs_cpu.h"

CPU_KERNEL(gravity_force)
{
    pull_all(call, false);
}

CPU_KERNEL(gravity_potential)
{
    pull_all(call, true);
}
