#ifndef CODELETS_SIMD_LEVEL_H
#define CODELETS_SIMD_LEVEL_H

enum simd_level { SIMD_PLAIN, SIMD_AVX2, SIMD_AVX512 };

/** The widest instruction set that the CPU has and the variable YOKE_SIMD allows. */
enum simd_level simd_level(void);

/** "plain", "avx2" or "avx512". */
const char *simd_name(enum simd_level level);

#endif
