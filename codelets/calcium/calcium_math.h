#ifndef CODELETS_CALCIUM_MATH_H
#define CODELETS_CALCIUM_MATH_H

#include "codelets/calcium/calcium.h"
#include "codelets/common/draws.h"
#include "codelets/common/lanes_math.h"
#include "codelets/common/views.h"

enum { FAST, NEXT_FAST, GEOMETRY, GATES, SLOW, NEXT_SLOW, FIXED }; /* the views of a step */
enum { HELD_SLOW = 1, HELD_FIXED, HELD_GEOMETRY, HELD_OTHER };     /* of a beginning, or a survey */
enum { SIDES = 6 };

/** One plane of a step. */
struct plane {
    const double *fast, *slow;
    double *next_fast, *next_slow, *troponin;
    const uint32_t *words;
    const uint8_t *bytes;
    const struct calcium_channel *channels; /**< nullptr unless they border it */
    bool idle;
};

/** `z` is the item's plane within its run. */
HOST_DEVICE struct plane plane_of(const struct views *views, const struct calcium_args *args,
                                  int64_t item, int z)
{
    const uint32_t *words = VIEW_ITEM(const uint32_t, views, GEOMETRY, item);
    const bool gated = z == args->cleft || z == args->cleft + 1;
    const struct plane plane = {
        VIEW_ITEM(const double, views, FAST, item),
        VIEW_ITEM(const double, views, SLOW, item),
        VIEW_ITEM(double, views, NEXT_FAST, item),
        VIEW_ITEM(double, views, NEXT_SLOW, item),
        VIEW_ITEM(double, views, FIXED, item),
        words,
        (const uint8_t *)(words + args->pitch),
        gated
            ? VIEW_ITEM(const struct calcium_plane, views, GATES, item + args->cleft - z)->channels
            : nullptr,
        VIEW_ITEM(const struct calcium_plane, views, GATES, item)->run == 0};
    return plane;
}

/* Both kinds of item have two fields. */
HOST_DEVICE int side_offset(const struct calcium_args *args, int side)
{
    return (side % 2 ? 1 : -1) * (side < 2 ? 1 : side < 4 ? args->nx : 2 * args->pitch);
}

/** The sum of the differences to linked neighbours. With `open`, all are. */
HOST_DEVICE lanes differences(const struct calcium_args *args, const double *at, lanes_flags flags,
                              bool open)
{
    const lanes own = lanes_load(at);
    lanes sum = lanes_all(0);
    UNROLLED
    for (int side = 0; side < SIDES; side++) {
        const lanes beside = lanes_load(at + side_offset(args, side));
        sum += (open ? beside : lanes_if_flag(flags, 1U << side, beside, own)) - own;
    }
    return sum;
}

HOST_DEVICE lanes binding(struct calcium_buffer buffer, lanes calcium, lanes bound)
{
    return buffer.on * calcium * (buffer.total - bound) - buffer.off * bound;
}

/** What a voxel gains through its membranes. The voxel across one finds the same flux from the same
 * values. */
HOST_DEVICE double membrane_gain(const struct plane *plane, const struct calcium_args *args,
                                 int voxel, bool pumping)
{
    const uint32_t word = plane->words[voxel];
    const bool inside = plane->bytes[voxel] & IN_SR;
    const double *own = plane->fast + voxel;
    double gain = 0;
    if (plane->channels && word >> CHANNEL_SHIFT)
        gain = plane->channels[(word >> CHANNEL_SHIFT) - 1].open * args->channel *
               (own[side_offset(args, 5 - inside)] - *own);
    for (int side = 0; pumping && (word & ALL_LINKS) >> side; side++) {
        if (!(word >> side & 1))
            continue;
        const double other = own[side_offset(args, side)];
        const double forward = args->pump[0] * (inside ? other * other : *own * *own);
        const double backward = args->pump[2] * (inside ? *own * *own : other * other);
        gain += (inside ? args->pump[4] : -args->pump[4]) *
                (forward * args->pump[1] - backward * args->pump[3]) /
                (forward + args->pump[1] + backward + args->pump[3]);
    }
    return gain;
}

/** Step the slow buffers, and return what they bind. They are not in the SR. */
HOST_DEVICE lanes advance_slow(const struct plane *plane, const struct calcium_args *args,
                               int voxel, lanes calcium, lanes_flags flags, bool open, bool stream)
{
    const lanes zero = lanes_all(0);
    const lanes troponin = lanes_load(plane->troponin + voxel);
    lanes bound[SLOW_FIELDS];
    lanes spread[SLOW_FIELDS];
    UNROLLED
    for (int f = 0; f < SLOW_FIELDS; f++) {
        bound[f] = lanes_load(plane->slow + (f * args->pitch + voxel));
        spread[f] = differences(args, plane->slow + (f * args->pitch + voxel), flags, open);
    }
    lanes all = binding(args->slow[TROPONIN],
                        open ? calcium : lanes_if_flag(flags, IN_SR | NO_TROPONIN, zero, calcium),
                        troponin);
    lanes_store(plane->troponin + voxel, troponin + all, false);
    UNROLLED
    for (int f = 0; f < SLOW_FIELDS; f++) {
        const lanes gain = binding(
            args->slow[f], open ? calcium : lanes_if_flag(flags, IN_SR, zero, calcium), bound[f]);
        lanes_store(plane->next_slow + (f * args->pitch + voxel),
                    bound[f] + (args->slow_spread[f] * spread[f] + gain), stream);
        all += gain;
    }
    return all;
}

/** Step the lanes from `voxel`. With `open`, all are plain cytosol with every link. */
HOST_DEVICE void advance_voxels(const struct plane *plane, const struct calcium_args *args,
                                int voxel, bool full, bool open, bool stream)
{
    const lanes_flags flags = lanes_load_flags(plane->bytes + voxel);
    const double *at = plane->fast + voxel;
    const lanes calcium = lanes_load(at);
    const lanes quick = lanes_load(at + args->pitch);
    const lanes spread[FAST_FIELDS] = {differences(args, at, flags, open),
                                       differences(args, at + args->pitch, flags, open)};
    lanes changes[2][FAST_FIELDS];
    UNROLLED
    for (int c = 0; c < 2; c++) {
        const lanes gain = binding(args->quick[c], calcium, quick);
        changes[c][FREE] = args->spread[c][FREE] * spread[FREE] - gain;
        changes[c][QUICK] = args->spread[c][QUICK] * spread[QUICK] + gain;
    }
    lanes change =
        open ? changes[0][FREE] : lanes_if_flag(flags, IN_SR, changes[1][FREE], changes[0][FREE]);
    if (full)
        change -= advance_slow(plane, args, voxel, calcium, flags, open, stream);
    for (int lane = 0; !open && (full || plane->channels) && lane < LANES; lane++)
        if ((plane->bytes[voxel + lane] & ALL_LINKS) != ALL_LINKS)
            LANE(change, lane) += membrane_gain(plane, args, voxel + lane, full);
    lanes_store(plane->next_fast + voxel, calcium + change, stream);
    lanes_store(plane->next_fast + (args->pitch + voxel),
                quick + (open ? changes[0][QUICK]
                              : lanes_if_flag(flags, IN_SR, changes[1][QUICK], changes[0][QUICK])),
                stream);
}

/* ---- Channels ---- */

HOST_DEVICE double chance_of(struct calcium_rate rate, double step, double calcium)
{
    return -expm1(-step * fmin(rate.most, fmax(rate.least, pow(calcium / rate.half, rate.power))));
}

/** Decide a channel's state for its plane's next step. Its draws depend only on the seed, the run
 * and the step. */
HOST_DEVICE void gate_channel(const struct calcium_gating *args, struct calcium_plane *plane,
                              const double *calcium, const int32_t *corners, int number)
{
    struct calcium_channel *channel = &plane->channels[number];
    const uint64_t run = (uint64_t)plane->run << 40;
    bool switches = false;
    if (plane->steps == 0) {
        struct draws draws = draws_for(args->seed, run, CALCIUM_MOST_CHANNELS);
        switches = args->opened == 1 ? number == draw_below(&draws, args->opened_among)
                                     : number < args->opened;
    } else if (!args->held) {
        double sum = 0;
        for (int y = 0; y < args->side; y++)
            for (int x = 0; x < args->side; x++)
                sum += calcium[corners[number] + y * args->nx + x];
        struct draws draws = draws_for(args->seed, run + (uint64_t)plane->steps, (uint32_t)number);
        switches =
            draw_uniform(&draws) <
            chance_of(channel->open > 0 ? args->closing : args->opening, args->step,
                      args->clamp >= 0 ? args->clamp : fmax(0.0, sum) / (args->side * args->side));
    }
    channel->open = switches ? 1 - channel->open : channel->open;
    channel->open_steps += channel->open;
    if (switches && channel->open > 0 && channel->openings++ == 0)
        channel->first = plane->steps + 1;
}

/** Whether an item is the one in which a run's channels are gated. */
HOST_DEVICE bool is_gating(const struct calcium_gating *args, const struct calcium_plane *plane,
                           int64_t item)
{
    return item % args->nz == args->cleft && plane->run > 0;
}

/* ---- Beginning and surveying ---- */

/** `z` is the item's plane within its run. */
HOST_DEVICE void rest_voxel(const struct views *views, const struct calcium_gating *args,
                            int64_t item, int64_t z, int voxel)
{
    const uint32_t *words = VIEW_ITEM(const uint32_t, views, HELD_GEOMETRY, item);
    const uint8_t byte = ((const uint8_t *)(words + args->pitch))[voxel];
    const bool cytosol = byte && !(byte & IN_SR);
    double *own = VIEW_ITEM(double, views, FAST, item) + voxel;
    for (ptrdiff_t f = 0; f < FAST_FIELDS; f++) {
        own[f * args->pitch] = byte ? args->rest[!cytosol][f] : 0;
        VIEW_ITEM(double, views, HELD_SLOW, item)
        [f * args->pitch + voxel] = cytosol ? args->slow_rest[f] : 0;
    }
    VIEW_ITEM(double, views, HELD_FIXED, item)
    [voxel] = cytosol && !(byte & NO_TROPONIN) ? args->slow_rest[TROPONIN] : 0;
    *own += z * args->pitch + voxel == args->puff_voxel ? args->puff : 0;
}

HOST_DEVICE bool is_beginning(const struct views *views, int64_t item)
{
    const struct calcium_plane *plane =
        VIEW_ITEM(const struct calcium_plane, views, HELD_OTHER, item);
    return plane->run > 0 && plane->steps == 0;
}

HOST_DEVICE void survey_voxel(const struct views *views, int pitch, int64_t item, int voxel,
                              struct calcium_sums *sums)
{
    const uint8_t *bytes =
        (const uint8_t *)(VIEW_ITEM(const uint32_t, views, HELD_GEOMETRY, item) + pitch);
    const double *own = VIEW_ITEM(const double, views, FAST, item) + voxel;
    const double *slow = VIEW_ITEM(const double, views, HELD_SLOW, item) + voxel;
    const double all = own[0] + own[pitch] + slow[0] + slow[pitch] +
                       VIEW_ITEM(const double, views, HELD_FIXED, item)[voxel];
    sums->cytosol += bytes[voxel] & IN_SR ? 0 : all;
    sums->sr += bytes[voxel] & IN_SR ? all : 0;
    sums->fluo += slow[pitch];
}

#endif
