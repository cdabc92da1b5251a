#include "codelets/common/launch.cuh"
#include "codelets/pruning/pruning_math.h"

enum {
    THREADS = 128,
    ABREAST = WARP / PRUNING_BLOCK, // categories that a warp takes at once
    MOST_PLANS = 65535              // CUDA's limit of a grid's height
};

// The plans of a launch, whose matrices fit the scratch space.
struct batch {
    pruning_args args;
    const char *plans;
    double *matrices;
    int first, count;
};

static __device__ const pruning_plan *plan_of(const batch &batch, int number)
{
    return reinterpret_cast<const pruning_plan *>(batch.plans +
                                                  number * pruning_plan_bytes(&batch.args));
}

static __host__ __device__ size_t matrices_per_plan(const pruning_args &args)
{
    return (size_t)(args.taxa - 2) * args.categories * EDGES;
}

// A thread for each matrix. They lie by step, then category, then edge.
static __global__ void make_matrices(batch batch)
{
    const pruning_plan *plan = plan_of(batch, batch.first + (int)blockIdx.y);
    const int index = (int)(blockIdx.x * THREADS + threadIdx.x);
    const int step = index / EDGES / batch.args.categories;
    const int category = index / EDGES % batch.args.categories;
    if (step >= plan->count || category >= plan->model.categories)
        return;
    double decays[PRUNING_MODES];
    for (int k = 0; k < PRUNING_MODES; k++)
        decays[k] = decayed(plan->steps[step].lengths[index % EDGES] *
                            plan->model.decays[category * PRUNING_MODES + k]);
    double *matrix = batch.matrices + (blockIdx.y * matrices_per_plan(batch.args) + index) * MATRIX;
    for (int entry = 0; entry < MATRIX; entry++)
        matrix[entry] = transition(&plan->model, decays, entry);
}

// One pattern and category under one tree.
struct walk {
    const pruning_sites *__restrict__ sites;
    const double *__restrict__ matrices; // of the step in hand
    double *slots;
    int slot_values, lane;
};

static __device__ message carry(const walk &walk, int edge, message below)
{
    double matrix[MATRIX];
    const auto *pairs = reinterpret_cast<const double2 *>(walk.matrices + (ptrdiff_t)edge * MATRIX);
    for (ptrdiff_t i = 0; i < MATRIX / 2; i++) {
        const double2 pair = __ldg(pairs + i);
        matrix[2 * i] = pair.x;
        matrix[2 * i + 1] = pair.y;
    }
    return message_carry(matrix, below);
}

static __device__ message fetch(const walk &walk, int source, int edge, message last)
{
    if (source >= 0)
        return carry(walk, edge, message_of_tip(walk.sites->tips[source], walk.lane));
    if (source == PRUNING_LAST)
        return last;
    return message_load(walk.slots + (ptrdiff_t)PRUNING_SLOT(source) * walk.slot_values);
}

static __device__ scaled walk_to_root(const pruning_plan *__restrict__ plan, walk walk,
                                      int categories)
{
    message last = {};
    for (int s = 0; s < plan->count; s++, walk.matrices += (ptrdiff_t)categories * EDGES * MATRIX) {
        const pruning_step *step = &plan->steps[s];
        const int slot = step->slot;
        const message right = fetch(walk, step->right, 1, last);
        last = carry(walk, 2, message_join(fetch(walk, step->left, 0, last), right));
        if (slot != PRUNING_NOWHERE)
            message_store(walk.slots + (ptrdiff_t)slot * walk.slot_values, last);
    }
    return at_root(&plan->model, message_of_tip(walk.sites->tips[plan->root], walk.lane),
                   fetch(walk, plan->last, 0, last));
}

// A warp for each item and tree, so that a whole plan is one pass with its message in registers.
static __global__ void __launch_bounds__(THREADS)
    prune(batch batch, const char *sites, double *messages, int64_t items, double *results)
{
    const pruning_args &args = batch.args;
    const int64_t item = ((int64_t)blockIdx.x * THREADS + threadIdx.x) / WARP;
    const int tree = batch.first / args.partitions + (int)blockIdx.y;
    if (item >= items)
        return;
    const auto *own =
        reinterpret_cast<const pruning_sites *>(sites + item * pruning_sites_bytes(&args));
    const int number = tree * args.partitions + own->partition - batch.first;
    if (number < 0 || number >= batch.count || !plan_of(batch, batch.first + number)->last)
        return;
    const pruning_plan *plan = plan_of(batch, batch.first + number);
    const int lane = (int)threadIdx.x % PRUNING_BLOCK;

    scaled sum = scaled_zero();
    for (ptrdiff_t c = threadIdx.x % WARP / PRUNING_BLOCK; c < plan->model.categories;
         c += ABREAST) {
        const walk walk = {own,
                           batch.matrices + (number * matrices_per_plan(args) + c * EDGES) * MATRIX,
                           messages + (item * args.trees + tree) * pruning_tree_values(&args) +
                               c * PRUNING_MESSAGE_VALUES + lane,
                           args.categories * PRUNING_MESSAGE_VALUES, lane};
        sum = scaled_add(sum, walk_to_root(plan, walk, args.categories));
    }
    for (int distance = PRUNING_BLOCK; distance < WARP; distance *= 2)
        sum = scaled_add(sum, {__shfl_xor_sync(~0U, sum.value, distance),
                               __shfl_xor_sync(~0U, sum.exponent, distance)});
    sum = with_invariable(&plan->model, own, lane, sum);
    double term = pattern_term(own->weights[lane], sum.value, sum.exponent);
    for (int distance = 1; distance < PRUNING_BLOCK; distance *= 2)
        term += __shfl_xor_sync(~0U, term, distance);
    if (threadIdx.x % WARP == 0)
        atomicAdd(results + tree, item_term(term));
}

CUDA_KERNEL(pruning)
{
    const pruning_args &args = args_of<pruning_args>(call);
    const int plans = args.trees * args.partitions;
    const auto matrices = (int64_t)matrices_per_plan(args);
    const int most = (int)clamp(YOKE_SCRATCH_BYTES / (matrices * MATRIX * (int64_t)sizeof(double)),
                                1, MOST_PLANS);
    for (int first = 0; first < plans; first += most) {
        const batch batch = {args, view_of<char>(call, 2), static_cast<double *>(call->scratch),
                             first, (int)clamp(plans - first, 1, most)};
        const int trees = (first + batch.count - 1) / args.partitions - first / args.partitions + 1;
        make_matrices<<<dim3((unsigned)divide_up(matrices, THREADS), batch.count), THREADS, 0,
                        stream_of(call)>>>(batch);
        prune<<<dim3((unsigned)divide_up(call->count * WARP, THREADS), trees), THREADS, 0,
                stream_of(call)>>>(batch, view_of<char>(call, 0), view_of<double>(call, 1),
                                   call->count, view_of<double>(call, 3));
    }
}
