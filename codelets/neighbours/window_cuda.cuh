// A block's copy of a window: in shared memory, or in scratch space if it is too large for that.
#ifndef CODELETS_NEIGHBOURS_WINDOW_CUDA_CUH
#define CODELETS_NEIGHBOURS_WINDOW_CUDA_CUH

#include "codelets/common/launch.cuh"
#include "codelets/neighbours/window.h"

enum {
    MOST_THREADS = 384,
    WINDOW_SLACK = 40, // places: the first, and some past the end that may be read
    GANG = 8           // threads that copy a patch
};

// Blocks on a multiprocessor.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
#define RESIDENT_BRICKS 2
#else
#define RESIDENT_BRICKS 3
#endif

struct window_table {
    patch patches[MOST_PATCHES];
    int32_t starts[MOST_PATCHES + 1];
    int32_t atoms; // that the window has, or would have with room
};

static inline __host__ __device__ int window_places(const grid &grid)
{
    return (grid.window + WINDOW_SLACK) / 8 * 8;
}

template <bool SHARED> HOST_DEVICE char *window_space(char *scratch, int bytes)
{
    extern __shared__ double2 shared_window[];
    return SHARED ? reinterpret_cast<char *>(shared_window) : scratch + (size_t)blockIdx.x * bytes;
}

// All the block's threads call it. `put` takes a place and three coordinates.
template <typename Put>
HOST_DEVICE void window_fill(const layers &layers, const brick &brick, window_table &table, Put put)
{
    const int thread = (int)threadIdx.x;
    const int threads = (int)blockDim.x;
    __syncthreads();
    for (int p = thread; p < brick.patches; p += threads)
        table.patches[p] = patch_at(&layers, &brick, p);
    __syncthreads();
    if (thread < WARP) {
        int32_t atoms = 0;
        for (int p = thread; p - thread < brick.patches; p += WARP) {
            const int32_t through =
                atoms + warp_scan(p < brick.patches ? table.patches[p].count : 0);
            if (p < brick.patches)
                table.starts[p + 1] = window_place(&layers.grid, through);
            atoms = __shfl_sync(~0U, through, WARP - 1);
        }
        if (thread == 0) {
            table.starts[0] = window_place(&layers.grid, 0);
            table.atoms = atoms;
        }
    }
    __syncthreads();
    for (int p = thread / GANG; p < brick.patches; p += threads / GANG) {
        const patch patch = table.patches[p];
        const int32_t first = table.starts[p];
        const int32_t count = table.starts[p + 1] - first;
        // Several loads are in flight at once.
        constexpr int AHEAD = 3;
        for (int32_t i = thread % GANG; i < count; i += AHEAD * GANG) {
            atom_place places[AHEAD];
            UNROLLED for (int a = 0; a < AHEAD; a++) places[a] =
                patch.places[min(i + a * GANG, count - 1)];
            UNROLLED for (int a = 0; a < AHEAD; a++) if (i + a * GANG < count)
                put(first + i + a * GANG, places[a].at[0] + patch.shift[0],
                    places[a].at[1] + patch.shift[1], places[a].at[2] + patch.shift[2]);
        }
    }
    __syncthreads();
}

// A kernel takes its arguments, scratch space and the bytes of a window, and a block takes every
// so many bricks. The two are its builds for shared memory and for scratch space.
template <typename Kernel, typename Args>
static void launch_bricks(const yoke_call *call, Kernel *shared, Kernel *roomy, const Args &args,
                          size_t place_bytes)
{
    const layers layers = layers_of(call);
    const grid &grid = layers.grid;
    const int bytes = window_places(grid) * (int)place_bytes;
    const int room =
        device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - (int)sizeof(window_table) - 64;
    const int64_t atoms =
        (int64_t)grid.capacity * grid.side * grid.side / ((int64_t)grid.cells[0] * grid.cells[1]);
    const auto threads =
        (unsigned)clamp(divide_up(atoms, WARP) * WARP, (int64_t)2 * WARP, MOST_THREADS);
    if (bytes <= room) {
        cudaFuncSetAttribute(shared, cudaFuncAttributeMaxDynamicSharedMemorySize, room);
        shared<<<(unsigned)brick_count(&layers), threads, (size_t)bytes, stream_of(call)>>>(
            args, nullptr, bytes);
    } else {
        roomy<<<(unsigned)clamp(brick_count(&layers), 1, YOKE_SCRATCH_BYTES / bytes), threads, 0,
                stream_of(call)>>>(args, static_cast<char *>(call->scratch), bytes);
    }
}

#endif
