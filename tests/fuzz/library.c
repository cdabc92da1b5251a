/* The library's parsers. What they accept must be fit for use. */
#include "partition/split.h"
#include "runtime/cache.h"
#include "runtime/devices.h"
#include "runtime/limits.h"
#include "tests/fuzz/targets.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEVICES = 4, TEXT_BYTES = 8192 };

static void insist(bool holds)
{
    if (!holds)
        abort();
}

/* Every item must go to a device with room for it. */
static void assert_splits(const double shares[], int count)
{
    const int64_t capacity[DEVICES] = {1000, 10, 0, 1000};
    struct speed speeds[DEVICES];
    int64_t items[DEVICES];
    int64_t left = 1000;
    insist(split_by_rates(left, count, shares, capacity, speeds, items));
    for (int d = 0; d < count; left -= items[d++])
        insist(items[d] >= 0 && items[d] <= capacity[d]);
    insist(left == 0);
}

static char *as_text(const void *input, size_t size)
{
    static char text[TEXT_BYTES];
    snprintf(text, sizeof text, "%.*s", (int)size, (const char *)input);
    return text;
}

/* gpu1 is another rank's. */
yoke_status try_devices(const void *input, size_t size)
{
    struct device devices[] = {{.info = {"cpu0", .slowdown = 1}},
                               {.info = {"cpu1", .slowdown = 1}},
                               {.info = {"gpu0", .slowdown = 1}}};
    yoke_runtime runtime = {
        .devices = devices, .device_count = 3, .peers = &(struct peer){.teams = 2, .gpus = 2}};
    char *rest = as_text(input, size);
    const char *split = strsep(&rest, "\n");
    const char *slow = strsep(&rest, "\n");
    YOKE_TRY(devices_apply_settings(&runtime, split[0] ? split : nullptr,
                                    slow && slow[0] ? slow : nullptr));
    double shares[DEVICES];
    for (int d = 0; d < runtime.device_count; d++) {
        shares[d] = devices[d].share;
        insist(shares[d] >= 0 && shares[d] < 1.02);
        insist(devices[d].info.slowdown >= 1 && devices[d].info.slowdown <= 1e4);
    }
    assert_splits(shares, runtime.device_count);
    return YOKE_OK;
}

/* No fuzzer would find the checksum, so the input is also stored as numbers, which gives it one. */
yoke_status try_cache(const void *input, size_t size)
{
    double numbers[1 + DEVICES] = {};
    put_file("in", input, size);
    if (!cache_load("in", 1, numbers, 1 + DEVICES)) {
        memcpy(numbers, input, size < sizeof numbers ? size : sizeof numbers);
        cache_store("in", 1, numbers, 1 + DEVICES);
    }
    YOKE_REQUIRE(cache_load("in", 1, numbers, 1 + DEVICES), YOKE_ERR_INPUT, "it is passed over");
    insist(isfinite(numbers[0]));
    assert_splits(numbers + 1, DEVICES);
    return YOKE_OK;
}

yoke_status try_limits(const void *input, size_t size)
{
    static const char *const FILES[] = {"proc/self/cgroup",
                                        "proc/meminfo",
                                        "sys/fs/cgroup/cpu.max",
                                        "sys/fs/cgroup/a/memory.max",
                                        "sys/fs/cgroup/a/cpu.cfs_quota_us",
                                        "sys/fs/cgroup/a/cpu.cfs_period_us"};
    YOKE_REQUIRE(!memmem(input, size, "..", 2), YOKE_ERR_INPUT, "it may name another folder");
    char *rest = as_text(input, size);
    for (size_t f = 0; f < sizeof FILES / sizeof *FILES; f++) {
        char path[64];
        const char *text = strsep(&rest, "\f") ?: "";
        snprintf(path, sizeof path, "%s", FILES[f]);
        cache_make_folders(path);
        put_file(path, text, strlen(text));
    }
    const struct limits limits = limits_read(".");
    insist(limits.cores >= 1 && limits.memory <= UINT64_C(1) << 62);
    return YOKE_OK;
}
