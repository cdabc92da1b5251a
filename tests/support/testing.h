/* What all test programs share. */
#ifndef TESTS_TESTING_H
#define TESTS_TESTING_H

#include "yoke.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { SKIPPED = 77 };

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/** Whether the program was asked to use the GPU. */
extern bool testing_gpu;

/** Read the arguments, "cpu" or "gpu" and then an optional pattern of test names, and move into a
 *  fresh folder. Exits with SKIPPED if the GPU is asked for and there is none. */
void testing_begin(int argc, char **argv);

#define TEST_MAIN(...)                                                                             \
    int main(int argc, char **argv)                                                                \
    {                                                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        testing_begin(argc, argv);                                                                 \
        return cmocka_run_group_tests(tests, nullptr, nullptr) != 0;                               \
    }

#define TEST(name) static void name(void **)

/** fail_msg() does not return, but older CMocka does not say so. */
#define FAIL(...)                                                                                  \
    do {                                                                                           \
        fail_msg(__VA_ARGS__);                                                                     \
        unreachable();                                                                             \
    } while (0)

#undef assert_non_null
#define assert_non_null(pointer)                                                                   \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            FAIL("%s is null", #pointer);                                                          \
    } while (0)

#define ASSERT_OK(call)                                                                            \
    do {                                                                                           \
        if ((call) != YOKE_OK)                                                                     \
            FAIL("%s: %s", #call, yoke_error());                                                   \
    } while (0)

#define ASSERT_NEAR(value, expected, tolerance)                                                    \
    assert_near((value), (expected), (tolerance), #value, __FILE__, __LINE__)
void assert_near(double value, double expected, double tolerance, const char *what,
                 const char *file, int line);

void assert_contains(const char *text, const char *part);

/** Seeded random numbers: `*seed` is the whole state. */
uint64_t random_bits(uint64_t *seed);
int64_t random_between(uint64_t *seed, int64_t least, int64_t most);
double random_fraction(uint64_t *seed);

/** Write a file, making its folders. */
void write_file(const char *path, const char *text);

/** The start of a file, valid until the next call; nullptr if it does not exist. */
const char *read_file(const char *path);

#endif
