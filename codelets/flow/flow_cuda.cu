#include "codelets/flow/flow_patch.cuh"
#include "yoke_kernel.cuh"

#define EACH_NODE(last)                                                                            \
    if (const int x = (int)threadIdx.x % WARP + 1, y = (int)threadIdx.x / WARP + 1;                \
        x <= (last) && y <= (last))
#define FINISH __syncthreads
#include "codelets/flow/flow_bottom.h"

enum { NODES_ACROSS = 64, NODES_UP = 4, MEASURED_ROWS = 16, BOTTOM_THREADS = WARP * WARP };

/* ---- A thread for each node ---- */

static dim3 node_blocks(const sheet &sheet, int rows_each = 1)
{
    return {(unsigned)divide_up(sheet.pitch, NODES_ACROSS),
            (unsigned)divide_up(sheet.end - sheet.first, (int64_t)NODES_UP * rows_each)};
}

static __device__ int2 own_node(const sheet &sheet, int rows_each = 1)
{
    return {(int)(blockIdx.x * NODES_ACROSS + threadIdx.x),
            sheet.first + (int)(blockIdx.y * NODES_UP + threadIdx.y) * rows_each};
}

static __global__ void transport(const __grid_constant__ flow_args args, sheet f, sheet psi,
                                 sheet next)
{
    const int2 at = own_node(next, 2);
    if (at.x >= next.pitch || at.y >= next.end)
        return;
    const double lower = transport_node(&args, f, psi, at.x, at.y);
    const double upper = transport_node(&args, f, psi, at.x, at.y + 1);
    *node(next, at.x, at.y) = lower;
    *node(next, at.x, at.y + 1) = upper;
}

CUDA_KERNEL(flow_transport)
{
    const flow_args &args = args_of<flow_args>(call);
    const sheet next = sheet_of(call, 2, &args.grid);
    transport<<<node_blocks(next, 2), dim3(NODES_ACROSS, NODES_UP), 0, stream_of(call)>>>(
        args, sheet_of(call, 0, &args.grid), sheet_of(call, 1, &args.grid), next);
}

static __global__ void measure(const __grid_constant__ flow_args args, sheet f, sheet psi,
                               double *measures)
{
    const int2 at = own_node(f, MEASURED_ROWS);
    flow_measures own = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
    for (int y = at.y; y < min(at.y + MEASURED_ROWS, f.end); y++)
        if (is_inner(&args.grid, at.x) && is_inner(&args.grid, y))
            measure_node(&args, node(f, at.x, y), node(psi, at.x, y), at.x, y, &own);
    yoke_reduce_warp(YOKE_MAX, own.change, measures);
    yoke_reduce_warp(YOKE_MAX, own.poisson, measures + 1);
    yoke_reduce_warp(YOKE_MAX, own.depth, measures + 2);
}

CUDA_KERNEL(flow_measure)
{
    const flow_args &args = args_of<flow_args>(call);
    const sheet f = sheet_of(call, 0, &args.grid);
    measure<<<node_blocks(f, MEASURED_ROWS), dim3(NODES_ACROSS, NODES_UP), 0, stream_of(call)>>>(
        args, f, sheet_of(call, 1, &args.grid), view_of<double>(call, 2));
}

static __global__ void derive(const __grid_constant__ flow_args args,
                              const __grid_constant__ derived out)
{
    const int2 at = own_node(out.omega);
    if (at.x < out.omega.pitch && at.y < out.omega.end)
        derive_node(&args, &out, at.x, at.y);
}

CUDA_KERNEL(flow_derive)
{
    const flow_args &args = args_of<flow_args>(call);
    const derived out = derived_of(call, &args.grid);
    derive<<<node_blocks(out.omega), dim3(NODES_ACROSS, NODES_UP), 0, stream_of(call)>>>(args, out);
}

/* ---- A block for each patch ---- */

// Blocks that are far from the walls run a version of the work that has no tests for them.
template <typename Shape, typename Work>
static __global__ void __launch_bounds__(Shape::WARPS *WARP, 2)
    on_patches(const __grid_constant__ region region, sheet f, sheet guess, Work work)
{
    if constexpr (Shape::LARGE)
        if (is_plain<Shape>(region))
            return work(patch<Shape, true>(region, f, guess));
    work(patch<Shape, false>(region, f, guess));
}

template <int REACH, typename Work>
static void launch_patches(const yoke_call *call, const region &region, sheet guess, Work work)
{
    using large = shape<REACH, true>;
    using small = shape<REACH, false>;
    const sheet f = sheet_of(call, 0, &region.grid);
    const dim3 blocks = blocks_for<large>(region);
    if ((int64_t)blocks.x * blocks.y > 2L * device_attribute(cudaDevAttrMultiProcessorCount))
        on_patches<large>
            <<<blocks, large::WARPS * WARP, 0, stream_of(call)>>>(region, f, guess, work);
    else
        on_patches<small><<<blocks_for<small>(region), small::WARPS * WARP, 0, stream_of(call)>>>(
            region, f, guess, work);
}

static region region_of(const flow_grid &grid, const sheet &sheet)
{
    return {grid, sheet.first, sheet.end, grid.pitch};
}

template <bool COLOURED> struct relax {
    int sweeps;
    sheet next;

    template <typename Patch> __device__ __forceinline__ void operator()(Patch &&patch) const
    {
#pragma unroll 1
        for (int sweep = 0; sweep < sweeps; sweep += 1 + COLOURED)
            COLOURED ? patch.smooth() : patch.template sweep<-1>();
        patch.store(next);
    }
};

CUDA_KERNEL(flow_relax)
{
    const flow_args &args = args_of<flow_args>(call);
    const sheet psi = sheet_of(call, 1, &args.grid);
    const sheet next = sheet_of(call, 2, &args.grid);
    if (args.coloured)
        launch_patches<FLOW_SWEEP_REACH>(call, region_of(args.grid, next), psi,
                                         relax<true>{args.sweeps, next});
    else
        launch_patches<FLOW_SWEEP_REACH>(call, region_of(args.grid, next), psi,
                                         relax<false>{args.sweeps, next});
}

// Black nodes have just been relaxed, so only red ones have a residual. Those are the coarse node
// itself, and the four at its corners.
struct down {
    sheet coarse;

    template <typename Patch> __device__ __forceinline__ void operator()(Patch &&patch) const
    {
        constexpr int ROWS = Patch::ROWS;
        const flow_grid *grid = &patch.all.grid;
        patch.smooth();
        double2 below;
        double2 top;
        patch.trade(patch.psi[0], patch.psi[ROWS - 1], below, top);
        double sums[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const double2 row = patch.psi[r];
            const double around =
                patch.around(r % 2, below, row, r + 1 < ROWS ? patch.psi[r + 1] : top);
            sums[r] = patch.weight(r % 2, r) * residual(r % 2 ? patch.f[r].y : patch.f[r].x,
                                                        r % 2 ? row.y : row.x, around,
                                                        patch.diagonal(r % 2, r));
            if (r % 2)
                sums[r] += __shfl_up_sync(~0U, sums[r], 1);
            below = row;
        }
        patch.trade({}, {sums[ROWS - 1], 0}, below, top);
#pragma unroll
        for (int r = 0; r < ROWS; r += 2)
            if (patch.keeps(r))
                *node(coarse, patch.x / 2, (patch.y + r) / 2) =
                    is_inner(grid, patch.x) && is_inner(grid, patch.y + r)
                        ? (r ? sums[r - 1] : below.x) + sums[r] + sums[r + 1]
                        : 0;
    }
};

CUDA_KERNEL(flow_down)
{
    const flow_args &args = args_of<flow_args>(call);
    const sheet coarse = sheet_of(call, 1, &args.coarse);
    launch_patches<FLOW_CYCLE_REACH>(
        call, {args.grid, 2 * coarse.first, 2 * coarse.end, 2 * args.coarse.pitch},
        guess_of(call, 2, &args), down{coarse});
}

// Red nodes are relaxed next, which overwrites them, so only black ones are corrected.
struct up {
    sheet coarse, next;

    template <typename Patch> __device__ __forceinline__ void operator()(Patch &&patch) const
    {
        constexpr int ROWS = Patch::ROWS;
        const flow_grid *grid = &patch.all.grid;
        double corrections[ROWS / 2 + 1];
#pragma unroll
        for (int r = 0; r <= ROWS; r += 2) {
            const int y = patch.y + r;
            const bool read = is_inner(grid, patch.x) && is_inner(grid, y) &&
                              y >= patch.all.first - 2 && y <= patch.all.end + 2;
            corrections[r / 2] = read ? *node(coarse, patch.x / 2, y / 2) : 0;
        }
        patch.smooth();
#pragma unroll
        for (int r = 0; r < ROWS; r += 2) {
            const double own = corrections[r / 2];
            patch.psi[r].y += patch.weight(1, r) * (own + __shfl_down_sync(~0U, own, 1));
            patch.psi[r + 1].x += patch.weight(0, r + 1) * (own + corrections[r / 2 + 1]);
        }
        patch.smooth();
        patch.store(next);
    }
};

CUDA_KERNEL(flow_up)
{
    const flow_args &args = args_of<flow_args>(call);
    const sheet next = sheet_of(call, 2, &args.grid);
    launch_patches<FLOW_CYCLE_REACH>(call, region_of(args.grid, next), guess_of(call, 3, &args),
                                     up{sheet_of(call, 1, &args.coarse), next});
}

/* ---- One block ---- */

static __global__ void __launch_bounds__(BOTTOM_THREADS)
    solve_bottom(const __grid_constant__ ladder ladder, sheet f, sheet psi)
{
    const flow_grid &grid = ladder.grids[0];
    __shared__ bottom work;
    for (int at = (int)threadIdx.x; at < BOTTOM_NODES; at += BOTTOM_THREADS)
        work.f[at] = work.psi[at] = 0;
    __syncthreads();
    bottom_solve(&work, ladder.grids, f);
    for (int y = psi.first + (int)threadIdx.x / WARP; y < psi.end; y += WARP)
        for (int x = (int)threadIdx.x % WARP; x < grid.pitch; x += WARP)
            *node(psi, x, y) = bottom_result(&work, &grid, x, y);
}

CUDA_KERNEL(flow_bottom)
{
    const flow_grid &grid = args_of<flow_args>(call).grid;
    solve_bottom<<<1, BOTTOM_THREADS, 0, stream_of(call)>>>(
        ladder_of(&grid), sheet_of(call, 0, &grid), sheet_of(call, 1, &grid));
}
