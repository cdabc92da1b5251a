#include "codelets/cg/cg_math.h"

#include "codelets/common/lanes.h"

#include <string.h>

enum {
    AHEAD = 64 * LANES, /* entries; the processor stops its own prefetching at each page */
    LINE = 8,           /* doubles in a line of the cache */
    RUN = 64            /* items that pass while a panel of p stays in the cache */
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

/* The entries that a tile has yet to multiply. */
struct stream {
    const double *values;
    const char *columns;
    bool wide;
};

HOST_DEVICE void pass(struct stream *stream, int entries)
{
    stream->values += entries;
    stream->columns += (size_t)entries * (stream->wide ? sizeof(uint32_t) : sizeof(uint16_t));
}

HOST_DEVICE lanes take_terms(struct stream *stream, const double *p)
{
    const lanes terms = lanes_load(stream->values) * gather(p, stream->columns, stream->wide);
    pass(stream, LANES);
    return terms;
}

HOST_DEVICE void fetch_step(struct stream stream)
{
    pass(&stream, AHEAD);
    for (int lane = 0; lane < CG_SLICE; lane += LINE)
        __builtin_prefetch(stream.values + lane, 0, 2);
    __builtin_prefetch(stream.columns, 0, 2);
    if (stream.wide)
        __builtin_prefetch(stream.columns + LINE * sizeof(double), 0, 2);
}

/* Rows of a slice are of about one length, so most steps have them all. */
HOST_DEVICE void multiply_slice(struct stream *stream, const uint8_t lengths[CG_SLICE],
                                const double *p, double sums[CG_SLICE])
{
    lanes full[CG_SLICE / LANES] = {};
    int step = 0;
    for (; step < lengths[CG_SLICE - 1]; step++) {
        fetch_step(*stream);
        UNROLLED for (int v = 0; v < CG_SLICE / LANES; v++) full[v] += take_terms(stream, p);
    }
    UNROLLED for (ptrdiff_t v = 0; v < CG_SLICE / LANES; v++)
        lanes_store(sums + v * LANES, full[v], false);
    for (; step < lengths[0]; step++) {
        fetch_step(*stream);
        int lane = 0;
        for (; step < lengths[lane + LANES - 1]; lane += LANES)
            lanes_store(sums + lane, lanes_load(sums + lane) + take_terms(stream, p), false);
        for (; step < lengths[lane]; lane++, pass(stream, 1))
            sums[lane] += *stream->values * p[column_at(stream->columns, stream->wide, 0)];
    }
}

HOST_DEVICE void multiply_tile(const struct product *product, const struct cg_tile *tile, bool wide,
                               double *q)
{
    const double *values = product->words + tile->word;
    struct stream stream = {values, (const char *)(values + tile->starts[CG_SLICES]), wide};
    for (int place = 0; place < CG_ROWS; place += CG_SLICE) {
        double sums[CG_SLICE];
        multiply_slice(&stream, tile->lengths + place, product->p + tile->base, sums);
        for (int lane = 0; lane < CG_SLICE; lane++)
            q[tile->rows[place + lane]] += sums[lane];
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
        const int64_t turn = backwards ? count * panels - 1 - done : done;
        const struct cg_tile *tile =
            &product->tiles[(first + turn % count) * panels + turn / count];
        if (tile->wide)
            multiply_tile(product, tile, true, q + turn % count * CG_ROWS);
        else
            multiply_tile(product, tile, false, q + turn % count * CG_ROWS);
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
