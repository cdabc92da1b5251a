#include "codelets/lj/lj_math.h"
#include "codelets/neighbours/window_cuda.cuh"

struct job {
    struct layers layers;
    lj_args args;
};

struct window {
    double2 *xy;
    double *z;
};

template <bool MEASURING>
HOST_DEVICE void push_atom(const job &job, const brick &brick, window window, int32_t atom,
                           lj_sums *sums)
{
    const layers *layers = &job.layers;
    char *lists = layer_item(layers, LAYER_LISTS, brick.layer);
    const auto *pack = reinterpret_cast<const uint4 *>(list_packs(&layers->grid, lists, atom));
    const atom_place place =
        layer_places(&layers->grid, layer_item(layers, LAYER_PLACES, brick.layer))[atom];
    pushes pushes = {};
    uint4 next = __ldcs(pack);
    for (int left = reinterpret_cast<const uint16_t *>(lists)[atom]; left > 0; left--) {
        const uint32_t words[] = {next.x, next.y, next.z, next.w};
        if (left > 1)
            next = __ldcs(pack += ABREAST);
        UNROLLED for (int e = 0; e < PACK; e++)
        {
            const uint32_t entry = e % 2 ? words[e / 2] >> 16 : words[e / 2] & 0xffff;
            const double2 xy = window.xy[entry];
            const double d[] = {xy.x - place.at[0], xy.y - place.at[1],
                                window.z[entry] - place.at[2]};
            add_pair(&pushes, d, job.args.force, MEASURING);
        }
    }
    const double totals[] = {pushes.force[0], pushes.force[1], pushes.force[2], pushes.r6,
                             pushes.r12};
    finish_atom(layers, &job.args, &brick, atom, place, totals, MEASURING ? sums : nullptr);
}

template <bool MEASURING, bool SHARED>
static __global__ void __launch_bounds__(MOST_THREADS, RESIDENT_BRICKS)
    push_bricks(const job job, char *scratch, int bytes)
{
    __shared__ window_table table;
    const layers &layers = job.layers;
    auto *xy = reinterpret_cast<double2 *>(window_space<SHARED>(scratch, bytes));
    const window window = {xy, reinterpret_cast<double *>(xy + window_places(layers.grid))};
    const auto put = [&](int32_t place, double x, double y, double z) {
        window.xy[place] = {x, y};
        window.z[place] = z;
    };
    const auto thread = (int32_t)threadIdx.x;
    if (thread == 0)
        put(0, FAR_AWAY, FAR_AWAY, FAR_AWAY);
    lj_sums sums = {};
    for (auto number = (int32_t)blockIdx.x; number < brick_count(&layers);
         number += (int32_t)gridDim.x) {
        const brick brick = brick_at(&layers, number);
        if (!MEASURING && thread < layers.grid.side * layers.grid.side)
            carry_over(&layers, &brick, thread);
        if (brick.first == brick.end)
            continue;
        window_fill(layers, brick, table, put);
        for (int32_t atom = brick.first + thread; atom < brick.end; atom += (int32_t)blockDim.x)
            push_atom<MEASURING>(job, brick, window, atom, &sums);
    }
    if (MEASURING) {
        auto *all = reinterpret_cast<lj_sums *>(layers.views.data[LJ_SUMS]);
        yoke_reduce_warp(YOKE_SUM, sums.energy, &all->energy);
        yoke_reduce_warp(YOKE_SUM, sums.virial, &all->virial);
        yoke_reduce_warp(YOKE_SUM, sums.speed2, &all->speed2);
    }
}

template <bool MEASURING> static void launch(const yoke_call *call)
{
    launch_bricks(call, push_bricks<MEASURING, true>, push_bricks<MEASURING, false>,
                  job{layers_of(call), args_of<lj_args>(call)}, 3 * sizeof(double));
}

CUDA_KERNEL(lj_step)
{
    launch<false>(call);
}

CUDA_KERNEL(lj_measure)
{
    launch<true>(call);
}
