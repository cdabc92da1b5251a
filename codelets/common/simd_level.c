#include "codelets/common/simd_level.h"

#include <stdlib.h>
#include <string.h>

static enum simd_level chosen;

const char *simd_name(enum simd_level level)
{
    static const char *const NAMES[] = {"plain", "avx2", "avx512"};
    return NAMES[level];
}

[[gnu::constructor]] static void choose(void)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        chosen = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")
                     ? SIMD_AVX512
                     : SIMD_AVX2;
#endif
    const char *limit = getenv("YOKE_SIMD");
    for (enum simd_level level = SIMD_PLAIN; limit && level < SIMD_AVX512; level++)
        if (level < chosen && strcmp(limit, simd_name(level)) == 0)
            chosen = level;
}

enum simd_level simd_level(void)
{
    return chosen;
}
