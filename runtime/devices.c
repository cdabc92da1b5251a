#include "runtime/devices.h"

#include "runtime/sharing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What a GPU's multiprocessor is worth in cores. It errs high, because too much work on the slower
 * device costs far more than too little. */
static const double MULTIPROCESSOR_CORES = 7.5;

/* With fewer, MPI's progress thread shares a core rather than take so large a part of them. */
enum { CORES_TO_SPARE_ONE = 4 };

static int least(int a, int b)
{
    return a < b ? a : b;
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
    YOKE_REQUIRE(options->cpus <= runtime->machine.host_cores, YOKE_ERR_INPUT,
                 "%d cores requested but this process may use %d; lower --cpus", options->cpus,
                 runtime->machine.host_cores);
    YOKE_REQUIRE(options->cpu_teams <= STARPU_MAXCPUS, YOKE_ERR_INPUT,
                 "this StarPU runs at most %d teams; lower --cpu-teams", STARPU_MAXCPUS);
    return YOKE_OK;
}

/* Ranks may differ in their devices, but not in how they divide the work. */
static yoke_status check_alike(yoke_runtime *runtime, const yoke_options *options)
{
    uint32_t hash = starpu_hash_crc32c_string(runtime->scheduler.name, 0);
    hash = starpu_hash_crc32c_string(options->split ?: "", hash);
    runtime->settings = hash = starpu_hash_crc32c_string(options->slow ?: "", hash);
    hash ^= options->verify;
    YOKE_REQUIRE(
        world_max(ALL_RANKS, hash) == -world_max(ALL_RANKS, -(double)hash), YOKE_ERR_INPUT,
        "every rank needs the same --sched, --split and --slow, and --verify on all or none");
    return YOKE_OK;
}

static yoke_status find_gpus(yoke_runtime *runtime, const yoke_options *options, bool need_one,
                             struct gpu_card cards[MOST_GPUS], int *count)
{
    *count = 0;
    if (runtime->scheduler.no_gpus || options->gpus == YOKE_NONE) {
        YOKE_REQUIRE(!need_one, YOKE_ERR_INPUT, "these options leave no device to run on");
        return YOKE_OK;
    }
    *count = gpu_survey(cards, MOST_GPUS, runtime->notice, sizeof runtime->notice);
    const int needed = options->gpus ? options->gpus : need_one;
    YOKE_REQUIRE(needed <= *count, YOKE_ERR_INPUT, "%d GPU%s requested but %d found; %s", needed,
                 needed == 1 ? "" : "s", *count,
                 runtime->notice[0] ? runtime->notice
                                    : "see 'yoke devices' and CUDA_VISIBLE_DEVICES");
    return YOKE_OK;
}

/* Write a list of numbers as "0-3,8". */
static void format_cores(const struct core *cores, int count, char *text, size_t size)
{
    size_t used = 0;
    for (int i = 0; i < count && used < size; i++) {
        const int first = cores[i].number;
        while (i + 1 < count && cores[i + 1].number == cores[i].number + 1)
            i++;
        used += (size_t)snprintf(text + used, size - used, used ? ",%d" : "%d", first);
        if (cores[i].number != first && used < size)
            used += (size_t)snprintf(text + used, size - used, "-%d", cores[i].number);
    }
}

static struct device *add_device(yoke_runtime *runtime, const char *model, int first_core,
                                 int cores, int workers)
{
    struct device *device = &runtime->devices[runtime->device_count++];
    const struct core *list = runtime->machine.cores + first_core;
    device->info.rank = yoke_rank();
    device->info.slowdown = 1;
    device->info.final_share = NAN;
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
    runtime->team_count++;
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
            if (end == cores || machine->cores[end].node != machine->cores[first].node) {
                add_team(runtime, first, end - first, 1);
                first = end;
            }
    }
    for (int t = 0; t < runtime->team_count; t++)
        runtime->devices[t].info.memory = machine->memory / (uint64_t)runtime->team_count;
}

static void add_gpus(yoke_runtime *runtime, const struct gpu_card cards[], int gpus)
{
    const int all = runtime->machine.core_count;
    for (int g = 0; g < gpus; g++) {
        struct device *device = add_device(runtime, cards[g].model, all - 1 - g % all, 1, 1);
        device->info.gpu = true;
        device->info.slow_doubles = cards[g].slow_doubles;
        device->card = cards[g].number;
        device->holders = cards[g].holders;
        device->guess = MULTIPROCESSOR_CORES * cards[g].multiprocessors;
    }
}

/* Each GPU's driver polls on a core of its own, taken from the end, and so does MPI's thread. */
static yoke_status add_devices(yoke_runtime *runtime, const yoke_options *options, bool use_cores,
                               const struct gpu_card cards[], int gpus)
{
    YOKE_REQUIRE(gpus <= STARPU_MAXCUDADEVS, YOKE_ERR_INPUT,
                 "this StarPU drives at most %d GPUs; lower --gpus", STARPU_MAXCUDADEVS);
    struct machine *machine = &runtime->machine;
    const int all = machine->core_count;
    const size_t most = (size_t)all + (size_t)options->cpu_teams + (size_t)gpus;
    runtime->devices = calloc(most, sizeof *runtime->devices);
    runtime->workers = calloc(most, sizeof *runtime->workers);
    runtime->peers = calloc((size_t)yoke_ranks(), sizeof *runtime->peers);
    REQUIRE_MEMORY(runtime->devices && runtime->workers && runtime->peers);
    int nodes[MOST_GPUS];
    for (int g = 0; g < gpus; g++)
        nodes[g] = cards[g].node;
    seat_drivers(machine->cores, all, nodes, gpus);

    const int free_cores = all > gpus ? all - gpus : 1;
    const int allowed = !use_cores ? 0 : options->cpus ? least(options->cpus, all) : all;
    const bool spare_one = yoke_ranks() > 1 && free_cores >= CORES_TO_SPARE_ONE;
    const int computing = least(allowed, free_cores - spare_one);
    const bool apart = options->team_per_core && !runtime->scheduler.starpu;
    if (use_cores)
        add_teams(runtime, computing, options->cpu_teams ?: apart ? computing : 0);
    runtime->helper = !use_cores && options->host_tasks;
    if (runtime->helper) /* With no memory, it is never given a piece. */
        add_team(runtime, 0, 1, 1);
    if (!runtime->scheduler.starpu)
        runtime->spare_cores = least(allowed - computing, all - free_cores);
    YOKE_REQUIRE(runtime->worker_count <= STARPU_MAXCPUS, YOKE_ERR_INPUT,
                 "this StarPU runs at most %d CPU workers; lower --cpus", STARPU_MAXCPUS);
    add_gpus(runtime, cards, gpus);
    /* Failing a free core, a team's leader gives way as soon as it runs out of work. */
    runtime->idle_core = machine->cores[computing < free_cores ? free_cores - 1 : 0].number;
    return YOKE_OK;
}

static void meet_peers(yoke_runtime *runtime)
{
    struct peer own = {.helper = runtime->helper,
                       .teams = runtime->team_count,
                       .gpus = runtime->device_count - runtime->team_count};
    for (int d = 0; d < runtime->device_count; d++)
        own.guess += runtime->devices[d].guess;
    world_gather(ALL_RANKS, &own, sizeof own, runtime->peers);
    for (const struct peer *peer = runtime->peers; peer < runtime->peers + yoke_ranks(); peer++)
        runtime->peer_kinds |=
            1U << ((peer->teams && !peer->helper ? KIND_CPU : 0) | (peer->gpus ? KIND_GPU : 0));
}

static void name_devices(yoke_runtime *runtime)
{
    int next[2] = {0, 0};
    for (int rank = 0; rank < yoke_rank(); rank++) {
        next[0] += runtime->peers[rank].teams;
        next[1] += runtime->peers[rank].gpus;
    }
    for (int d = 0; d < runtime->device_count; d++) {
        yoke_device_info *info = &runtime->devices[d].info;
        snprintf(info->name, sizeof info->name, "%s%d", info->gpu ? "gpu" : "cpu",
                 next[info->gpu]++);
    }
}

yoke_status devices_plan(yoke_runtime *runtime, const yoke_options *options)
{
    YOKE_TRY(world_agree(ALL_RANKS, check_options(runtime, options)));
    YOKE_TRY(check_alike(runtime, options));
    const bool use_cores = !runtime->scheduler.no_cpus && options->cpus != YOKE_NONE;
    struct gpu_card cards[MOST_GPUS];
    int gpus = 0;
    YOKE_TRY(world_agree(ALL_RANKS, find_gpus(runtime, options, !use_cores, cards, &gpus)));
    if (world_agree(ALL_RANKS, runtime->notice[0] ? YOKE_FAIL(YOKE_ERR_INPUT, "%s", runtime->notice)
                                                  : YOKE_OK))
        snprintf(runtime->notice, sizeof runtime->notice, "%s", yoke_error());
    YOKE_TRY(share_cards(&runtime->machine, cards, &gpus, !use_cores));
    gpus = options->gpus > 0 ? least(gpus, options->gpus) : gpus;
    YOKE_TRY(world_agree(ALL_RANKS, add_devices(runtime, options, use_cores, cards, gpus)));

    meet_peers(runtime);
    name_devices(runtime);
    return world_agree(ALL_RANKS, devices_apply_settings(runtime, options->split, options->slow));
}
