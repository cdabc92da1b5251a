#include "codelets/neighbours/neighbours_math.h"
#include "codelets/neighbours/window_cuda.cuh"

// ---- Sorting: a block's y is its layer, and its z is the side that it looks at ----

enum { THREADS = 256 };

HOST_DEVICE int32_t own_index()
{
    return (int32_t)(blockIdx.x * THREADS + threadIdx.x);
}

// Count each cell's atoms; or with the cursors at the cells' starts, say where the atoms come from.
template <bool PLACING> static __global__ void find_arrivals(layers layers)
{
    const auto layer = (int32_t)blockIdx.y;
    const int side = (int)blockIdx.z - 1;
    const int32_t atom = own_index();
    atom_place place;
    const int32_t cell = atom < sort_sources(&layers, layer, side)
                             ? sort_arrival(&layers, layer, side, atom, &place)
                             : ELSEWHERE;
    if (cell == ELSEWHERE)
        return;
    int32_t *cursors = sort_cursors(&layers, layer);
    const int32_t slot = atomicAdd(&cursors[cell], 1);
    if (PLACING && slot < layers.grid.capacity)
        cursors[grid_layer_cells(&layers.grid) + slot] = (side + 1) * layers.grid.capacity + atom;
}

static __global__ void find_starts(layers layers)
{
    __shared__ int32_t warp_sums[THREADS / WARP];
    const auto layer = (int32_t)blockIdx.y;
    const int32_t cells = grid_layer_cells(&layers.grid);
    int32_t *cursors = sort_cursors(&layers, layer);
    int32_t *starts = layer_starts(layer_item(&layers, SORTED_PLACES, layer));
    const int thread = (int)threadIdx.x;
    int32_t atoms = 0;
    for (int32_t cell = thread; cell - thread < cells; cell += THREADS) {
        const int32_t count = cell < cells ? cursors[cell] : 0;
        int32_t before = warp_scan(count);
        if (thread % WARP == WARP - 1)
            warp_sums[thread / WARP] = before;
        __syncthreads();
        before += atoms - count;
        for (int warp = 0; warp < THREADS / WARP; warp++) {
            before += warp < thread / WARP ? warp_sums[warp] : 0;
            atoms += warp_sums[warp];
        }
        if (cell < cells) {
            cursors[cell] = before;
            starts[cell] = min(before, layers.grid.capacity);
        }
        __syncthreads();
    }
    if (thread == 0)
        sort_begin(&layers, layer, atoms);
}

// A cell's atoms go in the order of where they came from, as they do on a core.
static __global__ void settle(layers layers)
{
    const auto layer = (int32_t)blockIdx.y;
    char *sorted = layer_item(&layers, SORTED_PLACES, layer);
    if (own_index() >= *layer_count(&layers.grid, sorted))
        return;
    const int32_t *sources = sort_cursors(&layers, layer) + grid_layer_cells(&layers.grid);
    const int32_t source = sources[own_index()];
    const int side = source / layers.grid.capacity - 1;
    const int32_t atom = source % layers.grid.capacity;
    atom_place place;
    const int32_t *start = layer_starts(sorted) + sort_arrival(&layers, layer, side, atom, &place);
    int32_t slot = start[0];
    for (int32_t other = start[0], end = start[1]; other < end; other++)
        slot += sources[other] < source;
    sort_settle(&layers, layer, side, atom, place, slot);
}

static __global__ void clear_cursors(layers layers)
{
    if (own_index() < grid_layer_cells(&layers.grid))
        sort_cursors(&layers, (int32_t)blockIdx.y)[own_index()] = 0;
}

CUDA_KERNEL(neighbours_sort)
{
    const layers layers = layers_of(call);
    cudaStream_t stream = stream_of(call);
    const auto count = (unsigned)call->count;
    const auto blocks = (unsigned)divide_up(layers.grid.capacity, THREADS);
    const auto cell_blocks = (unsigned)divide_up(grid_layer_cells(&layers.grid), THREADS);
    clear_cursors<<<dim3(cell_blocks, count), THREADS, 0, stream>>>(layers);
    find_arrivals<false><<<dim3(blocks, count, 3), THREADS, 0, stream>>>(layers);
    find_starts<<<dim3(1, count), THREADS, 0, stream>>>(layers);
    find_arrivals<true><<<dim3(blocks, count, 3), THREADS, 0, stream>>>(layers);
    settle<<<dim3(blocks, count), THREADS, 0, stream>>>(layers);
}

// ---- Listing ----

// Entries are shifted into registers, and stored a pack at a time.
struct packer {
    uint4 *out;
    int room;
    int count;
    uint4 words;

    __device__ void add(uint32_t entry)
    {
        words = {__funnelshift_r(words.x, words.y, 16), __funnelshift_r(words.y, words.z, 16),
                 __funnelshift_r(words.z, words.w, 16), __funnelshift_r(words.w, entry, 16)};
        if (++count % PACK == 0 && count <= room) {
            *out = words;
            out += ABREAST;
        }
    }
};

// A bit for each of up to a word's worth of places that is within reach.
HOST_DEVICE uint32_t within_reach(const float4 *window, int count, const float at[3], float reach2)
{
    enum { RUN = 8 };
    uint32_t bits = 0;
    UNROLLED for (int run = 0; run < 32; run += RUN)
    {
        if (run >= count)
            break;
        UNROLLED for (int i = run; i < run + RUN; i++)
        {
            const float4 other = window[i];
            const float d[3] = {other.x - at[0], other.y - at[1], other.z - at[2]};
            if (d[0] * d[0] + d[1] * d[1] + d[2] * d[2] < reach2)
                bits |= 1U << i;
        }
    }
    return count < 32 ? bits & ((1U << count) - 1) : bits;
}

HOST_DEVICE void list_atom(const layers &layers, const brick &brick, const float4 *window,
                           const int32_t starts[], int32_t atom)
{
    const vicinity own = vicinity_of(&layers, &brick, starts, atom);
    pack *packs = list_packs(&layers.grid, layer_item(&layers, LAYER_LISTS, brick.layer), atom);
    packer list = {reinterpret_cast<uint4 *>(packs), layers.grid.packs * PACK, 0, {}};
    ROLLED for (int row = 0; row < ROWS; row++)
    {
        const int32_t *patch = starts + row_patch(&brick, &own, row);
        for (int32_t first = patch[0], last = patch[3]; first < last; first += 32) {
            uint32_t bits = within_reach(window + first, last - first, own.at, layers.grid.reach2);
            if ((uint32_t)(own.self - first) < 32)
                bits &= ~(1U << (own.self - first));
            for (; bits; bits &= bits - 1)
                list.add(first + __ffs((int)bits) - 1);
        }
    }
    while (list.count % PACK)
        list.add(0);
    list_finish(&layers, &brick, atom, list.count / PACK);
}

template <bool SHARED>
static __global__ void __launch_bounds__(MOST_THREADS, RESIDENT_BRICKS)
    list_bricks(const layers layers, char *scratch, int bytes)
{
    __shared__ window_table table;
    auto *window = reinterpret_cast<float4 *>(window_space<SHARED>(scratch, bytes));
    const grid *grid = &layers.grid;
    for (auto number = (int32_t)blockIdx.x; number < brick_count(&layers);
         number += (int32_t)gridDim.x) {
        const brick brick = brick_at(&layers, number);
        if (brick.first == brick.end)
            continue;
        window_fill(layers, brick, table, [&](int32_t place, double x, double y, double z) {
            window[place] = {in_ticks(grid, x), in_ticks(grid, y), in_ticks(grid, z), 0};
        });
        if (threadIdx.x == 0)
            RAISE(&list_health(&layers, &brick)->window, (uint32_t)table.atoms);
        for (int32_t atom = brick.first + (int32_t)threadIdx.x; atom < brick.end;
             atom += (int32_t)blockDim.x)
            list_atom(layers, brick, window, table.starts, atom);
    }
}

CUDA_KERNEL(neighbours_list)
{
    launch_bricks(call, list_bricks<true>, list_bricks<false>, layers_of(call), sizeof(float4));
}

CUDA_KERNEL(neighbours_copy)
{
    const auto count = (size_t)call->count;
    for (int v = SORT_PLACES; v <= SORT_MOTIONS; v++)
        cudaMemcpyAsync(call->views[SORTED_PLACES + v].data, call->views[v].data,
                        count * call->item_sizes[v], cudaMemcpyDefault, stream_of(call));
    cudaMemsetAsync(call->views[SORT_HEALTH].data, 0, count * sizeof(health), stream_of(call));
}
