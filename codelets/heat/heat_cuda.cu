#include "codelets/heat/heat_stride.cuh"

enum { THREADS = 256 };

// The planes of a launch. A thread takes its cells in `depth` of them.
struct planes {
    heat_args args;
    int64_t first;
    int64_t size; // cells in a plane
    int count, depth;
    int bottom, top; // the planes at the walls, counted from `first`; or -1
};

struct column {
    int x, y;
    int z, end;     // counted from the first plane
    int64_t offset; // of (x, y, z) in a view
};

static __device__ column own_column(const planes &planes)
{
    const int x = (int)(blockIdx.x * blockDim.x + threadIdx.x) * CELLS;
    const int y = (int)(blockIdx.y * blockDim.y + threadIdx.y);
    const int z = (int)blockIdx.z * planes.depth;
    const bool inside = x < planes.args.pitch && y < planes.args.ny;
    return {x, y, z, inside ? min(planes.count, z + planes.depth) : z,
            z * planes.size + (int64_t)y * planes.args.pitch + x};
}

static __global__ void fill(planes planes, real *field, const double *table)
{
    for (column at = own_column(planes); at.z < at.end; at.z++, at.offset += planes.size) {
        cells out;
        for (int i = 0; i < CELLS; i++)
            out.at[i] = (real)heat_mode(&planes.args, table, at.x + i, at.y, planes.first + at.z);
        *reinterpret_cast<cells *>(field + at.offset) = out;
    }
}

static __global__ void compare(planes planes, const real *field, const double *table,
                               double *result)
{
    double largest = 0;
    for (column at = own_column(planes); at.z < at.end; at.z++, at.offset += planes.size) {
        const cells in = load(field + at.offset);
        for (int i = 0; i < CELLS; i++)
            largest = fmax(largest, heat_difference(&planes.args, table, in.at[i], at.x + i, at.y,
                                                    planes.first + at.z));
    }
    yoke_reduce_warp(YOKE_MAX, largest, result);
}

// Without the loop over planes it needs few enough registers to fill a multiprocessor.
template <bool DEEP>
static __global__ void __launch_bounds__(THREADS)
    step(planes planes, const real *__restrict__ in, real *__restrict__ out)
{
    const column at = own_column(planes);
    if (at.z == at.end)
        return;
    const heat_args &args = planes.args;
    const int south = at.y > 0 ? -args.pitch : 0;
    const int north = at.y + 1 < args.ny ? args.pitch : 0;
    in += at.offset;
    out += at.offset;

    cells below = load(at.z == planes.bottom ? in : in - planes.size);
    cells centre = load(in);
#pragma unroll 1
    for (int z = at.z; z < (DEEP ? at.end : at.z + 1); z++, in += planes.size, out += planes.size) {
        const cells above = load(z == planes.top ? in : in + planes.size);
        const around around = {in[at.x > 0 ? -1 : 0],
                               in[at.x + CELLS < args.nx ? CELLS : 0],
                               load(in + south),
                               load(in + north),
                               below,
                               above};
        store(out, update(args, at.x, centre, around), at.x, args.nx);
        below = centre;
        centre = above;
    }
}

// Call `launch(planes, grid, block, offset)` over the call's planes, `depth` to a thread.
template <typename Launch> static void cover(const yoke_call *call, int64_t depth, Launch launch)
{
    const heat_args &args = args_of<heat_args>(call);
    const int across = args.pitch / CELLS;
    unsigned width = WARP;
    while ((int)width / 2 >= across)
        width /= 2;
    const dim3 block(width, THREADS / width);
    dim3 grid((unsigned)divide_up(across, block.x), (unsigned)divide_up(args.ny, block.y));
    // Keep enough blocks to fill the GPU.
    depth = clamp(call->count * grid.x * grid.y / 512, 1, depth);

    const int64_t size = (int64_t)args.pitch * args.ny;
    for (int64_t done = 0; done < call->count; done += MOST_LAYERS * depth) {
        const int64_t count = clamp(call->count - done, 1, MOST_LAYERS * depth);
        grid.z = (unsigned)divide_up(count, depth);
        const int64_t first = call->first + done;
        const int top = first + count == call->total ? (int)count - 1 : -1;
        launch(planes{args, first, size, (int)count, (int)depth, first == 0 ? 0 : -1, top}, grid,
               block, done * size);
    }
}

CUDA_KERNEL(heat_fill)
{
    cover(call, 8, [call](planes planes, dim3 grid, dim3 block, int64_t offset) {
        fill<<<grid, block, 0, stream_of(call)>>>(planes, view_of<real>(call, 0) + offset,
                                                  view_of<double>(call, 1));
    });
}

CUDA_KERNEL(heat_compare)
{
    cover(call, 256, [call](planes planes, dim3 grid, dim3 block, int64_t offset) {
        compare<<<grid, block, 0, stream_of(call)>>>(planes, view_of<real>(call, 0) + offset,
                                                     view_of<double>(call, 1),
                                                     view_of<double>(call, 2));
    });
}

// Memory is read fastest in order, so a block takes one plane and finds the two beside it in the L2
// cache. Threads carry planes in registers instead when those are too large for the cache, or when
// the whole field is in it and loads are the limit.
CUDA_KERNEL(heat_step)
{
    const heat_args &args = args_of<heat_args>(call);
    const int64_t plane_bytes = (int64_t)args.pitch * args.ny * (int64_t)sizeof(real);
    const bool cached = call->count * plane_bytes <= 24 << 20;
    const int64_t depth = plane_bytes > 6 << 20 ? 32 : cached ? 8 : 1;
    cover(call, depth, [call](planes planes, dim3 grid, dim3 block, int64_t offset) {
        (planes.depth > 1 ? step<true> : step<false>)<<<grid, block, 0, stream_of(call)>>>(
            planes, view_of<real>(call, 0) + offset, view_of<real>(call, 1) + offset);
    });
}

CUDA_KERNEL(heat_stride)
{
    stride::launch(call);
}
