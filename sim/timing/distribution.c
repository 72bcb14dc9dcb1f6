#include "sim/timing/distribution.h"

#include <glib.h>
#include <string.h>

/* The samples that share a bucket with this one. */
static struct range bucket_range(int64_t sample_us)
{
    int64_t width_us = 1;
    while (sample_us > 1000 * width_us) {
        width_us *= 10;
    }
    int64_t high_us = (sample_us + width_us - 1) / width_us * width_us;
    return (struct range){high_us - width_us + 1, high_us};
}

static size_t first_bucket_from(const struct distribution *distribution, int64_t low_us)
{
    size_t first = 0;
    for (size_t end = distribution->bucket_count; first < end;) {
        size_t middle = (first + end) / 2;
        if (distribution->buckets[middle].largest_us < low_us) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    return first;
}

static void insert_bucket(struct distribution *distribution, size_t place)
{
    if (distribution->bucket_count == distribution->capacity) {
        distribution->capacity = MAX(16, 2 * distribution->capacity);
        distribution->buckets =
            g_renew(struct bucket, distribution->buckets, distribution->capacity);
    }
    struct bucket *bucket = &distribution->buckets[place];
    memmove(bucket + 1, bucket, (distribution->bucket_count++ - place) * sizeof *bucket);
    *bucket = (struct bucket){0};
}

void distribution_add_many(struct distribution *distribution, int64_t sample_us, int64_t count)
{
    sample_us = CLAMP(sample_us, 0, FOREVER / 2);
    struct range range = bucket_range(sample_us);
    size_t place = first_bucket_from(distribution, range.low);
    if (place == distribution->bucket_count ||
        distribution->buckets[place].largest_us > range.high) {
        insert_bucket(distribution, place);
    }
    struct bucket *bucket = &distribution->buckets[place];
    bucket->largest_us = MAX(bucket->largest_us, sample_us);
    bucket->count += count;
    if (distribution->count == 0 || sample_us < distribution->min_us) {
        distribution->min_us = sample_us;
    }
    distribution->count += count;
}

void distribution_add(struct distribution *distribution, int64_t sample_us)
{
    distribution_add_many(distribution, sample_us, 1);
}

void distribution_merge(struct distribution *into, const struct distribution *from)
{
    for (size_t i = 0; i < from->bucket_count; i++) {
        distribution_add_many(into, from->buckets[i].largest_us, from->buckets[i].count);
    }
    if (from->count > 0) {
        into->min_us = MIN(into->min_us, from->min_us);
    }
    into->unfinished += from->unfinished;
}

void distribution_clear(struct distribution *distribution)
{
    g_free(distribution->buckets);
    *distribution = (struct distribution){0};
}

int64_t distribution_percentile(const struct distribution *distribution, int percent)
{
    if (distribution->count == 0) {
        return NO_VALUE;
    }
    int64_t rank = (distribution->count * percent + 99) / 100;
    if (rank <= 1) {
        return distribution->min_us;
    }
    const struct bucket *bucket = distribution->buckets;
    for (; rank > bucket->count; bucket++) {
        rank -= bucket->count;
    }
    return bucket->largest_us;
}
