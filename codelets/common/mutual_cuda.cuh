// Forces among bodies that are both the targets and the sources, with each pair computed once. The
// force defines pair_meet() for it; see pairs.h.
//
// A warp holds a tile of targets. In a round, a source for each lane goes once round the warp with
// its reaction. The rounds of all tiles lie in a line, and every warp takes an equal stretch of it.
// Sums are atomic and the arrays may be in main memory, so the work is done in scratch space.
#ifndef CODELETS_MUTUAL_CUDA_CUH
#define CODELETS_MUTUAL_CUDA_CUH

#include "codelets/common/launch.cuh"
#include "codelets/common/pairs.h"

namespace mutual
{
namespace
{ // Each force and precision has its own.

constexpr int EACH = sizeof(real) == sizeof(float) ? 8 : 4; // targets of a thread
constexpr int TILE = EACH * WARP;
constexpr int WARPS = 4, THREADS = WARPS * WARP;
constexpr int RESIDENT = 4; // blocks on a multiprocessor
constexpr int UNROLL = 4;
constexpr int RUN = 8;                         // rounds, after which a target's sums are handed in
constexpr int LONG_STRETCH = 128;              // rounds
constexpr int64_t FEWEST = 6144;               // bodies that fill a GPU this way
constexpr int GROUP = (1 << 19) / TILE * TILE; // bodies; two groups fit the scratch space
static_assert(2 * (sizeof(source) + 3 * sizeof(real)) * GROUP <= YOKE_SCRATCH_BYTES);

// One group that meets itself, or a full one that meets a later one.
struct meeting {
    int64_t firsts[2]; // in the call
    int counts[2];     // the second may be 0
    int room;          // for both, in whole tiles
    source *bodies;
    real *sums; // `room` for each axis
    struct law law;

    // The body in a slot; -1 in the padding.
    __device__ int64_t body_in(int slot) const
    {
        const int later = slot - counts[0];
        return later < 0 ? firsts[0] + slot : later < counts[1] ? firsts[1] + later : -1;
    }
    __host__ __device__ int tiles() const
    {
        return (int)divide_up(counts[0], TILE);
    }
    __host__ __device__ int end_round() const
    {
        return (int)divide_up(counts[0] + counts[1], WARP);
    }
    __host__ __device__ int first_round(int tile) const
    {
        return counts[1] ? counts[0] / WARP : tile * EACH;
    }
    __host__ __device__ int64_t rounds_before(int tile) const
    {
        return (int64_t)tile * (2 * end_round() - first_round(0) - first_round(tile - 1)) / 2;
    }
};

__global__ void convene(meeting meeting, const quad *bodies)
{
    const int slot = (int)(blockIdx.x * THREADS + threadIdx.x);
    if (slot >= meeting.room)
        return;
    const int64_t body = meeting.body_in(slot);
    meeting.bodies[slot] = pair_source(body < 0 ? pair_nobody() : bodies[body]);
    for (int k = 0; k < 3; k++)
        meeting.sums[k * meeting.room + slot] = 0;
}

// The meetings of the first group come first, and each body is in one of them.
__global__ void adjourn(meeting meeting, quad *pulls)
{
    const int slot = (int)(blockIdx.x * THREADS + threadIdx.x);
    const int64_t body = meeting.body_in(slot);
    if (body < 0)
        return;
    const bool fresh = meeting.firsts[0] == 0 && (meeting.counts[1] == 0 || body >= GROUP);
    quad pull = fresh ? quad{} : pulls[body];
    for (int k = 0; k < 3; k++)
        pull.at[k] += meeting.sums[k * meeting.room + slot];
    pulls[body] = pull;
}

__device__ __forceinline__ void hand_in(const meeting &meeting, int slot, fast sums[3])
{
    for (int k = 0; k < 3; k++) {
        atomicAdd(&meeting.sums[k * meeting.room + slot], (real)sums[k]);
        sums[k] = 0;
    }
}

__device__ void meet_tile(const meeting &meeting, int tile, int first, int end)
{
    // Each source is there twice, so that a lane finds them in a row.
    __shared__ source rings[WARPS][2 * WARP];
    const int lane = (int)threadIdx.x % WARP;
    source *ring = &rings[threadIdx.x / WARP][lane];
    targets own[EACH] = {};
#pragma unroll
    for (int e = 0; e < EACH; e++)
        pair_seat(&own[e], 0, meeting.bodies[tile * TILE + e * WARP + lane]);

    source next = meeting.bodies[first * WARP + lane];
    for (int round = first; round < end; round++) {
        __syncwarp();
        ring[0] = ring[WARP] = next;
        __syncwarp();
        next = meeting.bodies[min(round + 1, end - 1) * WARP + lane];
        fast reaction[3] = {};
#pragma unroll UNROLL
        for (int turn = 0; turn < WARP; turn++) {
            const source other = ring[turn];
#pragma unroll
            for (targets &body : own)
                pair_meet(&body, &other, meeting.law, reaction);
            for (fast &part : reaction)
                part = __shfl_sync(~0U, part, lane + 1);
        }
        // The tile's own bodies have felt each other as targets.
        if (round >= (tile + 1) * EACH)
            hand_in(meeting, round * WARP + lane, reaction);
        if (round % RUN == 0 || round + 1 == end)
#pragma unroll
            for (int e = 0; e < EACH; e++)
                hand_in(meeting, tile * TILE + e * WARP + lane, own[e].sums);
    }
}

__global__ void __launch_bounds__(THREADS, RESIDENT) meet(const __grid_constant__ meeting meeting)
{
    const int64_t warps = (int64_t)gridDim.x * WARPS;
    const int64_t warp = blockIdx.x * WARPS + threadIdx.x / WARP;
    const int64_t start = meeting.rounds_before(meeting.tiles()) * warp / warps;
    const int64_t end = meeting.rounds_before(meeting.tiles()) * (warp + 1) / warps;
    int tile = 0;
    for (int leap = 1 << (31 - __clz(meeting.tiles())); leap > 0; leap /= 2)
        if (tile + leap < meeting.tiles() && meeting.rounds_before(tile + leap) <= start)
            tile += leap;
    for (int64_t at = start; at < end; tile++) {
        const int first = meeting.first_round(tile) + (int)(at - meeting.rounds_before(tile));
        const int count = (int)min(end - at, (int64_t)(meeting.end_round() - first));
        meet_tile(meeting, tile, first, first + count);
        at += count;
    }
}

void hold(const yoke_call *call, int64_t one, int64_t other)
{
    const auto count_from = [call](int64_t first) {
        return (int)clamp(call->count - first, 0, GROUP);
    };
    meeting meeting = {};
    meeting.firsts[0] = one;
    meeting.firsts[1] = other;
    meeting.counts[0] = count_from(one);
    meeting.counts[1] = other > one ? count_from(other) : 0;
    meeting.room = (int)divide_up(meeting.counts[0] + meeting.counts[1], TILE) * TILE;
    meeting.bodies = static_cast<source *>(call->scratch);
    meeting.sums = reinterpret_cast<real *>(meeting.bodies + meeting.room);
    meeting.law = pair_law(call);

    const int64_t wave = (int64_t)device_attribute(cudaDevAttrMultiProcessorCount) * RESIDENT;
    const int64_t waves = meeting.rounds_before(meeting.tiles()) / wave / WARPS / LONG_STRETCH + 1;
    const auto blocks = (unsigned)divide_up(meeting.room, THREADS);
    convene<<<blocks, THREADS, 0, stream_of(call)>>>(meeting, pair_bodies(call));
    meet<<<(unsigned)(waves * wave), THREADS, 0, stream_of(call)>>>(meeting);
    adjourn<<<blocks, THREADS, 0, stream_of(call)>>>(meeting, view_of<quad>(call, 2));
}

// False if the call is not one for it.
bool pull_all(const yoke_call *call)
{
    if (call->visit > 0 || call->count < FEWEST || call->views[1].data != pair_bodies(call) ||
        quads_in(call, 1) != call->count)
        return false;
    for (int64_t one = 0; one < call->count; one += GROUP)
        for (int64_t other = one; other < call->count; other += GROUP)
            hold(call, one, other);
    return true;
}

} // namespace
} // namespace mutual

#endif
