// A warp takes one item of one tree through its whole plan, with the running message in registers.
// Its block first puts a stretch of the steps and their matrices in shared memory, so that a step
// need not wait for each of those in turn.
#include "codelets/common/launch.cuh"
#include "codelets/pruning/pruning_math.h"

enum {
    WARPS = 8,
    THREADS = WARPS * WARP,
    ABREAST = WARP / PRUNING_BLOCK, // categories that a warp takes at once
    STRETCH = THREADS / (EDGES * ABREAST)
};

// Padded, so that a warp's categories fall in different banks.
struct alignas(16) matrix {
    double at[MATRIX + 2];
};

struct stretch {
    matrix matrices[STRETCH][EDGES][ABREAST];
    int4 steps[STRETCH]; // left, right and slot
};

// One pattern and category under one tree.
struct walk {
    const pruning_sites *sites;
    double *slots;
    int slot_values, lane, abreast;
    bool active;
};

// A thread for each matrix.
static __device__ void prepare(stretch &stretch, const pruning_plan *plan, int first, int category)
{
    const int abreast = (int)threadIdx.x % ABREAST;
    const int edge = (int)threadIdx.x / ABREAST % EDGES;
    const int index = (int)threadIdx.x / ABREAST / EDGES;
    if (index >= STRETCH || first + index >= plan->count)
        return;
    const pruning_step *step = &plan->steps[first + index];
    const int4 sources = {step->left, step->right, step->slot, 0};
    stretch.steps[index] = sources;
    if (edge < 2 && (edge ? sources.y : sources.x) < 0)
        return;
    double decays[PRUNING_MODES];
    for (int k = 0; k < PRUNING_MODES; k++)
        decays[k] = decayed(step->lengths[edge] *
                            plan->model.decays[(category + abreast) * PRUNING_MODES + k]);
    for (int entry = 0; entry < MATRIX; entry++)
        stretch.matrices[index][edge][abreast].at[entry] = transition(&plan->model, decays, entry);
}

// A tip's message has yet to be carried up its branch.
static __device__ message fetch(const walk &walk, int source)
{
    if (source < 0)
        return message_load(walk.slots + (ptrdiff_t)PRUNING_SLOT(source) * walk.slot_values);
    const uchar4 states = *reinterpret_cast<const uchar4 *>(walk.sites->tips[source]);
    const pruning_states bytes = {states.x, states.y, states.z, states.w};
    return message_of_tip(bytes, walk.lane);
}

// No step's right source is written by the step just before, so it is fetched a step ahead.
static __device__ message take_steps(const stretch &stretch, int count, const walk &walk,
                                     message last)
{
    message right = fetch(walk, stretch.steps[0].y);
    for (int s = 0; s < count; s++) {
        const int4 step = stretch.steps[s];
        const message next = s + 1 < count ? fetch(walk, stretch.steps[s + 1].y) : right;
        if (step.x != PRUNING_LAST)
            last = fetch(walk, step.x);
        if (step.x >= 0)
            last = message_carry(stretch.matrices[s][0][walk.abreast].at, last);
        if (step.y >= 0)
            right = message_carry(stretch.matrices[s][1][walk.abreast].at, right);
        last = message_carry(stretch.matrices[s][2][walk.abreast].at, message_join(last, right));
        if (step.z != PRUNING_NOWHERE)
            message_store(walk.slots + (ptrdiff_t)step.z * walk.slot_values, last);
        right = next;
    }
    return last;
}

// All the block's threads call it, and those that are active get their category's part.
static __device__ scaled walk_to_root(const pruning_plan *plan, int category, const walk &walk)
{
    __shared__ stretch stretch;
    message last = {};
    for (int first = 0; first < plan->count; first += STRETCH) {
        __syncthreads();
        prepare(stretch, plan, first, category);
        __syncthreads();
        if (walk.active)
            last = take_steps(stretch, min(plan->count - first, (int)STRETCH), walk, last);
    }
    if (!walk.active)
        return scaled_zero();
    return at_root(&plan->model, fetch(walk, plan->root),
                   plan->last == PRUNING_LAST ? last : fetch(walk, plan->last));
}

static __device__ double finish_item(const pruning_plan *plan, const pruning_sites *sites, int lane,
                                     scaled sum)
{
    for (int distance = PRUNING_BLOCK; distance < WARP; distance *= 2)
        sum = scaled_add(sum, {__shfl_xor_sync(~0U, sum.value, distance),
                               __shfl_xor_sync(~0U, sum.exponent, distance)});
    sum = with_invariable(&plan->model, sites, lane, sum);
    double term = pattern_term(sites->weights[lane], sum.value, sum.exponent);
    for (int distance = 1; distance < PRUNING_BLOCK; distance *= 2)
        term += __shfl_xor_sync(~0U, term, distance);
    return item_term(term);
}

static __global__ void __launch_bounds__(THREADS, 3)
    prune(pruning_args args, const char *sites, double *messages, const char *plans, int64_t items,
          double *results)
{
    const int tree = (int)(blockIdx.x % args.trees);
    const int64_t first = (int64_t)(blockIdx.x / args.trees) * WARPS;
    const int64_t item = first + threadIdx.x / WARP;
    const auto sites_of = [&](int64_t index) {
        return reinterpret_cast<const pruning_sites *>(sites + min(index, items - 1) *
                                                                   pruning_sites_bytes(&args));
    };
    walk walk = {sites_of(item),
                 nullptr,
                 args.categories * PRUNING_MESSAGE_VALUES,
                 (int)threadIdx.x % PRUNING_BLOCK,
                 (int)threadIdx.x % WARP / PRUNING_BLOCK,
                 false};

    const int last_partition = sites_of(first + WARPS - 1)->partition;
    for (int partition = sites_of(first)->partition; partition <= last_partition; partition++) {
        const auto *plan = reinterpret_cast<const pruning_plan *>(
            plans + ((size_t)tree * args.partitions + partition) * pruning_plan_bytes(&args));
        const bool own = item < items && walk.sites->partition == partition;
        if (!plan->last)
            continue;
        scaled sum = scaled_zero();
        for (int category = 0; category < plan->model.categories; category += ABREAST) {
            walk.active = own && category + walk.abreast < plan->model.categories;
            walk.slots = messages + (item * args.trees + tree) * pruning_tree_values(&args) +
                         (ptrdiff_t)(category + walk.abreast) * PRUNING_MESSAGE_VALUES + walk.lane;
            sum = scaled_add(sum, walk_to_root(plan, category, walk));
        }
        const double term = finish_item(plan, walk.sites, walk.lane, sum);
        if (own && threadIdx.x % WARP == 0)
            atomicAdd(results + tree, term);
    }
}

CUDA_KERNEL(pruning)
{
    const pruning_args &args = args_of<pruning_args>(call);
    prune<<<(unsigned)(divide_up(call->count, WARPS) * args.trees), THREADS, 0, stream_of(call)>>>(
        args, view_of<char>(call, 0), view_of<double>(call, 1), view_of<char>(call, 2), call->count,
        view_of<double>(call, 3));
}
