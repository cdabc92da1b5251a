#include "tests/support/testing.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool testing_gpu;
static char folder[] = "/tmp/yoke-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void testing_begin(int argc, char **argv)
{
    testing_gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    if (yoke_join() != YOKE_OK)
        exit(EXIT_FAILURE);
    if (testing_gpu) {
        yoke_runtime *runtime = nullptr;
        const yoke_status status = yoke_start(&(yoke_options){.scheduler = "gpu"}, &runtime);
        yoke_stop(&runtime);
        if (status != YOKE_OK) {
            printf("%s\n", yoke_error());
            exit(status == YOKE_ERR_INPUT ? SKIPPED : EXIT_FAILURE);
        }
    }
    if (!mkdtemp(folder) || chdir(folder) != 0) {
        perror(folder);
        exit(EXIT_FAILURE);
    }
    atexit(remove_folder);
}

void assert_near(double value, double expected, double tolerance, const char *what,
                 const char *file, int line)
{
    if (!(fabs(value - expected) <= tolerance))
        FAIL("%s:%d: %s is %.17g, not within %g of %.17g", file, line, what, value, tolerance,
             expected);
}

void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        FAIL("'%s' is not in '%s'", part, text ? text : "(nothing)");
}

/* A counter through the SplitMix64 mixing function. */
uint64_t random_bits(uint64_t *seed)
{
    uint64_t bits = *seed += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

int64_t random_between(uint64_t *seed, int64_t least, int64_t most)
{
    return least + (int64_t)(random_bits(seed) % (uint64_t)(most - least + 1));
}

double random_fraction(uint64_t *seed)
{
    return (double)(random_bits(seed) >> 11) * 0x1p-53;
}

void write_file(const char *path, const char *text)
{
    char parent[PATH_MAX];
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0777);
    }
    FILE *file = fopen(path, "we");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0)
        FAIL("cannot write %s", path);
}

const char *read_file(const char *path)
{
    static char text[1 << 16];
    FILE *file = fopen(path, "re");
    if (!file)
        return nullptr;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}
