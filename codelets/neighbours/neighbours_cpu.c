#include "codelets/common/lanes.h"
#include "codelets/neighbours/neighbours_math.h"
#include "codelets/neighbours/window_cpu.h"

static void sort_layer(const struct layers *layers, int32_t layer)
{
    const int32_t cells = grid_layer_cells(&layers->grid);
    const int32_t capacity = layers->grid.capacity;
    int32_t *cursors = sort_cursors(layers, layer);
    int32_t *arrivals = cursors + cells;
    int32_t atoms = 0;
    struct atom_place place;
    memset(cursors, 0, (size_t)cells * sizeof *cursors);
    for (int side = -1; side <= 1; side++)
        for (int32_t atom = 0, end = sort_sources(layers, layer, side); atom < end; atom++) {
            const int32_t cell = sort_arrival(layers, layer, side, atom, &place);
            if (cell != ELSEWHERE && atoms++ < capacity) {
                cursors[cell]++;
                arrivals[atoms - 1] = 4 * atom + side + 1;
            }
        }
    sort_begin(layers, layer, atoms);
    int32_t *starts = layer_starts(layer_item(layers, SORTED_PLACES, layer));
    for (int32_t cell = 0, before = 0; cell < cells; cell++) {
        starts[cell] = before;
        before += cursors[cell];
        cursors[cell] = starts[cell];
    }
    for (int32_t i = 0; i < starts[cells]; i++) {
        const int side = arrivals[i] % 4 - 1;
        const int32_t cell = sort_arrival(layers, layer, side, arrivals[i] / 4, &place);
        sort_settle(layers, layer, side, arrivals[i] / 4, place, cursors[cell]++);
    }
}

CPU_KERNEL(neighbours_sort)
{
    const struct layers layers = layers_of(call);
    for (int32_t layer = 0; layer < layers.count; layer++)
        sort_layer(&layers, layer);
}

enum {
    PLACES = MOST_WINDOW + 1 + 80
}; /* Vectors run past the end, and axes fall in other cache sets. */

struct window {
    float at[3][PLACES];
};

HOST_DEVICE void put_ticks(void *window, const struct grid *grid, int32_t place, const double at[3])
{
    for (int k = 0; k < 3; k++)
        ((struct window *)window)->at[k][place] = in_ticks(grid, at[k]);
}

/* Write `first` plus the number of each bit that is set; and perhaps more, up to a vector's worth.
 */
HOST_DEVICE uint16_t *append(uint16_t *out, int32_t first, unsigned bits)
{
#ifdef __AVX512F__
    const __m512i places =
        _mm512_add_epi32(_mm512_set1_epi32(first),
                         _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    _mm256_storeu_si256((__m256i *)out, _mm512_cvtepi32_epi16(
                                            _mm512_maskz_compress_epi32((__mmask16)bits, places)));
    return out + __builtin_popcount(bits);
#else
    typedef uint16_t four __attribute__((vector_size(4 * sizeof(uint16_t))));
    static const four SET[16] = {{},     {0},       {1},       {0, 1},      {2},    {0, 2},
                                 {1, 2}, {0, 1, 2}, {3},       {0, 3},      {1, 3}, {0, 1, 3},
                                 {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    UNROLLED for (int lane = 0; lane < LANES; lane += 4)
    {
        const four places = SET[bits >> lane & 15] + (uint16_t)(first + lane);
        memcpy(out, &places, sizeof places);
        out += __builtin_popcount(bits >> lane & 15);
    }
    return out;
#endif
}

HOST_DEVICE void list_atom(const struct layers *layers, const struct brick *brick,
                           const struct window *window, const int32_t starts[], int32_t atom)
{
    const struct vicinity own = vicinity_of(layers, brick, starts, atom);
    const float reach2 = layers->grid.reach2;
    uint16_t found[PLACES];
    uint16_t *end = found;
    for (int row = 0; row < ROWS; row++) {
        const int32_t *patch = starts + row_patch(brick, &own, row);
        for (int32_t first = patch[0], last = patch[3]; first < last; first += LANES) {
            lanes distance2 = {};
            for (int k = 0; k < 3; k++) {
                const lanes d = lanes_load(&window->at[k][first]) - own.at[k];
                distance2 += d * d;
            }
            const unsigned self =
                (unsigned)(own.self - first) < LANES ? 1U << (own.self - first) : 0;
            const unsigned valid = (1U << (last - first < LANES ? last - first : LANES)) - 1;
            end = append(end, first, lanes_which_under(distance2, reach2) & valid & ~self);
        }
    }
    memset(end, 0, sizeof(struct pack));
    const int packs = list_finish(layers, brick, atom, (int)((end - found + PACK - 1) / PACK));
    struct pack *out =
        list_packs(&layers->grid, layer_item(layers, LAYER_LISTS, brick->layer), atom);
    for (ptrdiff_t p = 0; p < packs; p++)
        memcpy(out + p * ABREAST, found + p * PACK, sizeof *out);
}

HOST_DEVICE void list_brick(const yoke_call *call, const struct layers *layers,
                            const struct brick *brick)
{
    (void)call;
    if (brick->first == brick->end)
        return;
    struct window window;
    int32_t starts[MOST_PATCHES + 1];
    const int32_t atoms = window_fill(layers, brick, starts, put_ticks, &window);
    for (int k = 0; k < 3; k++)
        memset(&window.at[k][starts[brick->patches]], 0, sizeof(lanes));
    RAISE(&list_health(layers, brick)->window, (uint32_t)atoms);
    for (int32_t atom = brick->first; atom < brick->end; atom++)
        list_atom(layers, brick, &window, starts, atom);
}

CPU_KERNEL(neighbours_list)
{
    each_brick(call, list_brick);
}

CPU_KERNEL(neighbours_copy)
{
    const size_t count = (size_t)call->count;
    for (int v = SORT_PLACES; v <= SORT_MOTIONS; v++)
        memcpy(call->views[SORTED_PLACES + v].data, call->views[v].data,
               count * call->item_sizes[v]);
    memset(call->views[SORT_HEALTH].data, 0, count * sizeof(struct health));
}
