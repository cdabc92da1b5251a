/* What a submission costs beyond the StarPU task that it makes, and memory over a million steps.
 *
 *   build/bench/overhead cpu|gpu|memory
 *
 * A chain of empty dependent tasks runs on one worker, through Yoke and through StarPU alone. */
#include "yoke.h"

#include <malloc.h>
#include <starpu.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum { TASKS = 100000, ROUNDS = 3, STEPS = 1000000 };

/* Microseconds for each task: until all have finished, and of the submitting thread's time. */
struct cost {
    double wall, caller;
};

static struct cost clocks(void)
{
    struct timespec wall;
    struct timespec caller;
    clock_gettime(CLOCK_MONOTONIC, &wall);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &caller);
    return (struct cost){(1e6 * (double)wall.tv_sec + 1e-3 * (double)wall.tv_nsec) / TASKS,
                         (1e6 * (double)caller.tv_sec + 1e-3 * (double)caller.tv_nsec) / TASKS};
}

static struct cost since(struct cost start)
{
    const struct cost now = clocks();
    return (struct cost){now.wall - start.wall, now.caller - start.caller};
}

static void empty_call(const yoke_call *call)
{
    (void)call;
}

static void empty_task(void *buffers[], void *argument)
{
    (void)buffers, (void)argument;
}

static yoke_status time_starpu(bool gpu, struct cost *out)
{
    static struct starpu_codelet codelet = {.cpu_funcs = {empty_task},
                                            .cuda_funcs = {empty_task},
                                            .cuda_flags = {STARPU_CUDA_ASYNC},
                                            .nbuffers = 1,
                                            .modes = {STARPU_RW}};
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    starpu_conf_noworker(&conf);
    conf.ncpus = !gpu;
    conf.ncuda = gpu;
    conf.sched_policy_name = "eager";
    YOKE_REQUIRE(starpu_init(&conf) == 0, YOKE_ERR_RUN, "StarPU cannot start");
    double value = 0;
    starpu_data_handle_t handle = nullptr;
    starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)&value, sizeof value);

    const struct cost start = clocks();
    int refused = 0;
    for (int i = 0; i < TASKS; i++) {
        struct starpu_task *task = starpu_task_create();
        task->cl = &codelet;
        task->handles[0] = handle;
        refused |= starpu_task_submit(task);
    }
    starpu_task_wait_for_all();
    *out = since(start);
    starpu_data_unregister(handle);
    starpu_shutdown();
    YOKE_REQUIRE(!refused, YOKE_ERR_RUN, "StarPU refused a task");
    return YOKE_OK;
}

static yoke_status start(const yoke_options *options, yoke_runtime **runtime, yoke_array *arrays[2])
{
    yoke_domain *domain = nullptr;
    YOKE_TRY(yoke_start(options, runtime));
    YOKE_TRY(yoke_domain_create(*runtime, &(yoke_domain_spec){.count = 64, .halo = 1}, &domain));
    YOKE_TRY(yoke_array_create(domain, sizeof(double), &arrays[0]));
    return yoke_array_create(domain, sizeof(double), &arrays[1]);
}

static yoke_status time_yoke(bool gpu, struct cost *out)
{
    static const yoke_codelet codelet = {"empty", empty_call, empty_call, .access = {YOKE_UPDATE}};
    yoke_runtime *runtime = nullptr;
    yoke_array *arrays[2];
    YOKE_TRY(
        start(&(yoke_options){.scheduler = gpu ? "gpu" : "cpu", .cpus = !gpu}, &runtime, arrays));
    const struct cost begun = clocks();
    for (int i = 0; i < TASKS; i++)
        YOKE_TRY(yoke_submit(&(yoke_task){&codelet, {arrays[0]}, nullptr}));
    YOKE_TRY(yoke_wait(runtime));
    *out = since(begun);
    yoke_stop(&runtime);
    return YOKE_OK;
}

/* Two teams exchange halos at every step, so nothing is batched. */
static yoke_status watch_memory(void)
{
    static const yoke_codelet codelet = {"empty", empty_call, .access = {YOKE_HALO, YOKE_WRITE}};
    const yoke_options options = {"static", "cpu0=0.5,cpu1=0.5", .gpus = YOKE_NONE, .cpus = 2,
                                  .cpu_teams = 2};
    yoke_runtime *runtime = nullptr;
    yoke_array *arrays[2];
    YOKE_TRY(start(&options, &runtime, arrays));
    const yoke_task task = {&codelet, {arrays[0], arrays[1]}, nullptr};
    const yoke_loop loop = {&task, 1, {{arrays[0], arrays[1]}}, .iterations = STEPS / 10};
    for (int tenth = 1; tenth <= 10; tenth++) {
        YOKE_TRY(yoke_repeat(&loop, nullptr));
        YOKE_TRY(yoke_wait(runtime));
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        printf("after %7d steps: %zu KiB of heap in use, peak resident %ld KiB\n",
               tenth * (STEPS / 10), mallinfo2().uordblks / 1024, usage.ru_maxrss);
    }
    yoke_stop(&runtime);
    return YOKE_OK;
}

static yoke_status run(const char *what)
{
    if (strcmp(what, "memory") == 0)
        return watch_memory();
    const bool gpu = strcmp(what, "gpu") == 0;
    YOKE_REQUIRE(gpu || strcmp(what, "cpu") == 0, YOKE_ERR_INPUT, "give cpu, gpu or memory");
    setenv("STARPU_SILENT", "1", 0);
    for (int round = 0; round < ROUNDS; round++) {
        struct cost yoke;
        struct cost starpu;
        YOKE_TRY(time_yoke(gpu, &yoke));
        YOKE_TRY(time_starpu(gpu, &starpu));
        printf("%s: us a task, Yoke against StarPU: %.2f, %.2f to finish; %.2f, %.2f to submit\n",
               what, yoke.wall, starpu.wall, yoke.caller, starpu.caller);
    }
    return YOKE_OK;
}

int main(int argc, char **argv)
{
    if (run(argc > 1 ? argv[1] : "") == YOKE_OK)
        return 0;
    fprintf(stderr, "overhead: %s\n", yoke_error());
    return 1;
}
