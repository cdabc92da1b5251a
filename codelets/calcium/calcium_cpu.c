#include "codelets/calcium/calcium_math.h"

enum {
    BAND = 8192,             /* voxels of a plane, so that those of three stay in a core's cache */
    CACHED_VOXELS = 1 << 20, /* beyond which stores bypass the caches */
};

static inline bool are_open(const uint8_t *bytes)
{
    uint64_t word = 0x3f3f3f3f3f3f3f3f;
    memcpy(&word, bytes, LANES);
    return word == 0x3f3f3f3f3f3f3f3f;
}

/* A slice is some bands of planes, with a band's planes in a row. */
HOST_DEVICE void advance(const yoke_call *call, bool full, bool stream)
{
    const struct calcium_args args = *(const struct calcium_args *)call->args;
    const struct views views = views_of(call);
    const int64_t groups = args.pitch / CALCIUM_ALIGNMENT;
    /* A piece's edge is one plane, which must still give every thread some slices. */
    const int64_t cached = (args.pitch - 1) / BAND + 1;
    const int64_t shared = (call->slices / 4 - 1) / call->count + 1;
    const int64_t bands = cached > shared ? cached : shared;
    const int64_t end = slice_start(call, call->slice + 1, bands * call->count);
    for (int64_t part = slice_start(call, call->slice, bands * call->count); part < end; part++) {
        const int64_t item = part % call->count;
        const int64_t band = part / call->count;
        const struct plane plane =
            plane_of(&views, &args, item, (int)((call->first + item) % args.nz));
        const int last = (int)((band + 1) * groups / bands) * CALCIUM_ALIGNMENT;
        for (int voxel = (int)(band * groups / bands) * CALCIUM_ALIGNMENT;
             !plane.idle && voxel < last; voxel += LANES) {
            if (are_open(plane.bytes + voxel))
                advance_voxels(&plane, &args, voxel, full, true, stream);
            else
                advance_voxels(&plane, &args, voxel, full, false, stream);
        }
    }
    if (stream)
        lanes_fence();
}

static bool streams(const yoke_call *call)
{
    return call->count * ((const struct calcium_args *)call->args)->pitch > CACHED_VOXELS;
}

CPU_KERNEL(calcium_fast)
{
    advance(call, false, streams(call));
}

CPU_KERNEL(calcium_full)
{
    advance(call, true, streams(call));
}

CPU_KERNEL(calcium_gate)
{
    const struct calcium_gating *args = call->args;
    const struct views views = views_of(call);
    for (int64_t item = 0; item < call->count; item++) {
        struct calcium_plane *plane = VIEW_ITEM(struct calcium_plane, &views, 1, item);
        for (int c = 0; is_gating(args, plane, call->first + item) && c < args->channels; c++)
            gate_channel(args, plane, VIEW_ITEM(const double, &views, FAST, item),
                         call->views[2].data, c);
        plane->steps++;
    }
}

CPU_KERNEL(calcium_begin)
{
    const struct calcium_gating *args = call->args;
    const struct views views = views_of(call);
    for (int64_t item = 0; item < call->count; item++)
        for (int voxel = 0; is_beginning(&views, item) && voxel < args->pitch; voxel++)
            rest_voxel(&views, args, item, (call->first + item) % args->nz, voxel);
}

CPU_KERNEL(calcium_survey)
{
    const int pitch = ((const struct calcium_args *)call->args)->pitch;
    const struct views views = views_of(call);
    for (int64_t item = 0; item < call->count; item++) {
        struct calcium_sums sums = {};
        for (int voxel = 0; voxel < pitch; voxel++)
            survey_voxel(&views, pitch, item, voxel, &sums);
        *VIEW_ITEM(struct calcium_sums, &views, HELD_OTHER, item) = sums;
    }
}
