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
    HALVE,   /**< update a scalar */
    FAULT,   /**< write a: an illegal access */
    KINDS
};

struct test_args {
    enum test_kind kind;
    int halo;
    uint64_t salt;
    double seconds; /**< that each item takes: at the least on a CPU, and roughly on a GPU */
};

extern const yoke_codelet test_codelets[KINDS];

#endif
