#include "codelets/tree/sort.h"

#include <string.h>

enum { BLOCK = 2048 }; /* keys that a thread takes at once; a power of two */

static int32_t lesser(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

/* Places [from, to) of the merger of two sorted runs. */
static void merge(const struct key *a, int32_t a_count, const struct key *b, int32_t b_count,
                  int32_t from, int32_t to, struct key *out)
{
    int32_t i = from - lesser(from, b_count);
    for (int32_t most = lesser(from, a_count); i < most;) {
        const int32_t middle = i + (most - i) / 2;
        if (key_precedes(a[middle], b[from - middle - 1]))
            i = middle + 1;
        else
            most = middle;
    }
    int32_t j = from - i;
    while (i + j < to && i < a_count && j < b_count) {
        const bool first = key_precedes(a[i], b[j]);
        out[i + j] = *(first ? &a[i] : &b[j]);
        i += first;
        j += !first;
    }
    memcpy(out + i + j, i < a_count ? a + i : b + j, (size_t)(to - i - j) * sizeof *out);
}

/* One block of what runs of `width` merge into. */
static void merge_block(const struct key *in, int32_t count, int32_t width, int32_t block,
                        struct key *out)
{
    const int32_t end = lesser(block + BLOCK, count);
    for (int32_t start = block - block % (2 * width); start < end; start += 2 * width) {
        const int32_t middle = lesser(start + width, count);
        const int32_t last = lesser(middle + width, count);
        merge(in + start, middle - start, in + middle, last - middle,
              block > start ? block - start : 0, lesser(end, last) - start, out + start);
    }
}

static void sort_keys(const struct sorting *sorting)
{
    const int32_t count = sorting->count;
    struct key *in = sorting->keys;
    struct key *out = sorting->spare;
    /* An even number of passes ends where it began. */
    for (int32_t width = 1; width < count || in != sorting->keys; width *= 2) {
#pragma omp parallel for if (count > BLOCK)
        for (int32_t block = 0; block < count; block += BLOCK)
            merge_block(in, count, width, block, out);
        struct key *merged = out;
        out = in;
        in = merged;
    }
}

void sort_on_cores(const struct sorting *sorting)
{
    sort_keys(sorting);
    const int32_t count = sorting->count;
    bool *ends = sorting->spare;
#pragma omp parallel for if (count > BLOCK)
    for (int32_t i = 0; i < count; i++)
        ends[i] = key_ends_leaf(sorting->keys, count, i);
    int32_t leaves = 0;
    for (int32_t i = 0; i < count; i++) {
        sorting->lasts[leaves] = i;
        leaves += ends[i];
    }
    *sorting->leaves = leaves;
}
