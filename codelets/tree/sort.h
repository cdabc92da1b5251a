/* Sorting the bodies' keys, and dividing them into leaves. */
#ifndef CODELETS_TREE_SORT_H
#define CODELETS_TREE_SORT_H

#include "codelets/common/anywhere.h"
#include "codelets/tree/tree.h"

#ifdef __cplusplus
extern "C" {
#endif

/** 32 bits of each axis, interleaved, and then the body's index, which makes it unique. */
struct key {
    alignas(16) uint64_t high;
    uint64_t low;
};

enum { SORT_SPARE_EACH = sizeof(struct key) + 1, SORT_SPARE_MORE = 1 << 14 }; /* bytes */

struct sorting {
    int32_t count;
    struct key *keys;
    void *spare;     /**< SORT_SPARE_EACH for each key, and SORT_SPARE_MORE */
    int32_t *lasts;  /**< gets the last key of each leaf; it has room for all the keys */
    int32_t *leaves; /**< gets their number */
};

ANYWHERE bool key_precedes(struct key a, struct key b)
{
    return (a.high < b.high) | ((a.high == b.high) & (a.low < b.low));
}

/** The leading bits that two different keys share. */
ANYWHERE int key_likeness(struct key a, struct key b)
{
    const bool high = a.high != b.high;
    const uint64_t difference = high ? a.high ^ b.high : a.low ^ b.low;
#ifdef __CUDA_ARCH__
    return (high ? 0 : 64) + __clzll((long long)difference);
#else
    return (high ? 0 : 64) + __builtin_clzll(difference);
#endif
}

/** Whether the cell that is divided after sorted key `i` has too many bodies to be a leaf. */
ANYWHERE bool key_ends_leaf(const struct key *keys, int32_t count, int32_t i)
{
    if (i + 1 == count)
        return true;
    const int shared = key_likeness(keys[i], keys[i + 1]);
    int32_t first = i;
    while (first > 0 && i - first < TREE_LEAF - 1 &&
           key_likeness(keys[first - 1], keys[i]) > shared)
        first--;
    return first + TREE_LEAF < count &&
           key_likeness(keys[first], keys[first + TREE_LEAF]) >= shared;
}

/** With OpenMP's threads. */
void sort_on_cores(const struct sorting *sorting);

void sort_on_gpu(const struct sorting *sorting, void *stream);

#ifdef __cplusplus
}
#endif
#endif
