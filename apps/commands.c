#include "apps/commands.h"

#include <string.h>

const struct command COMMANDS[] = {
    {"stencil", "the 3D heat equation", stencil_main, APP},
    {"nbody", "gravity, by all pairs or a tree", nbody_main, APP},
    {"lj", "Lennard-Jones molecular dynamics", lj_main, APP},
    {"cg", "conjugate gradients: Matrix Market files and NAS CG", cg_main, APP},
    {"vorticity", "2D flow in a lid-driven cavity", vorticity_main, APP},
    {"cardiac", "electrical activity of heart cells and tissue", cardiac_main, APP},
    {"calcium", "calcium sparks and waves in a heart cell", calcium_main, APP},
    {"mc3", "Bayesian phylogenetics, from a MrBayes file", mc3_main, SAMPLER},
    {"lnl", "the likelihood of one tree", lnl_main, APP},
    {"compare", "time an app under several schedulers", compare_main, TOOL},
    {"report", "draw reports as one web page", page_main, TOOL},
    {"new", "start a project with a codelet of your own", new_main, TOOL},
    {"devices", "list the cores and GPUs that a run would use", devices_main, TOOL},
    {"schedulers", "list the choices for --sched", schedulers_main, TOOL},
    {0}};

const struct command *command_named(const char *name)
{
    for (const struct command *command = COMMANDS; command->name; command++)
        if (strcmp(command->name, name) == 0)
            return command;
    return nullptr;
}
