/* Codelets on 64-bit integers, whose results are exact whatever the split. */
#ifndef TESTS_CODELETS_H
#define TESTS_CODELETS_H

#include "yoke.h"

enum test_kind {
    NUMBER,  /**< write a: a[i] = i * salt */
    MIX,     /**< update a, read b: a[i] = 3 a[i] + b[i] + salt */
    SMEAR,   /**< halo a, write b: b[i] = the sum over k of (k + salt) a[i + k] */
    MEET,    /**< read a, pairs b, write c: c[i] = the sum over j of (a[i] ^ j) b[j] */
    MEASURE, /**< halo a, into three scalars: the sum, largest and least of measured(a, i) */
    LOOK_UP, /**< update a, read a whole table and a scalar: a[i] += table[a[i] % size] + scalar */
    SHIFT,   /**< read a, write b: b[i] = a[i] + salt */
    PICK,    /**< gather a, update b: b[i] += the sum over k of a[TEST_PICK(i, k)] */
    PICK_WHOLE, /**< the same, from a whole array */
    RAGGED,     /**< update a ragged array and b: mix b[i] with the elements of item i */
    HALVE,      /**< update a scalar */
    FAULT,      /**< write a: an illegal access */
    KINDS
};

struct test_args {
    enum test_kind kind;
    int halo;
    uint64_t salt;
    double seconds; /**< that each item takes: at the least on a CPU, and roughly on a GPU */
};

enum { TEST_PICKS = 3 };

/** Items that are near, far and scattered. */
#define TEST_PICK(i, k, count) (((i) + 1 + (k) * ((i) * (i) * ((k) - 1) + 20)) % (count))

/** A ragged item's first element. The first few items are empty. */
#define TEST_START(i) ((i) * (i) / 23)

extern const yoke_codelet test_codelets[KINDS];

#endif
