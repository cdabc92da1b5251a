/* libFuzzer's entry points. FUZZ_TARGET names the parser. */
#include "tests/fuzz/targets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

static const struct target *target = TARGETS;

int LLVMFuzzerInitialize(int *, char ***)
{
    const char *name = getenv("FUZZ_TARGET") ?: "";
    while (target->name && strcmp(target->name, name) != 0)
        target++;
    if (!target->name) {
        fprintf(stderr, "FUZZ_TARGET is '%s', which is no parser's name\n", name);
        abort();
    }
    targets_prepare();
    return 0;
}

/* A refusal must have a cause. */
int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    yoke_set_error("%s", "");
    if (target_try(target, input, size) != YOKE_OK && !yoke_error()[0])
        abort();
    return 0;
}
