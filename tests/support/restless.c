/* A scheduler to preload, which moves the cut to a random place whenever it is asked. */
#include "yoke.h"

#include <stdlib.h>

static bool split(const yoke_situation *situation, double weights[], void *)
{
    static unsigned short seed[3] = {1, 2, 3};
    for (int d = 0; d < situation->device_count; d++)
        weights[d] = nrand48(seed) % 4 == 0 ? 1e-12 : erand48(seed) + 0.01;
    return true;
}

[[gnu::constructor]] static void register_restless(void)
{
    static const yoke_scheduler RESTLESS = {"restless", "moves at random", .split = split};
    if (yoke_scheduler_register(&RESTLESS) != YOKE_OK)
        abort();
}
