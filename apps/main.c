/* The yoke command: picks an app or tool. */
#include "apps/commands.h"
#include "apps/common/frame.h"

#include <stdio.h>
#include <string.h>

static void print_help(void)
{
    puts(
        "Usage: yoke COMMAND [FILE] [OPTION...]\n"
        "Runs one workload on the cores and GPUs of this machine, or of all ranks under mpirun.\n");
    for (const struct command *command = COMMANDS; command->name; command++)
        printf("  %-12s%s\n", command->name, command->summary);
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
    const struct command *command = command_named(argv[1]);
    YOKE_REQUIRE(command, YOKE_ERR_INPUT, "unknown command '%s'; 'yoke --help' lists them",
                 argv[1]);
    run->app = command->name;
    snprintf(run->command, sizeof run->command, "yoke %s", command->name);
    return command->main(run, argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    return frame_main("yoke", dispatch, argc, argv);
}
