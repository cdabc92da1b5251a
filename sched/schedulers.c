#include "sched/schedulers.h"

#include <starpu.h>
#include <string.h>

static const struct scheduler OWN[] = {
    {.name = "adaptive",
     .summary = "learns each device's speed and cuts so that all finish together",
     .cutting = CUT_ADAPTIVE},
    {.name = "static",
     .summary = "measures once and splits in proportion, or as --split says",
     .cutting = CUT_ONCE},
    {.name = "dynamic",
     .summary = "devices take shrinking chunks sized to their speed",
     .cutting = CUT_TILES},
    {.name = "cpu", .summary = "the cores alone", .cutting = CUT_ADAPTIVE, .no_gpus = true},
    {.name = "gpu", .summary = "the GPUs alone", .cutting = CUT_ADAPTIVE, .no_cpus = true},
};

bool scheduler_at(int index, struct scheduler *out)
{
    const int own = sizeof OWN / sizeof *OWN;
    if (index >= 0 && index < own) {
        *out = OWN[index];
        return true;
    }
    struct starpu_sched_policy **policies = starpu_sched_get_predefined_policies();
    for (int i = 0; policies[i]; i++)
        if (own + i == index) {
            *out = (struct scheduler){.name = policies[i]->policy_name,
                                      .summary = policies[i]->policy_description,
                                      .cutting = CUT_TILES,
                                      .starpu = true};
            return true;
        }
    return false;
}

bool scheduler_named(const char *name, struct scheduler *out)
{
    for (int i = 0; scheduler_at(i, out); i++)
        if (strcmp(out->name, name) == 0)
            return true;
    return false;
}
