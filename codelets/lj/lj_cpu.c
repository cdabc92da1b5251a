#include "codelets/common/quad.h"
#include "codelets/lj/lj_math.h"
#include "codelets/neighbours/window_cpu.h"

struct window {
    alignas(32) struct quad places[MOST_WINDOW + 1];
};

HOST_DEVICE void put_place(void *window, const struct grid *grid, int32_t place, const double at[3])
{
    (void)grid;
    ((struct window *)window)->places[place] = (struct quad){{at[0], at[1], at[2], 0}};
}

/* Loading whole places and transposing them is faster than the gather instructions. */
HOST_DEVICE void gather(const struct window *window, const uint16_t entries[LANES], lanes out[3])
{
#define PLACE(lane) _mm256_load_pd(window->places[entries[lane]].at)
#if defined(__AVX512F__)
#define TWO(low, high) _mm512_insertf64x4(_mm512_castpd256_pd512(PLACE(low)), PLACE(high), 1)
    const __m512d rows[] = {TWO(0, 2), TWO(1, 3), TWO(4, 6), TWO(5, 7)};
    const __m512d xz[] = {_mm512_unpacklo_pd(rows[0], rows[1]),
                          _mm512_unpacklo_pd(rows[2], rows[3])};
    out[0] = _mm512_shuffle_f64x2(xz[0], xz[1], 0x88);
    out[1] = _mm512_shuffle_f64x2(_mm512_unpackhi_pd(rows[0], rows[1]),
                                  _mm512_unpackhi_pd(rows[2], rows[3]), 0x88);
    out[2] = _mm512_shuffle_f64x2(xz[0], xz[1], 0xdd);
#elif defined(__AVX2__)
    const __m256d rows[] = {PLACE(0), PLACE(1), PLACE(2), PLACE(3)};
    const __m256d xz[] = {_mm256_unpacklo_pd(rows[0], rows[1]),
                          _mm256_unpacklo_pd(rows[2], rows[3])};
    out[0] = _mm256_permute2f128_pd(xz[0], xz[1], 0x20);
    out[1] = _mm256_permute2f128_pd(_mm256_unpackhi_pd(rows[0], rows[1]),
                                    _mm256_unpackhi_pd(rows[2], rows[3]), 0x20);
    out[2] = _mm256_permute2f128_pd(xz[0], xz[1], 0x31);
#else
    for (int k = 0; k < 3; k++)
        out[k] = (lanes){window->places[entries[0]].at[k], window->places[entries[1]].at[k]};
#endif
}

HOST_DEVICE double total_of(lanes values)
{
#ifdef __AVX512F__
    return _mm512_reduce_add_pd(values);
#else
    double sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += values[lane];
    return sum;
#endif
}

HOST_DEVICE void push_brick(const yoke_call *call, const struct layers *layers,
                            const struct brick *brick, struct lj_sums *sums)
{
    if (brick->first == brick->end)
        return;
    const struct lj_args args = *(const struct lj_args *)call->args;
    struct window window;
    int32_t starts[MOST_PATCHES + 1];
    window.places[0] = (struct quad){{FAR_AWAY, FAR_AWAY, FAR_AWAY, 0}};
    window_fill(layers, brick, starts, put_place, &window);
    char *lists = layer_item(layers, LAYER_LISTS, brick->layer);
    const struct atom_place *places =
        layer_places(&args.grid, layer_item(layers, LAYER_PLACES, brick->layer));
    for (int32_t atom = brick->first; atom < brick->end; atom++) {
        const struct atom_place place = places[atom];
        const struct pack *pack = list_packs(&args.grid, lists, atom);
        struct pushes pushes = {};
        for (int left = ((const uint16_t *)lists)[atom]; left > 0; left--, pack += ABREAST) {
            __builtin_prefetch(pack + (ptrdiff_t)args.grid.packs * ABREAST);
            for (int part = 0; part < PACK; part += LANES) {
                lanes d[3];
                gather(&window, pack->entries + part, d);
                for (int k = 0; k < 3; k++)
                    d[k] -= place.at[k];
                add_pair(&pushes, d, args.force, sums);
            }
        }
        const double totals[] = {total_of(pushes.force[0]), total_of(pushes.force[1]),
                                 total_of(pushes.force[2]), total_of(pushes.r6),
                                 total_of(pushes.r12)};
        finish_atom(layers, &args, brick, atom, place, totals, sums);
    }
}

HOST_DEVICE void step_brick(const yoke_call *call, const struct layers *layers,
                            const struct brick *brick)
{
    for (int cell = 0; cell < layers->grid.side * layers->grid.side; cell++)
        carry_over(layers, brick, cell);
    push_brick(call, layers, brick, nullptr);
}

HOST_DEVICE void measure_brick(const yoke_call *call, const struct layers *layers,
                               const struct brick *brick)
{
    struct lj_sums *all = call->views[LJ_SUMS].data;
    struct lj_sums sums = {};
    push_brick(call, layers, brick, &sums);
    *all = (struct lj_sums){all->energy + sums.energy, all->virial + sums.virial,
                            all->speed2 + sums.speed2};
}

CPU_KERNEL(lj_step)
{
    each_brick(call, step_brick);
}

CPU_KERNEL(lj_measure)
{
    each_brick(call, measure_brick);
}
