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

enum { OWN_COUNT = sizeof OWN / sizeof *OWN, MOST_REGISTERED = 64 };

static const yoke_scheduler *registered[MOST_REGISTERED];
static int registered_count;

bool scheduler_at(int index, struct scheduler *out)
{
    if (index >= 0 && index < OWN_COUNT) {
        *out = OWN[index];
        return true;
    }
    index -= OWN_COUNT;
    if (index >= 0 && index < registered_count) {
        *out = (struct scheduler){.name = registered[index]->name,
                                  .summary = registered[index]->summary ?: "",
                                  .cutting = CUT_ADAPTIVE,
                                  .custom = registered[index]};
        return true;
    }
    index -= registered_count;
    struct starpu_sched_policy **policies = starpu_sched_get_predefined_policies();
    for (int i = 0; policies[i]; i++)
        if (i == index) {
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

const char *yoke_scheduler_name(int index, const char **summary)
{
    struct scheduler scheduler;
    if (!scheduler_at(index, &scheduler))
        return nullptr;
    if (summary)
        *summary = scheduler.summary;
    return scheduler.name;
}

bool yoke_scheduler_is_starpu(const char *name)
{
    struct scheduler scheduler;
    return scheduler_named(name, &scheduler) && scheduler.starpu;
}

yoke_status yoke_scheduler_register(const yoke_scheduler *scheduler)
{
    struct scheduler taken;
    YOKE_REQUIRE(scheduler && scheduler->name && scheduler->name[0] && scheduler->split,
                 YOKE_ERR_INPUT, "a scheduler needs a name and a `split` function");
    YOKE_REQUIRE(!scheduler_named(scheduler->name, &taken), YOKE_ERR_INPUT,
                 "there is a scheduler named '%s' already", scheduler->name);
    YOKE_REQUIRE(registered_count < MOST_REGISTERED, YOKE_ERR_INPUT,
                 "at most %d schedulers can be registered", MOST_REGISTERED);
    registered[registered_count++] = scheduler;
    return YOKE_OK;
}
