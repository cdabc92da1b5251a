/* The fuzzer's starting inputs, and those that once found a fault. */
#include "tests/fuzz/targets.h"
#include "tests/support/testing.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

static void try_file(const struct target *target, const char *path)
{
    static char input[1 << 16];
    FILE *file = fopen(path, "re");
    assert_non_null(file);
    const size_t size = fread(input, 1, sizeof input, file);
    assert_true(feof(file));
    fclose(file);
    const yoke_status status = target_try(target, input, size);
    const bool refused = status == YOKE_ERR_INPUT || status == YOKE_ERR_MEMORY;
    if (strstr(strrchr(path, '/'), "/bad-") ? !refused : status != YOKE_OK)
        FAIL("%s: status %d: %s", path, status, yoke_error());
}

TEST(good_cases_are_read_and_bad_ones_refused)
{
    targets_prepare();
    for (const struct target *target = TARGETS; target->name; target++) {
        char pattern[4096];
        glob_t found;
        snprintf(pattern, sizeof pattern, CASES "/%s/*", target->name);
        assert_int_equal(glob(pattern, 0, nullptr, &found), 0);
        for (size_t f = 0; f < found.gl_pathc; f++)
            try_file(target, found.gl_pathv[f]);
        globfree(&found);
    }
}

TEST_MAIN(cmocka_unit_test(good_cases_are_read_and_bad_ones_refused))
