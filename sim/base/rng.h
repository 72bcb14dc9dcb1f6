/* Seeded random numbers (SplitMix64). Each user of randomness takes its own stream, so that one
 * more draw in one place changes nothing elsewhere. */
#pragma once

#include <stdbool.h>

#include "sim/base/units.h"

struct rng {
    uint64_t state;
};

static inline uint64_t rng_next(struct rng *rng)
{
    uint64_t mixed = rng->state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ (mixed >> 31);
}

/* An independent stream, the same for the same parent state and label. */
static inline struct rng rng_split(struct rng parent, uint64_t label)
{
    struct rng child = {rng_next(&parent) ^ label};
    return (struct rng){rng_next(&child)};
}

static inline int64_t rng_draw(struct rng *rng, struct range range)
{
    if (range.low == range.high) {
        return range.low;
    }
    return range.low + (int64_t)(rng_next(rng) % ((uint64_t)(range.high - range.low) + 1));
}

/* From 0 to count - 1. */
static inline int rng_below(struct rng *rng, int count)
{
    return (int)rng_draw(rng, (struct range){0, count - 1});
}

static inline bool rng_chance(struct rng *rng, double probability)
{
    return (double)(rng_next(rng) >> 11) * 0x1p-53 < probability;
}
