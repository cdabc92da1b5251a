// Several steps in one pass through memory.
//
// A block sweeps a tile through the planes, and each step follows a plane behind the one before. A
// thread keeps two planes of its cells in registers for each step. It gets the cells beside them by
// shuffles, and those of other warps through shared memory. Each step spoils one more ring at the
// tile's edge, so tiles overlap. Rows and planes are mirrored in the walls, which then need no
// tests.
#ifndef CODELETS_HEAT_STRIDE_CUH
#define CODELETS_HEAT_STRIDE_CUH

#include "codelets/heat/heat_cells.cuh"

namespace stride
{

constexpr int STEPS = HEAT_STRIDE;
constexpr int FILLING = 2 * STEPS; // turns before a block has its first result
constexpr int ROWS = 4;            // for each thread
constexpr int WARPS = 8;
constexpr int UNROLL = 3; // turns, after which the planes are in the same registers
constexpr int WIDTH = WARP * CELLS - 2 * STEPS, HEIGHT = WARPS * ROWS - 2 * STEPS; // unspoiled
static_assert(STEPS % CELLS == 0);

struct patch {
    cells rows[ROWS];
};

struct sweep {
    heat_args args;
    int64_t first, count, total; // planes
    int across, down;            // tiles
    int64_t depth;               // planes of a block
};

// Beyond a halo of STEPS, any cell will do.
template <typename Index> HOST_DEVICE Index mirrored(Index index, Index count)
{
    return index < 0 ? -1 - index : index < count ? index : max(2 * count - 1 - index, (Index)0);
}

HOST_DEVICE patch step(const heat_args &args, int x, const patch &below, const patch &centre,
                       const patch &above, cells south, cells north)
{
    patch next;
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        const cells &own = centre.rows[r];
        next.rows[r] = update(
            args, x, own,
            {__shfl_up_sync(~0U, own.at[CELLS - 1], 1), __shfl_down_sync(~0U, own.at[0], 1),
             r > 0 ? centre.rows[(r + ROWS - 1) % ROWS] : south,
             r + 1 < ROWS ? centre.rows[(r + 1) % ROWS] : north, below.rows[r], above.rows[r]});
    }
    return next;
}

// Each warp's first and last row of each step. Two sets take turns.
using borders = cells[STEPS][WARPS][2][WARP];
static_assert(2 * sizeof(borders) <= 64 << 10); // all that Turing has

static __global__ void __launch_bounds__(WARPS *WARP, 1)
    take(const __grid_constant__ sweep sweep, const real *__restrict__ in, real *__restrict__ out)
{
    extern __shared__ borders sets[];
    const heat_args &args = sweep.args;
    const int lane = (int)threadIdx.x % WARP;
    const int warp = (int)threadIdx.x / WARP;
    const int tile = (int)blockIdx.x;
    const int top = tile / sweep.across * HEIGHT - STEPS;
    const int x = tile % sweep.across * WIDTH - STEPS + lane * CELLS;
    const int y = top + warp * ROWS;
    const int64_t start = blockIdx.y * sweep.depth;
    const int count = (int)min(sweep.depth, sweep.count - start);
    const int64_t plane = (int64_t)args.pitch * args.ny;

    // Rows are counted from the tile's, so that 32 bits hold their places.
    const int base = max(top, 0);
    in += (int64_t)base * args.pitch;
    int places[ROWS];
    unsigned kept = 0; // a bit for each row
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        places[r] =
            (mirrored(y + r, args.ny) - base) * args.pitch + min(max(x, 0), args.pitch - CELLS);
        kept |= (unsigned)(y + r - top >= STEPS && y + r < min(top + STEPS + HEIGHT, args.ny)) << r;
    }
    if (lane * CELLS < STEPS || lane * CELLS >= STEPS + WIDTH || x >= args.pitch)
        kept = 0;
    const auto fetch = [&](int turn) {
        const int64_t z = sweep.first + start - STEPS + min(turn, count + FILLING - 1);
        const real *from = in + (mirrored(z, sweep.total) - sweep.first) * plane;
        patch fetched;
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            fetched.rows[r] = load(from + places[r]);
        return fetched;
    };

    patch coming = fetch(0);
    patch belows[STEPS] = {};
    patch centres[STEPS] = {};
    out += (start - FILLING) * plane + (int64_t)y * args.pitch + x;
#pragma unroll UNROLL
    for (int turn = 0; turn < count + FILLING; turn++, out += plane) {
        patch newest = coming;
        coming = fetch(turn + 1);
        const borders &old = sets[turn % 2];
        borders &fresh = sets[(turn + 1) % 2];
#pragma unroll
        for (int s = 0; s < STEPS; s++) {
            fresh[s][warp][0][lane] = newest.rows[0];
            fresh[s][warp][1][lane] = newest.rows[ROWS - 1];
            const patch next =
                step(args, x, belows[s], centres[s], newest, old[s][max(warp - 1, 0)][1][lane],
                     old[s][min(warp + 1, WARPS - 1)][0][lane]);
            belows[s] = centres[s];
            centres[s] = newest;
            newest = next;
        }
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            if (turn >= FILLING && kept >> r & 1)
                store(out + (int64_t)r * args.pitch, newest.rows[r], x, args.nx);
        __syncthreads();
    }
}

// The depth that ends soonest.
static int64_t best_depth(int64_t planes, int64_t tiles)
{
    const int multiprocessors = device_attribute(cudaDevAttrMultiProcessorCount);
    const auto turns = [&](int64_t depth) {
        return divide_up(tiles * divide_up(planes, depth), multiprocessors) * (depth + FILLING);
    };
    int64_t best = planes;
    for (int layers = 2; layers <= multiprocessors; layers++)
        if (turns(divide_up(planes, layers)) < turns(best))
            best = divide_up(planes, layers);
    return best;
}

static void launch(const yoke_call *call)
{
    const heat_args &args = args_of<heat_args>(call);
    sweep sweep = {args,
                   call->first,
                   call->count,
                   call->total,
                   (int)divide_up(args.pitch, WIDTH),
                   (int)divide_up(args.ny, HEIGHT),
                   0};
    const int tiles = sweep.across * sweep.down;
    sweep.depth = best_depth(call->count, tiles);
    cudaFuncSetAttribute(take, cudaFuncAttributeMaxDynamicSharedMemorySize, 2 * sizeof(borders));
    take<<<dim3(tiles, (unsigned)divide_up(call->count, sweep.depth)), WARPS * WARP,
           2 * sizeof(borders), stream_of(call)>>>(sweep, view_of<real>(call, 0),
                                                   view_of<real>(call, 1));
}

} // namespace stride

#endif
