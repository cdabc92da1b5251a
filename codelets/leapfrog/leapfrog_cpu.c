#include "codelets/leapfrog/leapfrog_math.h"

static struct quad *particle(const yoke_call *call, int array, int64_t index)
{
    return (struct quad *)call->views[array].data + index;
}

CPU_KERNEL(leapfrog_leap)
{
    const struct leapfrog_args args = *(const struct leapfrog_args *)call->args;
    for (int64_t i = 0; i < quads_in(call, 0); i++)
        leapfrog_move(particle(call, 0, i), particle(call, 1, i), *particle(call, 2, i), args);
}

CPU_KERNEL(leapfrog_energy)
{
    for (int64_t i = 0; i < quads_in(call, 0); i++)
        leapfrog_add_energy(call->views[3].data, *particle(call, 0, i), *particle(call, 1, i),
                            *particle(call, 2, i));
}
