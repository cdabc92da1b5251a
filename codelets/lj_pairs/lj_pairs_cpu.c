#include "codelets/lj_pairs/lj_pairs_math.h"

#include "codelets/common/pairs_cpu.h"

CPU_KERNEL(lj_pairs_force)
{
    pull_all(call, false);
}

CPU_KERNEL(lj_pairs_measure)
{
    pull_all(call, true);
}

CPU_KERNEL(lj_pairs_move)
{
    struct quad *places = call->views[0].data;
    struct atom_motion *motions = call->views[1].data;
    const struct quad *pushes = call->views[2].data;
    for (int64_t i = 0; i < call->count; i++)
        move_atom(call->args, &places[i], &motions[i], pushes[i]);
}
