/* Which seeds of a scenario are to be run. */
#pragma once

#include <stdbool.h>

#include "sim/base/units.h"

struct seed_plan {
    struct range range;
    /* With `--shard I/N`: every Nth seed, starting with the Ith. Both are 0 otherwise. */
    int shard;
    int shards;
    bool pinned; /* by `--seed` */
};

static inline int64_t seed_plan_step(const struct seed_plan *plan)
{
    return plan->shards > 0 ? plan->shards : 1;
}

/* Counting from 0. */
static inline int64_t seed_plan_at(const struct seed_plan *plan, int64_t index)
{
    return plan->range.low + (plan->shards > 0 ? plan->shard - 1 : 0) +
           index * seed_plan_step(plan);
}

static inline int64_t seed_plan_count(const struct seed_plan *plan)
{
    int64_t first = seed_plan_at(plan, 0);
    return first > plan->range.high ? 0 : (plan->range.high - first) / seed_plan_step(plan) + 1;
}
