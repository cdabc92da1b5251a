/* A scheduler. It starts from equal pieces, and then moves halfway towards the split at which all
 * devices would finish together, whenever that is over 1% away.
 *
 * It registers itself when it is loaded, so it can be linked into a program, or given to any:
 *
 *   LD_PRELOAD=build/examples/lib06_scheduler.so build/yoke nbody --sched halfway */
#include <math.h>
#include <stdio.h>
#include <yoke.h>

static bool split(const yoke_situation *situation, double weights[], void *context)
{
    (void)context;
    const yoke_candidate *devices = situation->devices;
    double all_rates = 0;
    for (int d = 0; d < situation->device_count; d++)
        all_rates += devices[d].seconds > 0 ? 1 / devices[d].seconds : 0;

    bool move = situation->steps_left == 0;
    for (int d = 0; d < situation->device_count; d++) {
        const double fair = devices[d].seconds > 0 ? 1 / devices[d].seconds / all_rates : 0;
        weights[d] = all_rates > 0 ? (devices[d].share + fair) / 2 : 1;
        move |= all_rates > 0 && fabs(fair - devices[d].share) > 0.01;
    }
    return move;
}

__attribute__((constructor)) static void register_halfway(void)
{
    static const yoke_scheduler HALFWAY = {"halfway", "moves halfway to the even finish",
                                           .split = split};
    if (yoke_scheduler_register(&HALFWAY) != YOKE_OK)
        fprintf(stderr, "%s\n", yoke_error());
}
