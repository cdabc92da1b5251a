#include "runtime/engine.h"

#include "runtime/gpu.h"
#include "runtime/models.h"
#include "runtime/team.h"
#include "sched/policy.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VARIABLES = 12 };

struct engine {
    struct models models;
    bool started;
    struct {
        const char *name;
        char *before;
    } variables[MOST_VARIABLES];
    int variable_count;
};

/* Some of StarPU's settings exist only as environment variables. The stop restores them. */
static void set_variable(struct engine *engine, const char *name, const char *value)
{
    const char *before = getenv(name);
    engine->variables[engine->variable_count].name = name;
    engine->variables[engine->variable_count++].before = before ? strdup(before) : nullptr;
    setenv(name, value, 1);
}

/* The heteroprio policy starts afresh, because its file holds only 100 short names. */
static void reset_heteroprio(struct engine *engine)
{
    char names[sizeof engine->models.folder + sizeof engine->models.host + 16];
    snprintf(names, sizeof names, "%s/%s.heteroprio", engine->models.folder, engine->models.host);
    remove(names);
    set_variable(engine, "STARPU_HETEROPRIO_DATA_FILE", names);
}

static void set_variables(struct engine *engine, const yoke_runtime *runtime)
{
    const yoke_options *options = &runtime->options;
    if (!getenv("YOKE_DEBUG"))
        set_variable(engine, "STARPU_SILENT", "1");
    set_variable(engine, "STARPU_PERF_MODEL_DIR", engine->models.folder);
    set_variable(engine, "STARPU_HOSTNAME", engine->models.host);
    set_variable(engine, "STARPU_WORKERS_NOBIND", "1");
    set_variable(engine, "STARPU_NWORKER_PER_CUDA", "1");
    set_variable(engine, "STARPU_USE_NUMA", "0");
    set_variable(engine, "STARPU_MPI_NOBIND", "1");
    /* StarPU scans the PCI bus to find where GPUs are, which is a third of a start without them. */
    if (runtime->device_count == runtime->team_count && !getenv("HWLOC_COMPONENTS"))
        set_variable(engine, "HWLOC_COMPONENTS", "-linux:pci,-linux:io,-pci");
    if (runtime->scheduler.starpu)
        reset_heteroprio(engine);
    else
        set_variable(engine, "STARPU_CUDA_PIPELINE", (char[]){'0' + POLICY_PIPELINE, 0});
    if (options->gpu_memory) {
        char mebibytes[32];
        snprintf(mebibytes, sizeof mebibytes, "%" PRIu64, (options->gpu_memory >> 20) + 64);
        set_variable(engine, "STARPU_LIMIT_CUDA_MEM", mebibytes);
    }
}

static void configure(const yoke_runtime *runtime, struct starpu_conf *conf)
{
    starpu_conf_init(conf);
    starpu_conf_noworker(conf);
    conf->precedence_over_environment_variables = 1;
    conf->catch_signals = 0;
    conf->reserve_ncpus = 0;
    conf->ncuda = runtime->device_count - runtime->team_count;
    conf->ncpus = runtime->worker_count - conf->ncuda;
    conf->use_explicit_workers_cuda_gpuid = 1;
    for (int g = 0; g < conf->ncuda; g++)
        conf->workers_cuda_gpuid[g] = (unsigned)runtime->devices[runtime->team_count + g].card;
    conf->bus_calibrate = !runtime->engine->models.calibrated;
    conf->sched_policy_name = runtime->scheduler.starpu ? runtime->scheduler.name : nullptr;
    conf->sched_policy = runtime->scheduler.starpu ? nullptr : policy_start();
}

static yoke_status match_workers(yoke_runtime *runtime)
{
    int seen[2] = {0, 0};
    for (int w = 0; w < runtime->worker_count; w++) {
        struct worker *worker = &runtime->workers[w];
        const bool gpu = worker->device->info.gpu;
        worker->id =
            starpu_worker_get_by_type(gpu ? STARPU_CUDA_WORKER : STARPU_CPU_WORKER, seen[gpu]++);
        YOKE_REQUIRE(worker->id >= 0, YOKE_ERR_RUN,
                     "StarPU did not start %s; unset the STARPU_ variables in the environment",
                     worker->device->info.name);
        runtime->worker_of[worker->id] = worker;
    }
    return YOKE_OK;
}

static void open_worker(void *context)
{
    yoke_runtime *runtime = context;
    struct worker *worker = runtime->worker_of[starpu_worker_get_id()];
    struct device *device = worker->device;
    machine_pin(&runtime->machine, worker->cores[0].number);
    policy_guess(worker->id, device->guess);
    const yoke_status status = device->info.gpu ? gpu_open(device->card, &worker->gpu,
                                                           &device->info.memory, &device->can_spill)
                                                : team_open(runtime, worker);
    if (status != YOKE_OK)
        runtime_fail(runtime, "%s: %s", device->info.name, yoke_error());
    if (device->info.gpu)
        device->info.memory /= (uint64_t)device->holders;
    const uint64_t cap = runtime->options.gpu_memory;
    if (device->info.gpu && cap && cap < device->info.memory)
        device->info.memory = cap;
}

static void close_worker(void *context)
{
    const yoke_runtime *runtime = context;
    struct worker *worker = runtime->worker_of[starpu_worker_get_id()];
    if (worker) {
        gpu_close(worker->gpu);
        team_close(worker->team);
    }
}

yoke_status engine_start(yoke_runtime *runtime)
{
    struct engine *engine = runtime->engine = calloc(1, sizeof *engine);
    REQUIRE_MEMORY(engine);
    YOKE_TRY(models_open(&engine->models, runtime->device_count - runtime->team_count,
                         runtime->options.no_cache && runtime->scheduler.starpu));
    set_variables(engine, runtime);
    struct starpu_conf conf;
    configure(runtime, &conf);

    const int result = starpu_init(&conf);
    engine->started = result == 0;
    models_unlock(&engine->models, engine->started);
    YOKE_REQUIRE(engine->started, YOKE_ERR_RUN, "StarPU cannot start: %s", strerror(-result));
    starpu_malloc_set_align(256);
    YOKE_TRY(match_workers(runtime));

    policy_keep_awake(1);
    starpu_execute_on_each_worker(open_worker, runtime, STARPU_CPU | STARPU_CUDA);
    policy_keep_awake(-1);
    return runtime_status(runtime);
}

void engine_stop(yoke_runtime *runtime)
{
    struct engine *engine = runtime->engine;
    if (!engine)
        return;
    if (engine->started) {
        policy_keep_awake(1);
        starpu_execute_on_each_worker(close_worker, runtime, STARPU_CPU | STARPU_CUDA);
        models_lock(&engine->models);
        starpu_shutdown();
        policy_keep_awake(-1);
    }
    models_close(&engine->models);
    for (int i = 0; i < engine->variable_count; i++) {
        if (engine->variables[i].before)
            setenv(engine->variables[i].name, engine->variables[i].before, 1);
        else
            unsetenv(engine->variables[i].name);
        free(engine->variables[i].before);
    }
    free(engine);
}

/* One large element, because StarPU counts elements in 32 bits. */
static starpu_data_handle_t register_bytes(size_t bytes, size_t allocated)
{
    starpu_data_handle_t handle = nullptr;
    starpu_vector_data_register_allocsize(&handle, -1, 0, 1, bytes, allocated);
    return handle;
}

starpu_data_handle_t engine_buffer(size_t bytes)
{
    return register_bytes(bytes, bytes);
}

starpu_data_handle_t engine_pooled_buffer(size_t bytes)
{
    size_t allocated = 256;
    while (allocated < bytes)
        allocated *= 2;
    return register_bytes(bytes, allocated);
}

void engine_allocate(starpu_data_handle_t handle, unsigned node)
{
    policy_keep_awake(1);
    starpu_data_acquire_on_node(handle, (int)node, STARPU_W);
    starpu_data_release_on_node(handle, (int)node);
    policy_keep_awake(-1);
}

void engine_free(starpu_data_handle_t *handle)
{
    if (!*handle)
        return;
    policy_keep_awake(1);
    starpu_data_unregister_no_coherency(*handle);
    policy_keep_awake(-1);
    *handle = nullptr;
}

uint32_t engine_mask(const struct device *device)
{
    return engine_node(device) < 32 ? UINT32_C(1) << engine_node(device) : 0;
}

unsigned engine_node(const struct device *device)
{
    return starpu_worker_get_memory_node((unsigned)device->worker->id);
}
