#include "codelets/cg/cg_math.h"

#include "codelets/common/lanes.h"

#include <string.h>

enum {
    AHEAD = 512, /* entries; the processor stops its own prefetching at each page */
    RUN = 64     /* items that pass while a panel of p stays in the cache */
};

/* The copy of the call tells the compiler that no store changes the views. */
#define VECTOR_KERNEL(name, summed)                                                                \
    CPU_KERNEL(name)                                                                               \
    {                                                                                              \
        const yoke_call own = *call;                                                               \
        const struct plan plan = name##_plan(call, call->args);                                    \
        const int64_t rows = plan.active ? own.count * CG_ROWS : 0;                                \
        double first = 0;                                                                          \
        double second = 0;                                                                         \
        double third = 0;                                                                          \
        _Pragma("omp simd reduction(+ : first, second, third)") for (int64_t i = 0; i < rows; i++) \
        {                                                                                          \
            struct sums sums = {first, second, third};                                             \
            name##_row(&own, plan, i, &sums);                                                      \
            first = sums.first;                                                                    \
            second = sums.second;                                                                  \
            third = sums.third;                                                                    \
        }                                                                                          \
        const double sums[SUMS] = {first, second, third};                                          \
        for (int s = 0; (summed) && s < SUMS; s++)                                                 \
            VECTOR(summed)[s] += sums[s] + (own.first == 0 ? plan.once[s] : 0);                    \
    }

EACH_VECTOR_KERNEL(VECTOR_KERNEL)

HOST_DEVICE size_t column_at(const char *columns, bool wide, size_t entry)
{
    return wide ? ((const uint32_t *)columns)[entry] : ((const uint16_t *)columns)[entry];
}

/* The entries of p for a vector of columns. */
HOST_DEVICE lanes gather(const double *p, const char *columns, bool wide)
{
#ifdef __AVX512F__
    const __m256i places = wide ? _mm256_loadu_si256((const void *)columns)
                                : _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)columns));
    return _mm512_i32gather_pd(places, p, sizeof *p);
#else
    lanes entries;
    for (size_t lane = 0; lane < LANES; lane++)
        entries[lane] = p[column_at(columns, wide, lane)];
    return entries;
#endif
}

/* Each entry times its entry of p. */
HOST_DEVICE void multiply_entries(const double *values, const char *columns, bool wide,
                                  size_t count, const double *p, double *out)
{
    const size_t width = wide ? sizeof(uint32_t) : sizeof(uint16_t);
    size_t e = 0;
    for (; e + LANES <= count; e += LANES) {
        __builtin_prefetch(values + e + AHEAD, 0, 2);
        __builtin_prefetch(columns + (e + AHEAD) * width, 0, 2);
        lanes_store(out + e, lanes_load(values + e) * gather(p, columns + e * width, wide), false);
    }
    for (; e < count; e++)
        out[e] = values[e] * p[column_at(columns, wide, e)];
}

/* add_terms() adds a slice's terms to their rows. */
#ifdef __AVX512F__
static void add_terms(const uint8_t lengths[CG_SLICE], const double *terms, size_t count, double *q)
{
    const __m256i all = _mm256_loadu_si256((const void *)lengths);
    __m512d sums[CG_SLICE / LANES];
    memcpy(sums, q, sizeof sums);
    const double *end = terms + count;
    for (int step = 1; terms < end; step++) {
        const __m256i longer = _mm256_max_epu8(all, _mm256_set1_epi8((char)step));
        const unsigned going = (unsigned)_mm256_movemask_epi8(_mm256_cmpeq_epi8(longer, all));
        for (int v = 0; v < CG_SLICE / LANES; v++) {
            const __mmask8 own = (__mmask8)(going >> v * LANES);
            sums[v] += _mm512_maskz_expand_pd(own, _mm512_loadu_pd(terms));
            terms += __builtin_popcount(own);
        }
    }
    memcpy(q, sums, sizeof sums);
}
#else
static void add_terms(const uint8_t lengths[CG_SLICE], const double *restrict terms, size_t count,
                      double *restrict q)
{
    uint32_t ending[CG_DEEPEST + 1] = {}; /* a bit for each row that has this length */
    for (int row = 0; row < CG_SLICE; row++)
        ending[lengths[row]] |= UINT32_C(1) << row;
    const double *end = terms + count;
    uint32_t going = UINT32_MAX;
    for (int step = 0; terms < end; step++) {
        going &= ~ending[step];
        if (going == UINT32_MAX)
            for (int row = 0; row < CG_SLICE; row++)
                q[row] += *terms++;
        else
            for (uint32_t rows = going; rows; rows &= rows - 1)
                q[__builtin_ctz(rows)] += *terms++;
    }
}
#endif

static void multiply_tile(const struct product *product, const struct cg_tile *tile, double *q)
{
    const double *values = product->words + tile->word;
    const char *columns = (const char *)(values + tile->starts[CG_SLICES]);
    const double *p = product->p + tile->base;
    double terms[CG_SLICE * CG_DEEPEST + LANES];
    for (ptrdiff_t slice = 0; slice < CG_SLICES; slice++) {
        const size_t first = (size_t)tile->starts[slice];
        const size_t count = (size_t)tile->starts[slice + 1] - first;
        if (tile->wide)
            multiply_entries(values + first, columns + 4 * first, true, count, p, terms);
        else
            multiply_entries(values + first, columns + 2 * first, false, count, p, terms);
        add_terms(tile->lengths + slice * CG_SLICE, terms, count, q + slice * CG_SLICE);
    }
}

/* Some of the call's items, a panel at a time. Returns their part of p.q. */
static double multiply_items(const struct product *product, int panels, int64_t first,
                             int64_t count, bool backwards)
{
    const double *p = product->p + (product->first_item + first) * CG_ROWS;
    double *q = product->q + (product->first_item + first) * CG_ROWS;
    memset(q, 0, (size_t)count * CG_ROWS * sizeof *q);
    for (int64_t done = 0; done < count * panels; done++) {
        const int64_t tile = backwards ? count * panels - 1 - done : done;
        multiply_tile(product, &product->tiles[(first + tile % count) * panels + tile / count],
                      q + tile % count * CG_ROWS);
    }
    double pq = 0;
#pragma omp simd reduction(+ : pq)
    for (int64_t row = 0; row < count * CG_ROWS; row++)
        pq += p[row] * q[row];
    return pq;
}

static double multiply_overflow(const struct product *product)
{
    const struct cg_entry *end = product->overflow + product->overflow_count;
    double pq = 0;
    for (const struct cg_entry *entry = product->overflow; entry < end;) {
        const int32_t row = entry->row;
        double sum = 0;
        for (; entry < end && entry->row == row; entry++)
            sum += entry->value * product->p[entry->column];
        product->q[row] += sum;
        pq += product->p[row] * sum;
    }
    return pq;
}

CPU_KERNEL(cg_product)
{
    const struct cg_args *args = call->args;
    const struct product product = product_of(call);
    if (!goes_on(product.state, args))
        return;
    /* With one panel, the items' entries are a single stream, which is fastest forwards. */
    const bool backwards = args->panels > 1 && goes_backwards(product.state);
    const int64_t runs = (call->count - 1) / RUN + 1;
    double pq = 0;
    for (int64_t run = 0; run < runs; run++) {
        const int64_t first = RUN * (backwards ? runs - 1 - run : run);
        pq += multiply_items(&product, args->panels, first,
                             call->count - first < RUN ? call->count - first : RUN, backwards);
    }
    *product.pq += pq + multiply_overflow(&product);
}
