// A patch of nodes in a block's registers, on which it takes several sweeps. A thread has two
// columns of a few rows. Warps lie one above another, and trade their edges through shared memory.
// Each sweep leaves one more of the outer rings out of date.
#ifndef CODELETS_FLOW_PATCH_CUH
#define CODELETS_FLOW_PATCH_CUH

#include "codelets/common/launch.cuh"
#include "codelets/flow/flow_math.h"

enum { WIDTH = 2 * WARP, MOST_WARPS = 16 };

// A large patch wastes least on its rings. A small one gives a small grid enough blocks, and has
// registers to spare for the walls' coefficients.
template <int RINGS, bool IS_LARGE> struct shape {
    static constexpr bool LARGE = IS_LARGE;
    static constexpr int REACH = RINGS;
    static constexpr int ROWS = LARGE ? 8 : 2;
    static constexpr int WARPS = LARGE ? 8 : MOST_WARPS;
    static constexpr int HEIGHT = ROWS * WARPS;
    static constexpr int KEPT_WIDTH = WIDTH - 2 * REACH;
    static constexpr int KEPT_HEIGHT = HEIGHT - 2 * REACH;
};

// What a launch computes: rows from `first` to `end`, which are even, of `width` nodes.
struct region {
    flow_grid grid;
    int first, end, width;
};

template <typename Shape> static inline dim3 blocks_for(const region &region)
{
    return {(unsigned)divide_up(region.width, Shape::KEPT_WIDTH),
            (unsigned)divide_up(region.end - region.first, Shape::KEPT_HEIGHT)};
}

// The block's first node.
template <typename Shape> static __device__ int2 corner_of(const region &region)
{
    return {(int)blockIdx.x * Shape::KEPT_WIDTH - Shape::REACH,
            region.first + (int)blockIdx.y * Shape::KEPT_HEIGHT - Shape::REACH};
}

// Whether all of the block's nodes are ordinary inner ones, and within the region's reach.
template <typename Shape> static __device__ bool is_plain(const region &region)
{
    const int2 corner = corner_of<Shape>(region);
    return corner.x > 0 && corner.y > 0 && corner.x + WIDTH <= region.grid.last &&
           corner.y + Shape::HEIGHT <= min(region.grid.last, region.end + Shape::REACH);
}

// Two sets, so that a trade needs only one barrier.
static __shared__ double2 edges[2][MOST_WARPS][2][WARP];

template <typename Shape, bool PLAIN> struct patch {
    static constexpr int REACH = Shape::REACH;
    static constexpr int ROWS = Shape::ROWS;
    const region &all;
    const int lane = (int)threadIdx.x % WARP;
    const int warp = (int)threadIdx.x / WARP;
    const int x = corner_of<Shape>(all).x + 2 * lane;
    const int y = corner_of<Shape>(all).y + ROWS * warp;
    double2 psi[ROWS], f[ROWS];
    double2 inverses[Shape::LARGE ? 1 : ROWS];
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
            if constexpr (!Shape::LARGE)
                inverses[r] = {work_out_inverse(0, r), work_out_inverse(1, r)};
        }
    }

    // Whether row `r` of this thread is among the block's results.
    __device__ __forceinline__ bool keeps(int r) const
    {
        const int row = ROWS * warp + r;
        return 2 * lane >= REACH && 2 * lane < WIDTH - REACH && row >= REACH &&
               row < Shape::HEIGHT - REACH && (PLAIN || (x < all.width && y + r < all.end));
    }

    __device__ __forceinline__ double work_out_inverse(int column, int r) const
    {
        const bool inner = is_inner(&all.grid, x + column) && is_inner(&all.grid, y + r);
        return inner ? inverse_diagonal(&all.grid, x + column, y + r) : 0;
    }

    __device__ __forceinline__ double inverse(int column, int r) const
    {
        if constexpr (Shape::LARGE)
            return PLAIN ? 0.25 : work_out_inverse(column, r);
        else
            return column ? inverses[r].y : inverses[r].x;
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
        above = set[min(warp + 1, Shape::WARPS - 1)][0][lane];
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
        double2 below;
        double2 top;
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
