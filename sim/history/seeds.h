/* Which seeds of a scenario are to be run, and which have been. */
#pragma once

#include <glib.h>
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

static inline int64_t seed_plan_index(const struct seed_plan *plan, int64_t seed)
{
    return (seed - seed_plan_at(plan, 0)) / seed_plan_step(plan);
}

/* Some of a plan's seeds, by their index in it. Its size grows with its gaps only. All zero is
 * empty. */
struct seed_set {
    GArray *ranges; /* ascending, and never touching */
};

void seed_set_add(struct seed_set *set, int64_t index);
void seed_set_clear(struct seed_set *set);
/* How many it has from index 0 on, without a gap. */
int64_t seed_set_leading(const struct seed_set *set);
/* The indexes below `count` that it lacks. The caller clears the result. */
struct seed_set seed_set_complement(const struct seed_set *set, int64_t count);
/* Such as "4, 8, 20..100 and 7 more"; NULL if it is empty. The caller frees it. */
char *seed_set_text(const struct seed_set *set, const struct seed_plan *plan);
