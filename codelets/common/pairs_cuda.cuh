// Every pair of a call, on a GPU. See pairs.h. A large piece's forces on itself go to
// mutual_cuda.cuh.
//
// The pairs are laid in a line, tile of targets after tile, and every block takes an
// equal stretch of it. So time is proportional to work at any size, with no half-empty last wave.
// A block leaves its sums for each tile that it touched in scratch space, and a second kernel adds
// those up in a fixed order.
#ifndef CODELETS_PAIRS_CUDA_CUH
#define CODELETS_PAIRS_CUDA_CUH

#include "codelets/common/mutual_cuda.cuh"

enum {
    THREADS = 128,
    RUN = 2 * THREADS, // sources in shared memory
    UNROLL = 16,
    RESIDENT = 3 // blocks on a multiprocessor
};

struct pairs {
    const quad *targets, *sources;
    int64_t target_count, source_count;
    int64_t own_shift; // a target's index, plus this, is its index among the sources
    int64_t row;       // pairs of a tile: the sources, rounded up to UNROLL
    int64_t stretch;   // pairs of a block
    int64_t length;    // pairs of all tiles
    struct law law;
    quad *partials; // a tile's worth for each slot; block b puts tile t in slot b + t
};

template <pulling PULLING, int EACH>
HOST_DEVICE void pull_run(targets (&bodies)[EACH], const source *run, int count, const law &law)
{
#pragma unroll
    for (targets &body : bodies)
        for (fast &sum : body.sums)
            sum = 0;
    for (int j = 0; j < count; j += UNROLL)
#pragma unroll
        for (int u = 0; u < UNROLL; u++) {
            const source other = run[j + u];
#pragma unroll
            for (targets &body : bodies)
                pair_pull(&body, &other, law, PULLING);
        }
}

template <int EACH, bool WITH_POTENTIAL>
static __device__ void pull_tile(const pairs &pairs, int64_t tile, int64_t from, int64_t to)
{
    __shared__ source run[RUN];
    const int64_t first = tile * EACH * THREADS + threadIdx.x;
    targets bodies[EACH];
    const quad *own[EACH];
    quad pulls[EACH] = {};
#pragma unroll
    for (int e = 0; e < EACH; e++) {
        // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): small constants
        own[e] = &pairs.targets[min(first + e * THREADS, pairs.target_count - 1)];
        pair_seat(&bodies[e], 0, pair_source(*own[e]));
    }

    for (; from < to; from += RUN) {
        const int count = (int)min(to - from, (int64_t)RUN);
        __syncthreads();
        for (int j = (int)threadIdx.x; j < count; j += THREADS)
            run[j] = pair_source(from + j < pairs.source_count ? pairs.sources[from + j]
                                                               : pair_nobody());
        __syncthreads();
        const int64_t tile_own = tile * EACH * THREADS + pairs.own_shift - from;
        if (!WITH_POTENTIAL)
            pull_run<FORCE_ONLY>(bodies, run, count, pairs.law);
        else if (pair_needs_guard(pairs.law, tile_own, EACH * THREADS, count))
            pull_run<GUARDED_POTENTIAL>(bodies, run, count, pairs.law);
        else
            pull_run<PLAIN_POTENTIAL>(bodies, run, count, pairs.law);
#pragma unroll
        for (int e = 0; e < EACH; e++) {
            // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): small constants
            const int64_t index = first + e * THREADS + pairs.own_shift;
            const bool met = index >= from && index < min(from + count, pairs.source_count);
            pair_collect(&pulls[e], bodies[e].sums, own[e], met, pairs.law, WITH_POTENTIAL);
        }
    }
#pragma unroll
    for (int e = 0; e < EACH; e++)
        pairs.partials[((blockIdx.x + tile) * EACH + e) * THREADS + threadIdx.x] = pulls[e];
}

template <int EACH, bool WITH_POTENTIAL>
static __global__ void __launch_bounds__(THREADS, RESIDENT) pull(pairs pairs)
{
    const int64_t start = blockIdx.x * pairs.stretch;
    const int64_t end = min(start + pairs.stretch, pairs.length);
    for (int64_t tile = start / pairs.row; tile * pairs.row < end; tile++)
        pull_tile<EACH, WITH_POTENTIAL>(pairs, tile, max(start - tile * pairs.row, (int64_t)0),
                                        min(end - tile * pairs.row, pairs.row));
}

// A thread for each value of each pull.
static __global__ void add_up(pairs pairs, int tile_size, real *pulls, bool overwrite)
{
    const int64_t value = (int64_t)blockIdx.x * THREADS + threadIdx.x;
    if (value >= 4 * pairs.target_count)
        return;
    const int tile_values = 4 * tile_size;
    const int64_t tile = value / tile_values;
    const real *partials = pairs.partials->at + value;
    const int64_t last = ((tile + 1) * pairs.row - 1) / pairs.stretch;
    real sum = overwrite ? 0 : pulls[value];
#pragma unroll 8
    for (int64_t block = tile * pairs.row / pairs.stretch; block <= last; block++)
        sum += partials[block * tile_values];
    pulls[value] = sum;
}

template <int EACH, bool WITH_POTENTIAL> static void launch(const yoke_call *call)
{
    const int tile_size = EACH * THREADS;
    const int64_t half_the_slots = YOKE_SCRATCH_BYTES / (tile_size * sizeof(quad)) / 2;
    const int multiprocessors = device_attribute(cudaDevAttrMultiProcessorCount);
    const int64_t wave = clamp((int64_t)multiprocessors * RESIDENT, 1, half_the_slots);

    const yoke_view &visitors = call->views[1];
    for (int64_t done = 0; done < call->count; done += half_the_slots * tile_size) {
        pairs pairs = {};
        pairs.targets = pair_bodies(call) + done;
        pairs.sources = view_of<quad>(call, 1);
        pairs.target_count = clamp(call->count - done, 1, half_the_slots * tile_size);
        pairs.source_count = quads_in(call, 1);
        pairs.own_shift = call->first + done - visitors.first;
        pairs.row = divide_up(pairs.source_count, UNROLL) * UNROLL;
        pairs.length = divide_up(pairs.target_count, tile_size) * pairs.row;
        pairs.law = pair_law(call);
        pairs.partials = static_cast<quad *>(call->scratch);
        // More waves even out the multiprocessors, and fewer leave less to add up.
        // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): small constants
        const int64_t waves = clamp(pairs.length / wave / (8 * RUN), 1, half_the_slots / wave);
        pairs.stretch =
            clamp(divide_up(pairs.length, waves * wave * UNROLL), 2, INT64_MAX) * UNROLL;

        pull<EACH, WITH_POTENTIAL>
            <<<(unsigned)divide_up(pairs.length, pairs.stretch), THREADS, 0, stream_of(call)>>>(
                pairs);
        add_up<<<(unsigned)divide_up(4 * pairs.target_count, THREADS), THREADS, 0,
                 stream_of(call)>>>(pairs, tile_size, view_of<quad>(call, 2)[done].at,
                                    call->visit == 0);
    }
}

// Several targets to a thread save loads, once there is work enough to fill the GPU that way.
template <bool WITH_POTENTIAL> static void pull_all(const yoke_call *call)
{
    if (!WITH_POTENTIAL && mutual::pull_all(call))
        return;
    const bool large = call->count >= 4096 && call->count * quads_in(call, 1) >= 1 << 26;
    (large ? launch<4, WITH_POTENTIAL> : launch<1, WITH_POTENTIAL>)(call);
}

#endif
