/* What a problem gives main(), and the helpers that the problems share. */
#ifndef PORTABLE_PROBLEM_H
#define PORTABLE_PROBLEM_H

#include "bench/portable/framework.h"

struct problem {
    const char *name, *unit;
    const char *usage;
    int word_count;
    /** Puts the starting state on the device. Returns the work in a step, as Yoke counts it. */
    double (*start)(char *words[], struct shape shape);
    void (*step)(struct shape shape);
    /** Prints the members of a JSON object. More steps may follow. */
    void (*print_answer)(int steps, struct shape shape);
};

extern const struct problem STENCIL, LJ, VORTICITY, CG;

double number_in(const char *word, double least, double most);
int integer_in(const char *word, int least, int most);

/** On the host, for free(). */
void *zeros(size_t count, size_t size);

/** A copy on the device. */
void *upload(const void *from, size_t bytes);

static inline void swap(double **a, double **b)
{
    double *const old = *a;
    *a = *b;
    *b = old;
}

#endif
