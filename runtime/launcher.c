#include "runtime/launcher.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

struct launch launcher_read(void)
{
    /* mpirun's come first, because inside a Slurm job the others describe its daemons. */
    static const char *const NAMES[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                           {"PMI_RANK", "PMI_SIZE"},
                                           {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const char *rank = getenv(NAMES[i][0]);
        const char *ranks = getenv(NAMES[i][1]);
        if (ranks)
            return (struct launch){rank ? (int)strtol(rank, nullptr, 10) : 0,
                                   (int)strtol(ranks, nullptr, 10), i == 0,
                                   getenv("PMIX_RANK") || getenv("PMI_RANK")};
    }
    return (struct launch){.ranks = 1};
}

/* Whether a process is one of Open MPI's launchers. `*parent` is 0 if it cannot be read. */
static bool is_launcher(pid_t process, pid_t *parent)
{
    static const char *const NAMES[] = {"(mpirun", "(mpiexec", "(orte"};
    char text[256];
    snprintf(text, sizeof text, "/proc/%d/stat", process);
    FILE *file = fopen(text, "re");
    /* "PID (NAME) STATE PARENT ..." */
    const char *after = file && fgets(text, sizeof text, file) ? strrchr(text, ')') : nullptr;
    if (file)
        fclose(file);
    *parent = after ? (pid_t)strtol(after + 3, nullptr, 10) : 0;
    for (size_t i = 0; after && i < COUNT_OF(NAMES); i++)
        if (strstr(text, NAMES[i]))
            return true;
    return false;
}

pid_t launcher_default_binder(void)
{
    static const char *const CHOICES[] = {
        "OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_cpu_set",
        "OMPI_MCA_hwloc_base_cpu_list",       "OMPI_MCA_rmaps_base_cpus_per_proc",
        "OMPI_MCA_rmaps_rank_file_path",      "OMPI_MCA_orte_rankfile"};
    const char *mapping = getenv("OMPI_MCA_rmaps_base_mapping_policy");
    if (!getenv("OMPI_MCA_orte_bound_at_launch") || (mapping && strcasestr(mapping, "pe=")))
        return 0;
    for (size_t i = 0; i < COUNT_OF(CHOICES); i++)
        if (getenv(CHOICES[i]))
            return 0;

    pid_t process = getppid();
    for (pid_t parent = 0; process > 0 && !is_launcher(process, &parent);)
        process = parent;
    return process;
}
