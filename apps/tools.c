/* The commands that only list things. */
#include "apps/commands.h"
#include "apps/common/options.h"
#include "codelets/common/simd_level.h"

#include <stdio.h>

yoke_status devices_main(struct run *run, int argc, char **argv)
{
    const struct argp argp = {.doc = "Lists the devices that a run with these options would use."};
    YOKE_TRY(options_parse(run, &argp, nullptr, nullptr, argc, argv));
    if (run->helped)
        return YOKE_OK;
    YOKE_REQUIRE(!run->report && !run->trace, YOKE_ERR_INPUT,
                 "--report and --trace are for apps, and 'devices' runs nothing");
    YOKE_TRY(run_start(run));
    yoke_run_info info;
    YOKE_TRY(yoke_describe(run->runtime, &info));

    printf("%-8s%-12s%12s  %s\n", "device", "cores", "memory", "model");
    for (int d = 0; d < info.device_count; d++) {
        const yoke_device_info *device = &info.devices[d];
        printf("%-8s%-12s%8.1f GiB  %s", device->name, device->cores,
               (double)device->memory / 0x1p30, device->model);
        if (!device->gpu && device->rank == 0)
            printf(" (%s)", simd_name(simd_level()));
        if (yoke_ranks() > 1)
            printf(", rank %d", device->rank);
        printf("\n");
    }
    return YOKE_OK;
}

yoke_status schedulers_main(struct run *run, int argc, char **argv)
{
    const struct argp argp = {.doc = "Lists the choices for --sched."};
    YOKE_TRY(options_parse_tool(run, &argp, nullptr, argc, argv));
    const char *summary = nullptr;
    const char *name = nullptr;
    for (int i = 0; !run->helped && (name = yoke_scheduler_name(i, &summary)); i++)
        printf("%-34s%s\n", name, summary);
    return YOKE_OK;
}
