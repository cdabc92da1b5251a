// A square of nodes in a block's registers, on which it takes several sweeps. A thread has two
// columns of a few rows. Warps lie one above another, and trade their edges through shared memory.
// Each sweep leaves one more of the outer rings out of date.
#ifndef CODELETS_FLOW_PATCH_CUH
#define CODELETS_FLOW_PATCH_CUH

#include "codelets/common/launch.cuh"
#include "codelets/flow/flow_math.h"

enum { ROWS = 8, WARPS = 8, PATCH_THREADS = WARPS * WARP, SIDE = 2 * WARP };

// What a launch computes: rows from `first` to `end`, which are even, of `width` nodes.
struct region {
    flow_grid grid;
    int first, end, width;
};

template <int REACH> static inline dim3 blocks_for(const region &region)
{
    return {(unsigned)divide_up(region.width, SIDE - 2 * REACH),
            (unsigned)divide_up(region.end - region.first, SIDE - 2 * REACH)};
}

// Whether all of the block's nodes are ordinary inner ones, and within the region's reach.
template <int REACH> static __device__ bool is_plain(const region &region)
{
    const int x = (int)blockIdx.x * (SIDE - 2 * REACH) - REACH;
    const int y = region.first + (int)blockIdx.y * (SIDE - 2 * REACH) - REACH;
    return x > 0 && y > 0 && max(x, y) + SIDE <= region.grid.last && y + SIDE <= region.end + REACH;
}

// Two sets, so that a trade needs only one barrier.
static __shared__ double2 edges[2][WARPS][2][WARP];

template <int REACH, bool PLAIN> struct patch {
    const region &all;
    const int lane = (int)threadIdx.x % WARP;
    const int warp = (int)threadIdx.x / WARP;
    const int x = (int)blockIdx.x * (SIDE - 2 * REACH) - REACH + 2 * lane;
    const int y = all.first + (int)blockIdx.y * (SIDE - 2 * REACH) - REACH + ROWS * warp;
    double2 psi[ROWS], f[ROWS];
    int trades = 0;

    __device__ __forceinline__ patch(const region &all, sheet source, sheet guess) : all(all)
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const bool read = PLAIN || (x >= 0 && x <= all.grid.last &&
                                        is_inner(&all.grid, y + r) && y + r < all.end + REACH);
            f[r] = read ? *reinterpret_cast<const double2 *>(node(source, x, y + r)) : double2{};
            psi[r] = read && guess.nodes ? *reinterpret_cast<const double2 *>(node(guess, x, y + r))
                                         : double2{};
        }
    }

    // Whether row `r` of this thread is among the block's results.
    __device__ __forceinline__ bool keeps(int r) const
    {
        const int row = ROWS * warp + r;
        return 2 * lane >= REACH && 2 * lane < SIDE - REACH && row >= REACH && row < SIDE - REACH &&
               (PLAIN || (x < all.width && y + r < all.end));
    }

    __device__ __forceinline__ double inverse(int column, int r) const
    {
        if (PLAIN)
            return 0.25;
        const bool inner = is_inner(&all.grid, x + column) && is_inner(&all.grid, y + r);
        return inner ? inverse_diagonal(&all.grid, x + column, y + r) : 0;
    }

    __device__ __forceinline__ double diagonal(int column, int r) const
    {
        return PLAIN ? 4 : ::diagonal(&all.grid, x + column, y + r);
    }

    __device__ __forceinline__ double weight(int column, int r) const
    {
        return PLAIN ? (column ? 0.5 : 1) * (r % 2 ? 0.5 : 1)
                     : share(&all.grid, x + column) * share(&all.grid, y + r);
    }

    // Give this warp's first and last rows, and get the rows below and above them.
    __device__ __forceinline__ void trade(double2 first, double2 last, double2 &below,
                                          double2 &above)
    {
        auto &set = edges[trades++ % 2];
        set[warp][0][lane] = first;
        set[warp][1][lane] = last;
        __syncthreads();
        below = set[max(warp - 1, 0)][1][lane];
        above = set[min(warp + 1, WARPS - 1)][0][lane];
    }

    // The sum of the neighbours of one of a row's two nodes.
    static __device__ __forceinline__ double around(int column, double2 below, double2 row,
                                                    double2 above)
    {
        return column ? (row.x + __shfl_down_sync(~0U, row.x, 1)) + (below.y + above.y)
                      : (__shfl_up_sync(~0U, row.y, 1) + row.y) + (below.x + above.x);
    }

    // COLOUR is 0 for red, 1 for black, and -1 for all nodes at once.
    template <int COLOUR> __device__ __forceinline__ void sweep()
    {
        double2 below, top;
        trade(psi[0], psi[ROWS - 1], below, top);
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const double2 row = psi[r];
            const double2 above = r + 1 < ROWS ? psi[r + 1] : top;
            if (COLOUR < 0 || r % 2 == COLOUR)
                psi[r].x = relaxed(f[r].x, around(0, below, row, above), inverse(0, r));
            if (COLOUR < 0 || r % 2 != COLOUR)
                psi[r].y = relaxed(f[r].y, around(1, below, row, above), inverse(1, r));
            below = row;
        }
    }

    __device__ __forceinline__ void smooth()
    {
        sweep<0>();
        sweep<1>();
    }

    __device__ __forceinline__ void store(sheet to) const
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            if (keeps(r))
                *reinterpret_cast<double2 *>(node(to, x, y + r)) = psi[r];
    }
};

#endif
