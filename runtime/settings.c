/* The options that give each device a number: "cpu0=0.1,gpu0=0.9" and "gpu0=40@100". */
#include "runtime/devices.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double MOST_SLOWDOWN = 1e4;

struct setting {
    struct device *device;
    struct device stand_in; /* for a device of another rank, which checks the entry itself */
    double value;
    int64_t step; /* -1 without "@STEP" */
};

static bool is_named(const struct device *device, const char *name, size_t length)
{
    return strlen(device->info.name) == length && strncmp(device->info.name, name, length) == 0;
}

static struct device *find_device(yoke_runtime *runtime, const char *name, size_t length,
                                  struct device *stand_in)
{
    for (int d = 0; d < runtime->device_count; d++)
        if (is_named(&runtime->devices[d], name, length))
            return &runtime->devices[d];

    const bool gpu = name[0] == 'g';
    const long number = length > 3 ? strtol(name + 3, nullptr, 10) : -1;
    long count = 0;
    for (int rank = 0; rank < yoke_ranks(); rank++)
        count += gpu ? runtime->peers[rank].gpus : runtime->peers[rank].teams;
    stand_in->info.slowdown = 1;
    snprintf(stand_in->info.name, sizeof stand_in->info.name, "%s%d", gpu ? "gpu" : "cpu",
             (int)number);
    return number >= 0 && number < count && is_named(stand_in, name, length) ? stand_in : nullptr;
}

/* Read one entry, and advance `*text` to the next or to nullptr. */
static yoke_status next_setting(yoke_runtime *runtime, const char *option, const char *form,
                                const char **text, struct setting *out)
{
    const char *entry = *text;
    const int length = (int)strcspn(entry, ",");
    const size_t name_length = strcspn(entry, "=,");
    *text = entry[length] ? entry + length + 1 : nullptr;
    *out = (struct setting){.step = -1};

    const char *number = entry + name_length + (entry[name_length] == '=');
    char *end = nullptr;
    out->value = strtod(number, &end);
    bool valid = end != number && isfinite(out->value);
    if (valid && *end == '@' && strchr(form, '@')) {
        number = end + 1;
        out->step = strtoll(number, &end, 10);
        valid = end != number && out->step >= 0;
    }
    YOKE_REQUIRE(valid && end == entry + length, YOKE_ERR_INPUT, "%s: '%.*s' is not %s", option,
                 length, entry, form);

    out->device = find_device(runtime, entry, name_length, &out->stand_in);
    YOKE_REQUIRE(out->device, YOKE_ERR_INPUT,
                 "%s: this run has no device '%.*s'; 'yoke devices' lists them", option,
                 (int)name_length, entry);
    return YOKE_OK;
}

static yoke_status apply_split(yoke_runtime *runtime, const char *text)
{
    double sum = 0;
    while (text) {
        struct setting setting;
        YOKE_TRY(next_setting(runtime, "--split", "DEVICE=SHARE", &text, &setting));
        YOKE_REQUIRE(setting.value >= 0 && setting.device->share == 0, YOKE_ERR_INPUT,
                     "--split: give %s one share, from 0 to 1", setting.device->info.name);
        setting.device->share = setting.value;
        sum += setting.value;
    }
    YOKE_REQUIRE(fabs(sum - 1) < 0.0101, YOKE_ERR_INPUT,
                 "--split: the shares add up to %g, and must add up to 1", sum);
    runtime->hand_split = true;
    return YOKE_OK;
}

static yoke_status apply_slow(yoke_runtime *runtime, const char *text)
{
    while (text) {
        struct setting setting;
        YOKE_TRY(next_setting(runtime, "--slow", "DEVICE=FACTOR[@STEP]", &text, &setting));
        yoke_device_info *info = &setting.device->info;
        YOKE_REQUIRE(setting.value >= 1 && setting.value <= MOST_SLOWDOWN && info->slowdown == 1,
                     YOKE_ERR_INPUT, "--slow: give %s one factor, from 1 to %g", info->name,
                     MOST_SLOWDOWN);
        info->slowdown = setting.value;
        setting.device->slow_from = setting.step;
    }
    return YOKE_OK;
}

yoke_status devices_apply_settings(yoke_runtime *runtime, const char *split, const char *slow)
{
    if (split)
        YOKE_TRY(apply_split(runtime, split));
    return apply_slow(runtime, slow);
}
