/* Hand splits between the cores and the GPUs; or, with one kind, the first device and the rest. */
#include "apps/common/figures.h"
#include "apps/common/members.h"
#include "apps/compare/comparison.h"

#include <math.h>
#include <stdlib.h>

static const double NEAR[] = {0.5, 0.75, 1, 1.25, 1.5}; /* times the probe's smaller share */
enum { NEAR_COUNT = sizeof NEAR / sizeof *NEAR };

static bool is_swept(const struct comparison *comparison, const json_t *device)
{
    EACH (name, comparison->swept)
        if (json_equal(name, member(device, "name")))
            return true;
    return false;
}

double sweep_share(const struct comparison *comparison, const json_t *report)
{
    double share = 0;
    EACH (device, member(report, "devices"))
        share += is_swept(comparison, device) ? number_at(device, "final_share") : 0;
    return share;
}

/* A team that is kept only for the program's own steps can be given no piece. */
static bool computes(const json_t *device)
{
    return is_gpu(device) || number_at(device, "memory") > 0;
}

/* Each side divides its part as the probe did; or evenly, if that gave it nothing. */
static yoke_status add_split(struct comparison *comparison, double share)
{
    const json_t *devices = member(comparison->probe, "devices");
    double had[2] = {0, 0};
    double count[2] = {0, 0};
    EACH (device, devices) {
        had[is_swept(comparison, device)] += number_at(device, "final_share");
        count[is_swept(comparison, device)] += computes(device);
    }
    struct pool *pool = &comparison->pool;
    const char *options = "--sched static --split ";
    EACH (device, devices) {
        const bool side = is_swept(comparison, device);
        const double part = had[side] > 0 ? number_at(device, "final_share") / had[side]
                                          : computes(device) / count[side];
        REQUIRE_ROOM(options =
                         pool_format(pool, "%s%s%s=%.9f", options, device_index ? "," : "",
                                     text_at(device, "name"), part * (side ? share : 1 - share)));
    }
    YOKE_TRY(contender_add(comparison, pool_format(pool, "%.3g%%", 100 * share), options, true));
    comparison->contenders[comparison->count - 1].share = share;
    return YOKE_OK;
}

static yoke_status choose_sides(struct comparison *comparison)
{
    const json_t *devices = member(comparison->probe, "devices");
    size_t count[2] = {0, 0};
    EACH (device, devices)
        count[is_gpu(device)] += computes(device);
    YOKE_REQUIRE(count[0] + count[1] > 1, YOKE_ERR_INPUT,
                 "--sweep needs two devices; without a GPU, add --cpu-teams 2");
    const bool both = count[0] > 0 && count[1] > 0;
    REQUIRE_ROOM(comparison->swept = json_array());
    EACH (device, devices)
        if (computes(device) && (both ? !is_gpu(device) : json_array_size(comparison->swept) == 0))
            json_array_append(comparison->swept, member(device, "name"));
    return YOKE_OK;
}

yoke_status sweep_add(struct comparison *comparison, int points)
{
    YOKE_TRY(choose_sides(comparison));
    double *shares = nullptr;
    POOL_NEW(&comparison->pool, shares, points + NEAR_COUNT);
    int count = 0;
    for (; count < points; count++)
        shares[count] = (double)count / (points - 1);
    /* Beside a fast GPU, the whole peak lies within the first even step. */
    const double landed = sweep_share(comparison, comparison->probe);
    const double smaller = fmin(landed, 1 - landed);
    for (int i = 0; i < NEAR_COUNT && smaller < fmin(shares[1], 0.1); i++)
        shares[count++] = landed < 0.5 ? smaller * NEAR[i] : 1 - smaller * NEAR[i];
    qsort(shares, (size_t)count, sizeof *shares, ascending);
    for (int i = 0; i < count; i++)
        if (i == 0 || shares[i] - shares[i - 1] > 1e-4)
            YOKE_TRY(add_split(comparison, shares[i]));
    return YOKE_OK;
}
