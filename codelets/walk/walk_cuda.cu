// A warp takes an item at a time. Its threads judge a cell each, and queue what is to pull. Then
// each pulls on its own bodies with a warp's worth of those at a time, from shared memory.
#include "codelets/common/launch.cuh"
#include "codelets/walk/walk_math.h"

enum {
    WARPS = 4,
    EACH = TREE_GROUP / WARP,
    RESIDENT = sizeof(fast) == sizeof(double) ? 4 : 6, // blocks on a multiprocessor
    // A level of the tree has no more pairs waiting than a warp can open at once.
    STACK = WARP * TREE_DEPTH,
    COUNTER_WORDS = 64,
    MOST_BLOCKS = (YOKE_SCRATCH_BYTES / sizeof(int32_t) - COUNTER_WORDS) / STACK / WARPS
};

struct workspace {
    union {
        source bodies[WARP];
        far cells[WARP];
    };
    int32_t body_queue[WARP * (TREE_LEAF + 1)]; // or the complement of a cell that acts as one
    int32_t cell_queue[2 * WARP];
};

struct walker {
    const walk &tree;
    workspace &space;
    int32_t *stack;
    int lane;
    int32_t all_bodies, all_cells;
};

template <bool POTENTIAL_TOO, int USED>
HOST_DEVICE void pull_bodies(walker &walker, targets (&own)[USED], int first, int count)
{
    const walk &walk = walker.tree;
    quad body = pair_nobody();
    if (walker.lane < count) {
        const int32_t index = walker.space.body_queue[first + walker.lane];
        body = *(index >= 0 ? &walk.positions[index] : &walk.cells[~index].centre);
    }
    walker.space.bodies[walker.lane] = pair_source(body);
    __syncwarp();
#pragma unroll 8
    for (int j = 0; j < WARP; j++) {
        const source other = walker.space.bodies[j];
        UNROLLED for (targets &target : own) pull_body(&target, &other, walk.law, POTENTIAL_TOO);
    }
    __syncwarp();
    walker.all_bodies += count;
}

template <bool POTENTIAL_TOO, int USED>
HOST_DEVICE void pull_cells(walker &walker, targets (&own)[USED], int first, int count)
{
    const walk &walk = walker.tree;
    walker.space.cells[walker.lane] =
        walker.lane < count ? far_of(&walk.cells[walker.space.cell_queue[first + walker.lane]])
                            : far{};
    __syncwarp();
#pragma unroll 4
    for (int j = 0; j < WARP; j++) {
        const far other = walker.space.cells[j];
        UNROLLED for (targets &target : own) pull_cell(&target, &other, walk.law, POTENTIAL_TOO);
    }
    __syncwarp();
    walker.all_cells += count;
}

// Add to a queue of `*length` from each thread that has something.
HOST_DEVICE void enqueue(int32_t *queue, int *length, int lane, bool has, int32_t value)
{
    const unsigned all = __ballot_sync(~0U, has);
    if (has)
        queue[*length + __popc(all & ((1U << lane) - 1))] = value;
    *length += __popc(all);
}

HOST_DEVICE void enqueue_bodies(walker &walker, int *length, int32_t first, int count)
{
    const int end = warp_scan(count);
    int32_t *queue = walker.space.body_queue + *length + end - count;
    ROLLED for (int b = 0; b < count; b++) queue[b] = first + b;
    *length += __shfl_sync(~0U, end, WARP - 1);
}

template <bool POTENTIAL_TOO, int USED>
HOST_DEVICE void descend(walker &walker, targets (&own)[USED], const viewpoint &from)
{
    const int lane = walker.lane;
    int top = 0;
    int bodies = 0;
    int cells = 0;
    for (int32_t index = lane == 0 ? 0 : -1;;) {
        const cell &cell = walker.tree.cells[max(index, 0)];
        const verdict verdict = index < 0 ? NOTHING : judge(&cell, &from);
        enqueue(walker.stack, &top, lane, verdict == ITS_CHILDREN, cell.pair);
        enqueue(walker.space.cell_queue, &cells, lane, verdict == AS_CELL, index);
        enqueue_bodies(walker, &bodies, verdict == AS_BODY ? ~index : cell.first,
                       verdict == ITS_BODIES ? cell.count : verdict == AS_BODY);
        __syncwarp();
        const bool last = top == 0;
        const int taken = min(top, WARP / 2);
        top -= taken;
        index = lane / 2 < taken ? 2 * walker.stack[top + lane / 2] + lane % 2 : -1;
        __syncwarp();
        for (const int least = last ? 1 : WARP; cells >= least; cells = max(cells - WARP, 0))
            pull_cells<POTENTIAL_TOO>(walker, own, max(cells - WARP, 0), min(cells, WARP));
        for (const int least = last ? 1 : WARP; bodies >= least; bodies = max(bodies - WARP, 0))
            pull_bodies<POTENTIAL_TOO>(walker, own, max(bodies - WARP, 0), min(bodies, WARP));
        if (last)
            return;
    }
}

template <bool POTENTIAL_TOO, int USED> HOST_DEVICE void walk_group(walker &walker, group group)
{
    const quad *bodies = walker.tree.positions + group.first;
    targets own[USED] = {};
    box around = box_at(bodies[0]);
    UNROLLED for (int e = 0; e < USED; e++)
    {
        const quad body = bodies[min(e * WARP + walker.lane, group.count - 1)];
        pair_seat(&own[e], 0, pair_source(body));
        around = box_around(around, box_at(body));
    }
    for (int distance = 1; distance < WARP; distance *= 2) {
        box other;
        for (int k = 0; k < 3; k++) {
            other.low[k] = __shfl_xor_sync(~0U, around.low[k], distance);
            other.high[k] = __shfl_xor_sync(~0U, around.high[k], distance);
        }
        around = box_around(around, other);
    }
    walker.all_bodies = walker.all_cells = 0;
    descend<POTENTIAL_TOO>(walker, own, viewpoint_of(&walker.tree, group, around));
    UNROLLED for (int e = 0; e < USED; e++) if (e * WARP + walker.lane < group.count)
        finish_body(&walker.tree, group.first + e * WARP + walker.lane, own[e].sums, POTENTIAL_TOO);
}

template <bool POTENTIAL_TOO>
static __global__ void __launch_bounds__(WARPS *WARP, RESIDENT)
    walk_items(const walk walk, int32_t *taken, int32_t *stacks)
{
    __shared__ workspace spaces[WARPS];
    const int warp = (int)threadIdx.x / WARP;
    const int lane = (int)threadIdx.x % WARP;
    walker walker = {
        walk, spaces[warp], stacks + ((int64_t)blockIdx.x * WARPS + warp) * STACK, lane, 0, 0};
    for (;;) {
        const int32_t own = __shfl_sync(~0U, lane == 0 ? atomicAdd(taken, 1) : 0, 0);
        if (own >= walk.items)
            return;
        const int32_t item = walk.first_item + own;
        walk_cost cost = {};
        for (int32_t first = first_group(&walk, item); is_in_item(&walk, first, item);) {
            const group group = group_at(&walk, first);
            if (group.count > WARP)
                walk_group<POTENTIAL_TOO, EACH>(walker, group);
            else
                walk_group<POTENTIAL_TOO, 1>(walker, group);
            add_cost(&cost, item, group, walker.all_bodies, walker.all_cells);
            first += group.count;
        }
        if (lane == 0)
            walk.costs[own] = cost;
        finish_padding(&walk, item, lane, WARP, POTENTIAL_TOO);
    }
}

template <bool POTENTIAL_TOO> static void launch(const yoke_call *call)
{
    auto *taken = static_cast<int32_t *>(call->scratch);
    const int64_t resident = (int64_t)device_attribute(cudaDevAttrMultiProcessorCount) * RESIDENT;
    const int64_t blocks = clamp(divide_up(call->count, WARPS), 1, clamp(resident, 1, MOST_BLOCKS));
    cudaMemsetAsync(taken, 0, sizeof *taken, stream_of(call));
    walk_items<POTENTIAL_TOO><<<(unsigned)blocks, WARPS * WARP, 0, stream_of(call)>>>(
        walk_of(call), taken, taken + COUNTER_WORDS);
}

CUDA_KERNEL(walk_step)
{
    launch<false>(call);
}

CUDA_KERNEL(walk_potential)
{
    launch<true>(call);
}
