#include "runtime/devices.h"

#include "runtime/gpu.h"

#include <stdio.h>
#include <stdlib.h>

/* What a GPU's multiprocessor is worth in cores. It errs high, because too much work on the slower
 * device costs far more than too little. */
static const double MULTIPROCESSOR_CORES = 7.5;

static int least(int a, int b)
{
    return a < b ? a : b;
}

static yoke_status refuse_several_ranks(void)
{
    static const char *const SIZES[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < sizeof SIZES / sizeof *SIZES; i++) {
        const char *size = getenv(SIZES[i]);
        YOKE_REQUIRE(!size || strtol(size, NULL, 10) <= 1, YOKE_ERR_INPUT,
                     "this version runs as one process, but %s is %s; start it without mpirun or "
                     "with one task",
                     SIZES[i], size);
    }
    return YOKE_OK;
}

static yoke_status check_options(yoke_runtime *runtime, const yoke_options *options)
{
    struct scheduler *scheduler = &runtime->scheduler;
    if (!options->scheduler)
        scheduler_at(0, scheduler);
    else
        YOKE_REQUIRE(scheduler_named(options->scheduler, scheduler), YOKE_ERR_INPUT,
                     "unknown scheduler '%s'; 'yoke schedulers' lists them", options->scheduler);

    YOKE_REQUIRE(options->gpus >= YOKE_NONE && options->cpus >= YOKE_NONE &&
                     options->cpu_teams >= 0,
                 YOKE_ERR_INPUT, "the numbers of GPUs, cores and teams cannot be negative");
    YOKE_REQUIRE(options->tiles >= 0 && options->tiles <= MOST_TILES, YOKE_ERR_INPUT,
                 "--tiles must be from 1 to %d", MOST_TILES);
    YOKE_REQUIRE(!options->tiles || scheduler->cutting == CUT_TILES, YOKE_ERR_INPUT,
                 "--tiles is for --sched dynamic and StarPU's policies, not %s", scheduler->name);
    YOKE_REQUIRE(!options->split || scheduler->cutting == CUT_ONCE, YOKE_ERR_INPUT,
                 "--split is for --sched static, not %s", scheduler->name);
    YOKE_REQUIRE(!scheduler->no_gpus || options->gpus <= 0, YOKE_ERR_INPUT,
                 "--sched %s uses no GPU, but --gpus is %d", scheduler->name, options->gpus);
    YOKE_REQUIRE(!scheduler->no_cpus || (options->cpus <= 0 && !options->cpu_teams), YOKE_ERR_INPUT,
                 "--sched %s computes on no core; drop --cpus and --cpu-teams", scheduler->name);
    YOKE_REQUIRE(options->cpus != YOKE_NONE || !options->cpu_teams, YOKE_ERR_INPUT,
                 "--cpu-teams needs cores, but --cpus is 0");
    YOKE_REQUIRE(options->cpus <= runtime->machine.core_count, YOKE_ERR_INPUT,
                 "%d cores requested but this process may use %d; lower --cpus", options->cpus,
                 runtime->machine.core_count);
    return refuse_several_ranks();
}

static yoke_status find_gpus(yoke_runtime *runtime, const yoke_options *options, bool need_one,
                             struct gpu_card cards[MOST_GPUS], int *count)
{
    *count = 0;
    if (runtime->scheduler.no_gpus || options->gpus == YOKE_NONE) {
        YOKE_REQUIRE(!need_one, YOKE_ERR_INPUT, "these options leave no device to run on");
        return YOKE_OK;
    }
    const int found = gpu_survey(cards, MOST_GPUS, runtime->notice, sizeof runtime->notice);
    const int needed = options->gpus ? options->gpus : need_one;
    YOKE_REQUIRE(needed <= found, YOKE_ERR_INPUT, "%d GPU%s requested but %d found; %s", needed,
                 needed == 1 ? "" : "s", found,
                 runtime->notice[0] ? runtime->notice
                                    : "see 'yoke devices' and CUDA_VISIBLE_DEVICES");
    *count = options->gpus ? options->gpus : found;
    return YOKE_OK;
}

/* Write a list of numbers as "0-3,8". */
static void format_cores(const int *cores, int count, char *text, size_t size)
{
    size_t used = 0;
    for (int i = 0; i < count && used < size; i++) {
        const int first = cores[i];
        while (i + 1 < count && cores[i + 1] == cores[i] + 1)
            i++;
        used += (size_t)snprintf(text + used, size - used, used ? ",%d" : "%d", first);
        if (cores[i] != first && used < size)
            used += (size_t)snprintf(text + used, size - used, "-%d", cores[i]);
    }
}

static struct device *add_device(yoke_runtime *runtime, const char *model, int first_core,
                                 int cores, int workers)
{
    struct device *device = &runtime->devices[runtime->device_count++];
    const int *list = runtime->machine.cores + first_core;
    device->info.slowdown = 1;
    snprintf(device->info.model, sizeof device->info.model, "%s", model);
    format_cores(list, cores, device->info.cores, sizeof device->info.cores);
    device->worker = &runtime->workers[runtime->worker_count];
    device->workers = workers;
    for (int w = 0; w < workers; w++)
        runtime->workers[runtime->worker_count++] =
            (struct worker){.device = device, .cores = list + w, .threads = cores / workers};
    return device;
}

static void add_team(yoke_runtime *runtime, int first_core, int cores, int workers)
{
    struct device *device = add_device(runtime, runtime->machine.model, first_core, cores, workers);
    snprintf(device->info.name, sizeof device->info.name, "cpu%d", runtime->team_count++);
    device->info.threads = cores;
    device->guess = cores;
}

static void add_teams(yoke_runtime *runtime, int cores, int teams)
{
    const struct machine *machine = &runtime->machine;
    if (teams) {
        /* More teams than cores take turns on them. */
        for (int t = 0; t < teams; t++) {
            const int first = t * cores / teams;
            const int count = (t + 1) * cores / teams - first;
            add_team(runtime, first, count ? count : 1, 1);
        }
    } else if (runtime->scheduler.starpu) {
        add_team(runtime, 0, cores, cores);
    } else {
        for (int first = 0, end = 1; first < cores; end++)
            if (end == cores || machine->nodes[end] != machine->nodes[first]) {
                add_team(runtime, first, end - first, 1);
                first = end;
            }
    }
    for (int t = 0; t < runtime->team_count; t++)
        runtime->devices[t].info.memory = machine->memory / (uint64_t)runtime->team_count;
}

yoke_status devices_plan(yoke_runtime *runtime, const yoke_options *options)
{
    YOKE_TRY(check_options(runtime, options));
    const bool use_cores = !runtime->scheduler.no_cpus && options->cpus != YOKE_NONE;
    struct gpu_card cards[MOST_GPUS];
    int gpus = 0;
    YOKE_TRY(find_gpus(runtime, options, !use_cores, cards, &gpus));
    YOKE_REQUIRE(gpus <= STARPU_MAXCUDADEVS, YOKE_ERR_INPUT,
                 "this StarPU drives at most %d GPUs; lower --gpus", STARPU_MAXCUDADEVS);
    YOKE_REQUIRE(options->cpu_teams <= STARPU_MAXCPUS, YOKE_ERR_INPUT,
                 "this StarPU runs at most %d teams; lower --cpu-teams", STARPU_MAXCPUS);

    const int all = runtime->machine.core_count;
    const size_t most = (size_t)all + (size_t)options->cpu_teams + (size_t)gpus;
    runtime->devices = calloc(most, sizeof *runtime->devices);
    runtime->workers = calloc(most, sizeof *runtime->workers);
    runtime->described = calloc(most, sizeof *runtime->described);
    REQUIRE_MEMORY(runtime->devices && runtime->workers && runtime->described);

    /* Each GPU's driver polls on a core of its own, taken from the end. */
    const int free_cores = all > gpus ? all - gpus : 1;
    if (use_cores) {
        const int allowed = options->cpus ? options->cpus : all;
        add_teams(runtime, least(allowed, free_cores), options->cpu_teams);
        if (!runtime->scheduler.starpu && allowed > free_cores)
            runtime->spare_cores = allowed - free_cores;
    }
    YOKE_REQUIRE(runtime->worker_count <= STARPU_MAXCPUS, YOKE_ERR_INPUT,
                 "this StarPU runs at most %d CPU workers; lower --cpus", STARPU_MAXCPUS);
    for (int g = 0; g < gpus; g++) {
        struct device *device = add_device(runtime, cards[g].model, all - 1 - g % all, 1, 1);
        snprintf(device->info.name, sizeof device->info.name, "gpu%d", g);
        device->info.gpu = true;
        device->card = cards[g].number;
        device->guess = MULTIPROCESSOR_CORES * cards[g].multiprocessors;
    }
    return devices_apply_settings(runtime, options->split, options->slow);
}
