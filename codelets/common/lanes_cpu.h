/* The widest vector of the instruction set being compiled for. */
#ifndef CODELETS_LANES_CPU_H
#define CODELETS_LANES_CPU_H

#include "codelets/common/variant.h"

#include <math.h>
#include <string.h>

#ifdef PRECISION_double
#define INTRINSIC(name) JOIN(name, pd)
typedef int64_t lane_bits;
typedef uint64_t lane_word;
#else
#define INTRINSIC(name) JOIN(name, ps)
typedef int32_t lane_bits;
typedef uint32_t lane_word;
#endif

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define X86(name) INTRINSIC(_mm512_##name)
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define X86(name) INTRINSIC(_mm256_##name)
#elif defined(__SSE2__)
#define VECTOR_BYTES 16
#define X86(name) INTRINSIC(_mm_##name)
#else
#define VECTOR_BYTES 16
#endif

#ifdef X86
#include <immintrin.h>
#endif

typedef fast lanes __attribute__((vector_size(VECTOR_BYTES)));
typedef lane_bits lanes_mask __attribute__((vector_size(VECTOR_BYTES)));
typedef lane_word lanes_word __attribute__((vector_size(VECTOR_BYTES)));
enum { LANES = VECTOR_BYTES / sizeof(fast) };

#define LANE(values, lane) ((values)[lane])

HOST_DEVICE lanes lanes_load(const fast *from)
{
    lanes value;
    memcpy(&value, from, sizeof value);
    return value;
}

/** With `stream`, bypass the caches; `to` must then be aligned, and lanes_fence() must follow. */
HOST_DEVICE void lanes_store(fast *to, lanes value, bool stream)
{
#ifdef X86
    if (stream) {
        X86(stream)(to, value);
        return;
    }
#endif
    (void)stream;
    memcpy(to, &value, sizeof value);
}

HOST_DEVICE void lanes_fence(void)
{
#ifdef X86
    _mm_sfence();
#endif
}

HOST_DEVICE lanes lanes_select(lanes_mask mask, lanes then, lanes otherwise)
{
    return (lanes)((mask & (lanes_mask)then) | (~mask & (lanes_mask)otherwise));
}

HOST_DEVICE lanes lanes_if_zero(lanes test, lanes then, lanes otherwise)
{
    return lanes_select((lanes_mask)(test == 0), then, otherwise);
}

HOST_DEVICE lanes lanes_if_under(lanes values, fast bound, lanes then, lanes otherwise)
{
    return lanes_select((lanes_mask)(values < bound), then, otherwise);
}

/** A byte of flags for each lane. */
typedef lanes_mask lanes_flags;

HOST_DEVICE lanes_flags lanes_load_flags(const uint8_t *from)
{
    lanes_flags flags;
    for (int lane = 0; lane < LANES; lane++)
        flags[lane] = from[lane];
    return flags;
}

HOST_DEVICE lanes lanes_if_flag(lanes_flags flags, unsigned bits, lanes then, lanes otherwise)
{
    return lanes_select((flags & (lane_bits)bits) != 0, then, otherwise);
}

HOST_DEVICE lanes lanes_max(lanes a, lanes b)
{
#ifdef X86
    return X86(max)(a, b);
#else
    return lanes_select((lanes_mask)(a > b), a, b);
#endif
}

/** A bit for each lane. */
HOST_DEVICE unsigned lanes_which_under(lanes values, fast bound)
{
#if defined(__AVX512F__)
    return JOIN(X86(cmp), mask)(values, bound - (lanes){}, _CMP_LT_OQ);
#elif defined(X86)
    return (unsigned)X86(movemask)((lanes)(values < bound));
#else
    unsigned bits = 0;
    for (int lane = 0; lane < LANES; lane++)
        bits |= (unsigned)(values[lane] < bound) << lane;
    return bits;
#endif
}

HOST_DEVICE bool lanes_any_under(lanes values, fast bound)
{
    return lanes_which_under(values, bound) != 0;
}

HOST_DEVICE lanes lanes_all(fast value)
{
    return value - (lanes){};
}

HOST_DEVICE lanes_word lanes_to_word(lanes value)
{
    return (lanes_word)value;
}

HOST_DEVICE lanes lanes_of_word(lanes_word word)
{
    return (lanes)word;
}

/** 1 in each lane whose bit is set, and 0 in the rest. */
HOST_DEVICE lanes lanes_of_bits(unsigned bits)
{
    lanes_mask own;
    for (int lane = 0; lane < LANES; lane++)
        own[lane] = 1 << lane;
    return (lanes)((lanes_mask)((own & (lane_bits)bits) != 0) & (lanes_mask)lanes_all(1));
}

/* lanes_reciprocal() is 1 / x, good to RECIPROCAL_BITS bits. */
#ifdef __AVX512F__
enum { RECIPROCAL_BITS = 14 };
#define lanes_reciprocal X86(rcp14)
#else
enum { RECIPROCAL_BITS = 53 };
#define lanes_reciprocal(x) (1 / (x))
#endif

/* lanes_rsqrt() is 1 / sqrt(x), good to RSQRT_BITS bits. */
#if defined(__AVX512F__)
enum { RSQRT_BITS = 14 };
#define lanes_rsqrt X86(rsqrt14)
#elif defined(X86) && !defined(PRECISION_double)
enum { RSQRT_BITS = 11 };
#define lanes_rsqrt X86(rsqrt)
#else
enum { RSQRT_BITS = 53 };
HOST_DEVICE lanes lanes_rsqrt(lanes x)
{
    for (int lane = 0; lane < LANES; lane++)
        x[lane] = (fast)sqrt(x[lane]);
    return 1 / x;
}
#endif

#endif
