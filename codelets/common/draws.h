/* Counter-based random numbers, which depend on nothing but a seed and what they are for. */
#ifndef CODELETS_DRAWS_H
#define CODELETS_DRAWS_H

#include "codelets/common/anywhere.h"

#include <Random123/philox.h>

struct draws {
    philox2x64_ctr_t counter;
    philox2x64_key_t key;
};

/** Up to 2^32 numbers for one item, such as a body or a step, and one of its uses. */
ANYWHERE struct draws draws_for(uint64_t seed, uint64_t item, uint32_t use)
{
    const struct draws draws = {{{item, (uint64_t)use << 32}}, {{seed}}};
    return draws;
}

ANYWHERE uint64_t draw_bits(struct draws *draws)
{
    draws->counter.v[1]++;
    return philox2x64(draws->counter, draws->key).v[0];
}

/** In (0, 1). */
ANYWHERE double draw_uniform(struct draws *draws)
{
    return ((double)(draw_bits(draws) >> 12) + 0.5) * 0x1p-52;
}

/** Three numbers of mean 0 and variance 1. Each is the sum of three uniform ones, and so is nearly
 * normal. */
ANYWHERE void draw_three(struct draws *draws, double out[3])
{
    draws->counter.v[1]++;
    const philox2x64_ctr_t bits = philox2x64(draws->counter, draws->key);
    const uint64_t parts[] = {bits.v[0], bits.v[1], bits.v[0] >> 42 | bits.v[1] >> 42 << 22};
    for (int k = 0; k < 3; k++) {
        const int sum =
            (int)((parts[k] & 0x3fff) + (parts[k] >> 14 & 0x3fff) + (parts[k] >> 28 & 0x3fff));
        out[k] = (2 * sum - 3 * 0x3fff) * 0x1p-14;
    }
}

/** From 0 to `count` - 1. */
ANYWHERE int draw_below(struct draws *draws, int count)
{
    return (int)(draw_bits(draws) % (uint64_t)count);
}

#endif
