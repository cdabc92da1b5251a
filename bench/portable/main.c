/* Runs one of Yoke's problems in another framework, and prints a line of JSON.
 *
 *     portable-NAME PROBLEM STEPS SECONDS ARGUMENT...
 *     portable-NAME --describe          its problems and kind of device, without opening one
 *
 * The answer is that after STEPS steps, which go through the launch shapes in turn, so that 8 steps
 * check them all. Then the shapes are compared, and the fastest is timed for about SECONDS more. */
#include "bench/portable/problem.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const struct problem *const PROBLEMS[] = {&STENCIL, &LJ, &VORTICITY, &CG, nullptr};
static const struct shape SHAPES[] = {{32, 4, 2, 32, 0}, {32, 8, 1, 16, 1}, {32, 4, 4, 8, 2},
                                      {64, 2, 1, 4, 0},  {64, 2, 2, 32, 1}, {128, 2, 1, 16, 2},
                                      {128, 2, 2, 8, 0}, {256, 1, 1, 32, 2}};
enum { SHAPE_COUNT = sizeof SHAPES / sizeof *SHAPES };
static const double TRIAL_SHARE = 0.03; /* of SECONDS, for each shape */

void fail(const char *format, ...)
{
    va_list list;
    va_start(list);
    fprintf(stderr, "portable-%s: ", FRAMEWORK.name);
    vfprintf(stderr, format, list);
    va_end(list);
    fputc('\n', stderr);
    _Exit(1); /* Some frameworks' exit handlers abort while they are open. */
}

double number_in(const char *word, double least, double most)
{
    char *end = nullptr;
    const double value = strtod(word, &end);
    if (end == word || *end || !(value >= least && value <= most))
        fail("'%s' is not a number from %g to %g", word, least, most);
    return value;
}

int integer_in(const char *word, int least, int most)
{
    const double value = number_in(word, least, most);
    if (value != floor(value))
        fail("'%s' is not a whole number", word);
    return (int)value;
}

void *zeros(size_t count, size_t size)
{
    void *memory = calloc(count ?: 1, size);
    if (!memory)
        fail("out of memory; choose a smaller size");
    return memory;
}

void *upload(const void *from, size_t bytes)
{
    void *array = FRAMEWORK.allocate(bytes);
    FRAMEWORK.write(array, from, bytes);
    return array;
}

static bool is_offered(const struct problem *problem)
{
    return (problem == &STENCIL && FRAMEWORK.heat_update) ||
           (problem == &LJ && FRAMEWORK.lj_step) ||
           (problem == &VORTICITY && FRAMEWORK.flow_relax) || (problem == &CG && FRAMEWORK.cg);
}

static void describe(void)
{
    printf("{\"framework\": \"%s\", \"gpu\": %s, \"problems\": [", FRAMEWORK.name,
           FRAMEWORK.gpu ? "true" : "false");
    for (int p = 0, listed = 0; PROBLEMS[p]; p++)
        if (is_offered(PROBLEMS[p]))
            printf("%s\"%s\"", listed++ ? ", " : "", PROBLEMS[p]->name);
    puts("]}");
}

static const struct problem *choose_problem(int argc, char *argv[])
{
    for (int p = 0; PROBLEMS[p]; p++)
        if (is_offered(PROBLEMS[p]) && argc == 4 + PROBLEMS[p]->word_count &&
            strcmp(argv[1], PROBLEMS[p]->name) == 0)
            return PROBLEMS[p];
    for (int p = 0; PROBLEMS[p]; p++)
        if (is_offered(PROBLEMS[p]))
            fprintf(stderr, "usage: %s %s STEPS SECONDS %s\n", argv[0], PROBLEMS[p]->name,
                    PROBLEMS[p]->usage);
    exit(2);
}

static double now(void)
{
    FRAMEWORK.wait();
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double seconds_each(const struct problem *problem, struct shape shape, long steps)
{
    const double start = now();
    for (long step = 0; step < steps; step++)
        problem->step(shape);
    return (now() - start) / (double)steps;
}

static long steps_in(double seconds, double each)
{
    return 1 + lround(seconds / each);
}

static void print_rate(const struct problem *problem, double work, double seconds)
{
    const long trial = steps_in(TRIAL_SHARE * seconds, seconds_each(problem, SHAPES[0], 1));
    int best = 0;
    double least = INFINITY;
    for (int s = 0; s < SHAPE_COUNT; s++) {
        const double each = seconds_each(problem, SHAPES[s], trial);
        best = each < least ? s : best;
        least = fmin(least, each);
    }
    const long steps = steps_in(seconds, least);
    const double each = seconds_each(problem, SHAPES[best], steps);
    printf("\"shape\": %d, \"timed_steps\": %ld, \"seconds\": %.6g, ", best, steps,
           each * (double)steps);
    printf("\"rate\": {\"value\": %.6g, \"unit\": \"%s\"}", work / each, problem->unit);
}

int main(int argc, char *argv[])
{
    if (argc == 2 && strcmp(argv[1], "--describe") == 0) {
        describe();
        return 0;
    }
    const struct problem *problem = choose_problem(argc, argv);
    const int steps = integer_in(argv[2], 1, INT_MAX);
    const double seconds = number_in(argv[3], 0, 1e6);
    const char *device = FRAMEWORK.open();
    const double work = problem->start(argv + 4, SHAPES[0]);
    for (int step = 0; step < steps; step++)
        problem->step(SHAPES[step % SHAPE_COUNT]);

    printf("{\"framework\": \"%s\", \"gpu\": %s, \"device\": \"%s\", \"answer\": {", FRAMEWORK.name,
           FRAMEWORK.gpu ? "true" : "false", device);
    problem->print_answer(steps, SHAPES[0]);
    printf("}, ");
    print_rate(problem, work, seconds);
    puts("}");
    FRAMEWORK.close();
    return 0;
}
