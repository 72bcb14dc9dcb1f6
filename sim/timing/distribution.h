/* A distribution of durations that stays small however many samples it has. Samples that round up
 * to the same three significant digits share a bucket, which remembers the largest. So:
 *
 * - the count, minimum and maximum are exact;
 * - a percentile is a real sample, never below the true percentile and at most 1% above it;
 * - whether a percentile is within a bound of three significant digits is decided exactly;
 * - merging gives the same result in any order. */
#pragma once

#include <stddef.h>

#include "sim/base/units.h"

struct bucket {
    int64_t largest_us;
    int64_t count;
};

/* All zero is empty. */
struct distribution {
    int64_t count;
    int64_t unfinished; /* of `count`: cut short, so counted at the length that they had reached */
    int64_t min_us;
    struct bucket *buckets; /* ascending */
    size_t bucket_count;
    size_t capacity;
};

/* A negative sample counts as zero. */
void distribution_add(struct distribution *distribution, int64_t sample_us);
void distribution_add_many(struct distribution *distribution, int64_t sample_us, int64_t count);
void distribution_merge(struct distribution *into, const struct distribution *from);
void distribution_clear(struct distribution *distribution);

/* By nearest rank; 0 gives the minimum and 100 the maximum. NO_VALUE without samples. */
int64_t distribution_percentile(const struct distribution *distribution, int percent);
