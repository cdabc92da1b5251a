#include "codelets/cg/cg_math.h"

#include <string.h>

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

HOST_DEVICE size_t column_at(const void *columns, bool wide, size_t entry)
{
    return wide ? ((const uint32_t *)columns)[entry] : ((const uint16_t *)columns)[entry];
}

HOST_DEVICE void multiply_slice(const struct cg_tile *tile, int slice, bool wide,
                                const double *restrict values, const double *restrict p,
                                double *restrict q)
{
    const void *columns = values + tile->starts[CG_SLICES];
    const uint8_t *lengths = tile->lengths + (ptrdiff_t)slice * CG_SLICE;
    uint8_t shortest = CG_DEEPEST;
    uint8_t longest = 0;
    for (int row = 0; row < CG_SLICE; row++) {
        shortest = lengths[row] < shortest ? lengths[row] : shortest;
        longest = lengths[row] > longest ? lengths[row] : longest;
    }
    size_t entry = (size_t)tile->starts[slice];
    for (int step = 0; step < shortest; step++, entry += CG_SLICE)
        for (size_t row = 0; row < CG_SLICE; row++)
            q[row] += values[entry + row] * p[column_at(columns, wide, entry + row)];

    uint32_t ending[CG_DEEPEST + 1]; /* a bit for each row that has this length */
    memset(ending + shortest, 0, (size_t)(longest - shortest + 1) * sizeof *ending);
    for (int row = 0; shortest < longest && row < CG_SLICE; row++)
        ending[lengths[row]] |= UINT32_C(1) << row;
    uint32_t going = UINT32_MAX;
    for (int step = shortest; step < longest; step++) {
        going &= ~ending[step];
        for (uint32_t rows = going; rows; rows &= rows - 1, entry++)
            q[__builtin_ctz(rows)] += values[entry] * p[column_at(columns, wide, entry)];
    }
}

static void multiply_tile(const struct product *product, const struct cg_tile *tile, double *q)
{
    const double *values = product->words + tile->word;
    for (int slice = 0; slice < CG_SLICES; slice++, q += CG_SLICE)
        if (tile->wide)
            multiply_slice(tile, slice, true, values, product->p + tile->base, q);
        else
            multiply_slice(tile, slice, false, values, product->p + tile->base, q);
}

CPU_KERNEL(cg_product)
{
    const struct cg_args *args = call->args;
    const struct product product = product_of(call);
    if (!goes_on(product.state, args))
        return;
    /* A panel of p stays in the cache while a run of items passes. */
    const int64_t run = args->panels > 1 ? 64 : 1;
    const struct cg_entry *entry = product.overflow;
    double pq = 0;
    for (int64_t first = 0; first < call->count; first += run) {
        const int64_t end = first + run < call->count ? first + run : call->count;
        const int64_t first_row = (call->first + first) * CG_ROWS;
        const int64_t end_row = (call->first + end) * CG_ROWS;
        memset(product.q + first_row, 0, (size_t)(end_row - first_row) * sizeof(double));
        for (int panel = 0; panel < args->panels; panel++)
            for (int64_t item = first; item < end; item++)
                multiply_tile(&product, &product.tiles[item * args->panels + panel],
                              product.q + (call->first + item) * CG_ROWS);
        while (entry < product.overflow + product.overflow_count && entry->row < end_row) {
            const int32_t row = entry->row;
            double sum = 0;
            for (; entry < product.overflow + product.overflow_count && entry->row == row; entry++)
                sum += entry->value * product.p[entry->column];
            product.q[row] += sum;
        }
#pragma omp simd reduction(+ : pq)
        for (int64_t row = first_row; row < end_row; row++)
            pq += product.p[row] * product.q[row];
    }
    *product.pq += pq;
}
