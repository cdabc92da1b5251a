// A warp multiplies a slice. With several panels, a block first puts one panel of p in shared
// memory, since scattered reads of it would otherwise each take a sector from the L2 cache.
#include "codelets/cg/cg_math.h"
#include "codelets/common/launch.cuh"

enum {
    MOST_BLOCKS = 1024,
    PANEL_THREADS = 1024,
    PANEL_WARPS = PANEL_THREADS / WARP,
    AHEAD = 8,        // entries that a thread loads at once
    OVERFLOW_EACH = 4 // entries for each thread
};

// Blocks of multiply_items on a multiprocessor. Turing's have room for no more than 1,024 threads.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
enum { RESIDENT = 4 };
#else
enum { RESIDENT = 5 };
#endif

// All the block's threads call it.
template <int COUNT> static __device__ void add_over_block(const double (&own)[COUNT], double *into)
{
    __shared__ double of_warps[COUNT][WARP];
    const auto add = [](double a, double b) { return a + b; };
    const unsigned lane = threadIdx.x % WARP;
    const unsigned warp = threadIdx.x / WARP;
    for (int s = 0; s < COUNT; s++) {
        const double sum = warp_reduce(own[s], add);
        if (lane == 0)
            of_warps[s][warp] = sum;
    }
    __syncthreads();
    if (warp >= COUNT)
        return;
    const double sum = warp_reduce(lane < blockDim.x / WARP ? of_warps[warp][lane] : 0, add);
    if (lane == 0 && sum != 0)
        atomicAdd(into + warp, sum);
}

// Those that sum go backwards, so that each kernel begins with what the last left in the L2 cache.
#define VECTOR_KERNEL(name, summed)                                                                \
    static __global__ void name##_rows(const __grid_constant__ yoke_call own, cg_args args)        \
    {                                                                                              \
        const yoke_call *call = &own;                                                              \
        const plan plan = name##_plan(call, &args);                                                \
        sums sums = {};                                                                            \
        if (own.first == 0 && blockIdx.x == 0 && threadIdx.x == 0)                                 \
            sums = {plan.once[0], plan.once[1], plan.once[2]};                                     \
        for (int64_t item = blockIdx.x; plan.active && item < own.count; item += gridDim.x)        \
            name##_row(call, plan,                                                                 \
                       ((summed) ? own.count - 1 - item : item) * CG_ROWS + threadIdx.x, &sums);   \
        if (summed)                                                                                \
            add_over_block({sums.first, sums.second, sums.third}, VECTOR(summed));                 \
    }                                                                                              \
    CUDA_KERNEL(name)                                                                              \
    {                                                                                              \
        name##_rows<<<(unsigned)clamp(call->count, 1, MOST_BLOCKS), CG_ROWS, 0,                    \
                      stream_of(call)>>>(*call, args_of<cg_args>(call));                           \
    }

EACH_VECTOR_KERNEL(VECTOR_KERNEL)

// What a thread needs of a tile, so that it can be loaded ahead.
struct row {
    const double *values;
    int count; // of the tile's entries
    int entry, length;
    int index; // in its item
};

static __device__ row row_of(const product &product, const cg_tile *tile, int slice)
{
    const int lane = (int)threadIdx.x % WARP;
    const int place = slice * CG_SLICE + lane;
    return {product.words + tile->word, tile->starts[CG_SLICES], tile->starts[slice] + lane,
            tile->lengths[place], tile->rows[place]};
}

// A whole warp calls it. The matrix is read once, so it is marked as the first to leave the caches.
template <typename Column>
static __device__ __forceinline__ double multiply(row row, const double *p)
{
    const auto *columns = reinterpret_cast<const Column *>(row.values + row.count);
    double sum = 0;
    for (int left = row.length; __any_sync(~0U, left > 0); left -= AHEAD) {
        double values[AHEAD];
        unsigned places[AHEAD];
#pragma unroll
        for (int k = 0; k < AHEAD; k++) {
            values[k] = k < left ? __ldcs(row.values + row.entry) : 0;
            places[k] = k < left ? __ldcs(columns + row.entry) : 0;
            row.entry += __popc(__ballot_sync(~0U, k < left));
        }
#pragma unroll
        for (int k = 0; k < AHEAD; k++)
            sum += values[k] * (k < left ? p[places[k]] : 0);
    }
    return sum;
}

static __global__ void __launch_bounds__(CG_ROWS, RESIDENT)
    multiply_items(product product, cg_args args)
{
    const cg_tile *tile = product.tiles + blockIdx.x;
    const row row = row_of(product, tile, (int)threadIdx.x / WARP);
    const double *p = product.p + tile->base;
    const bool wide = tile->wide;
    const int64_t own = (product.first_item + blockIdx.x) * CG_ROWS + row.index;
    const double own_p = product.p[own];
    if (!goes_on(product.state, &args))
        return;
    const double q = wide ? multiply<uint32_t>(row, p) : multiply<uint16_t>(row, p);
    product.q[own] = q;
    add_over_block({own_p * q}, product.pq);
}

// Slices `first` to `end` of one panel, counted from the call's first. Returns their part of p.q.
static __device__ __forceinline__ double
multiply_slices(const product &product, int panels, int panel, int first, int end, const double *p)
{
    const bool backwards = goes_backwards(product.state);
    const auto slice_at = [&](int turn) { return backwards ? end - 1 - turn : first + turn; };
    const auto load = [&](int turn) {
        const int slice = slice_at(min(turn, end - first - 1));
        // A tile's first slice is its longest, so the warps take turns at it.
        return row_of(product, product.tiles + (int64_t)(slice / CG_SLICES) * panels + panel,
                      (slice + slice / PANEL_WARPS) % CG_SLICES);
    };
    double pq = 0;
    int turn = (int)threadIdx.x / WARP;
    for (row next = load(turn); turn < end - first; turn += PANEL_WARPS) {
        const row row = next;
        const int64_t own = (product.first_item + slice_at(turn) / CG_SLICES) * CG_ROWS + row.index;
        const double own_p = product.p[own];
        next = load(turn + PANEL_WARPS);
        const double q = multiply<uint16_t>(row, p);
        atomicAdd(product.q + own, q);
        pq += own_p * q;
    }
    return pq;
}

// The slices of all the panels lie end to end, and each block takes an equal stretch of them.
template <bool SHARED>
static __global__ void __launch_bounds__(PANEL_THREADS, 1)
    multiply_panels(product product, cg_args args)
{
    extern __shared__ double2 panel_of_p[];
    if (!goes_on(product.state, &args))
        return;
    const int64_t slices = product.items * CG_SLICES;
    const int64_t first = slices * args.panels * blockIdx.x / gridDim.x;
    const int64_t end = slices * args.panels * (blockIdx.x + 1) / gridDim.x;
    double pq = 0;
    for (int panel = (int)(first / slices); panel * slices < end; panel++) {
        const int64_t base = (int64_t)panel * args.panel_width;
        const auto *pairs = reinterpret_cast<const double2 *>(product.p + base);
        if (SHARED) {
            const int last = (int)min((int64_t)args.panel_width, product.end_column - base) / 2;
            __syncthreads();
#pragma unroll 5
            for (int i = (int)max((int64_t)0, product.first_column - base) / 2 + (int)threadIdx.x;
                 i < last; i += PANEL_THREADS)
                panel_of_p[i] = pairs[i];
            __syncthreads();
        }
        pq += multiply_slices(product, args.panels, panel,
                              (int)max((int64_t)0, first - panel * slices),
                              (int)min(slices, end - panel * slices),
                              reinterpret_cast<const double *>(SHARED ? panel_of_p : pairs));
    }
    add_over_block({pq}, product.pq);
}

// A warp sums each run of one row's entries, and adds that to q.
static __global__ void multiply_overflow(product product, cg_args args)
{
    if (!goes_on(product.state, &args))
        return;
    const int lane = (int)threadIdx.x % WARP;
    int rows[OVERFLOW_EACH];
    double terms[OVERFLOW_EACH];
#pragma unroll
    for (int k = 0; k < OVERFLOW_EACH; k++) {
        const int64_t index = ((int64_t)blockIdx.x * OVERFLOW_EACH + k) * CG_ROWS + threadIdx.x;
        const cg_entry *entry = product.overflow + min(index, product.overflow_count - 1);
        const int2 place = __ldcs(reinterpret_cast<const int2 *>(entry));
        const double term = __ldcs(&entry->value) * product.p[place.y];
        rows[k] = place.x;
        terms[k] = index < product.overflow_count ? term : 0;
    }
    double pq = 0;
#pragma unroll
    for (int k = 0; k < OVERFLOW_EACH; k++) {
        const unsigned heads = __ballot_sync(~0U, __shfl_up_sync(~0U, rows[k], 1) != rows[k]);
        const unsigned later = heads >> lane >> 1;
        const int length = later ? __ffs((int)later) : WARP - lane;
        double sum = terms[k];
        for (int distance = 1; distance < WARP; distance *= 2) {
            const double other = __shfl_down_sync(~0U, sum, distance);
            sum += distance < length ? other : 0;
        }
        if (lane == 0 || heads >> lane & 1) {
            atomicAdd(product.q + rows[k], sum);
            pq += sum * product.p[rows[k]];
        }
    }
    add_over_block({pq}, product.pq);
}

static void launch_panels(const product &product, const cg_args &args, cudaStream_t stream)
{
    const int bytes = args.panel_width * (int)sizeof(double);
    const int room =
        device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - WARP * (int)sizeof(double);
    int blocks = device_attribute(cudaDevAttrMultiProcessorCount);
    // A block that spans two panels loads both, so a few multiprocessors are better left idle.
    if (blocks % args.panels <= blocks / 16)
        blocks -= blocks % args.panels;
    cudaMemsetAsync(product.q + product.first_item * CG_ROWS, 0,
                    product.items * CG_ROWS * sizeof(double), stream);
    if (bytes > room) {
        multiply_panels<false><<<blocks, PANEL_THREADS, 0, stream>>>(product, args);
        return;
    }
    cudaFuncSetAttribute(multiply_panels<true>, cudaFuncAttributeMaxDynamicSharedMemorySize, room);
    multiply_panels<true><<<blocks, PANEL_THREADS, bytes, stream>>>(product, args);
}

CUDA_KERNEL(cg_product)
{
    const cg_args &args = args_of<cg_args>(call);
    const product product = product_of(call);
    cudaStream_t stream = stream_of(call);
    if (args.panels > 1)
        launch_panels(product, args, stream);
    else
        multiply_items<<<(unsigned)call->count, CG_ROWS, 0, stream>>>(product, args);
    const auto blocks =
        (unsigned)divide_up(product.overflow_count, (int64_t)OVERFLOW_EACH * CG_ROWS);
    if (blocks > 0)
        multiply_overflow<<<blocks, CG_ROWS, 0, stream>>>(product, args);
}
