/* The yoke command: picks an app or tool, and turns its outcome into an exit status. */
#include "apps/commands.h"
#include "apps/common/guard.h"

#include <stdio.h>
#include <string.h>

static const struct command {
    const char *name;
    const char *summary;
    yoke_status (*main)(struct run *run, int argc, char **argv);
} COMMANDS[] = {
    {"stencil", "the 3D heat equation", stencil_main},
    {"nbody", "all-pairs gravity", nbody_main},
    {"mc3", "Bayesian phylogenetics, from a MrBayes file", mc3_main},
    {"lnl", "the likelihood of one tree", lnl_main},
    {"devices", "list the cores and GPUs that a run would use", devices_main},
    {"schedulers", "list the choices for --sched", schedulers_main},
};
enum { COMMAND_COUNT = sizeof COMMANDS / sizeof *COMMANDS };

static void print_help(void)
{
    puts(
        "Usage: yoke COMMAND [FILE] [OPTION...]\n"
        "Runs one workload on the cores and GPUs of this machine, or of all ranks under mpirun.\n");
    for (int i = 0; i < COMMAND_COUNT; i++)
        printf("  %-12s%s\n", COMMANDS[i].name, COMMANDS[i].summary);
    puts("\n'yoke COMMAND --help' lists a command's options.");
}

static yoke_status dispatch(struct run *run, int argc, char **argv)
{
    YOKE_REQUIRE(argc > 1, YOKE_ERR_INPUT, "no command given; 'yoke --help' lists them");
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help();
        return YOKE_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("yoke " YOKE_VERSION);
        return YOKE_OK;
    }
    for (int i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(argv[1], COMMANDS[i].name) == 0) {
            run->app = COMMANDS[i].name;
            return COMMANDS[i].main(run, argc - 1, argv + 1);
        }
    return YOKE_FAIL(YOKE_ERR_INPUT, "unknown command '%s'; 'yoke --help' lists them", argv[1]);
}

int main(int argc, char **argv)
{
    struct run run = run_begin();
    guard_catch_requests();
    /* First, so that MPI's own account of a failed start is not held back. */
    yoke_status status = yoke_join();
    const bool alone = status == YOKE_OK && yoke_ranks() == 1;
    guard_start();
    if (yoke_rank() > 0 && !freopen("/dev/null", "w", stdout))
        status = YOKE_FAIL(YOKE_ERR_RUN, "cannot open /dev/null");
    if (status == YOKE_OK)
        status = dispatch(&run, argc, argv);
    if (status == YOKE_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = YOKE_FAIL(YOKE_ERR_RUN, "cannot write to standard output");

    const int failure = run.signal ? 128 + run.signal : status == YOKE_ERR_RUN ? 1 : 2;
    if (status != YOKE_OK && !alone)
        yoke_abort(failure, guard_say);
    if (status != YOKE_OK)
        guard_say(yoke_error());
    run_end(&run);
    guard_stop(status == YOKE_OK);
    return status == YOKE_OK ? 0 : failure;
}
