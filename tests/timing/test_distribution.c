/* Distributions against the sorted samples that they stand for, and their packed form. */
#include <stdlib.h>

#include "sim/base/rng.h"
#include "sim/scenario/duration.h"
#include "sim/timing/limits.h"
#include "tests/support/testing.h"

enum { SAMPLES = 20000 };

static int ascending(const void *left, const void *right)
{
    return (*(const int64_t *)left > *(const int64_t *)right) -
           (*(const int64_t *)left < *(const int64_t *)right);
}

/* From microseconds to days, about as many of each size. */
static int64_t any_duration_us(struct rng *rng)
{
    return rng_draw(rng, (struct range){0, INT64_C(1) << rng_below(rng, 38)});
}

static GByteArray *packed(const struct timings *timings)
{
    GByteArray *bytes = g_byte_array_new();
    timings_pack(timings, bytes);
    return bytes;
}

static void a_percentile_is_never_low_and_at_most_one_percent_high(void **state)
{
    (void)state;
    struct rng rng = {1};
    struct distribution distribution = {0};
    g_autofree int64_t *samples = g_new(int64_t, SAMPLES);
    for (int i = 0; i < SAMPLES; i++) {
        samples[i] = any_duration_us(&rng);
        distribution_add(&distribution, samples[i]);
    }
    qsort(samples, SAMPLES, sizeof *samples, ascending);

    for (int percent = 1; percent <= 100; percent++) {
        int64_t true_us = samples[SAMPLES / 100 * percent - 1];
        assert_in_range(distribution_percentile(&distribution, percent), true_us,
                        true_us + true_us / 100);
    }
    assert_int_equal(distribution_percentile(&distribution, 0), samples[0]);
    assert_int_equal(distribution_percentile(&distribution, 100), samples[SAMPLES - 1]);
    distribution_clear(&distribution);
}

static void a_round_limit_is_decided_to_the_microsecond(void **state)
{
    (void)state;
    const struct limit_kind *kind = limit_kind_find("wait-p99");
    struct timings timings = {0};
    assert_int_equal(limit_measure(kind, &timings), NO_VALUE);

    /* One wait in a hundred may be over the limit, but not two. */
    distribution_add_many(&timings.of[TIMING_WAIT], 2 * SECOND, 99);
    distribution_add(&timings.of[TIMING_WAIT], 2 * SECOND + 1);
    assert_true(limit_allows(kind, 2 * SECOND, limit_measure(kind, &timings)));
    distribution_add(&timings.of[TIMING_WAIT], 2 * SECOND + 1);
    assert_false(limit_allows(kind, 2 * SECOND, limit_measure(kind, &timings)));
    timings_clear(&timings);
}

static void the_lease_left_has_a_floor(void **state)
{
    (void)state;
    const struct limit_kind *kind = limit_kind_find("min-lease-left");
    struct timings timings = {0};
    distribution_add(&timings.of[TIMING_LEASE_LEFT], 15 * SECOND);
    assert_true(limit_allows(kind, 15 * SECOND, limit_measure(kind, &timings)));
    distribution_add(&timings.of[TIMING_LEASE_LEFT], 15 * SECOND - 1);
    assert_false(limit_allows(kind, 15 * SECOND, limit_measure(kind, &timings)));
    timings_clear(&timings);
}

static void packed_parts_add_up_to_the_whole_in_any_order(void **state)
{
    (void)state;
    struct rng rng = {2};
    struct timings whole = {.lost_holds = 3};
    struct timings parts[3] = {{.lost_holds = 1}, {.lost_holds = 2}, {.lost_holds = 0}};
    for (int i = 0; i < SAMPLES; i++) {
        int64_t sample_us = any_duration_us(&rng) + 7;
        distribution_add(&whole.of[i % TIMING_COUNT], sample_us);
        distribution_add(&parts[rng_below(&rng, 3)].of[i % TIMING_COUNT], sample_us);
    }
    struct timings merged = {0};
    for (int i = 2; i >= 0; i--) {
        g_autoptr(GByteArray) bytes = packed(&parts[i]);
        assert_true(timings_merge_packed(&merged, bytes->data, bytes->len));
        timings_clear(&parts[i]);
    }
    g_autoptr(GByteArray) expected = packed(&whole);
    g_autoptr(GByteArray) actual = packed(&merged);
    assert_int_equal(actual->len, expected->len);
    assert_memory_equal(actual->data, expected->data, expected->len);
    timings_clear(&whole);
    timings_clear(&merged);
}

static void bytes_that_were_cut_short_change_nothing(void **state)
{
    (void)state;
    struct timings timings = {.lost_holds = 1};
    distribution_add(&timings.of[TIMING_WAIT], HOUR);
    g_autoptr(GByteArray) bytes = packed(&timings);
    for (guint size = 0; size < bytes->len; size++) {
        assert_false(timings_merge_packed(&timings, bytes->data, size));
    }
    assert_int_equal(timings.lost_holds, 1);
    assert_int_equal(timings.of[TIMING_WAIT].count, 1);
    timings_clear(&timings);
}

static void the_longest_possible_wait_survives_packing(void **state)
{
    (void)state;
    struct timings timings = {0};
    distribution_add(&timings.of[TIMING_WAIT], DURATION_MAX_US);
    g_autoptr(GByteArray) bytes = packed(&timings);
    timings_clear(&timings);
    assert_true(timings_merge_packed(&timings, bytes->data, bytes->len));
    assert_int_equal(distribution_percentile(&timings.of[TIMING_WAIT], 100), DURATION_MAX_US);
    timings_clear(&timings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_percentile_is_never_low_and_at_most_one_percent_high),
        cmocka_unit_test(a_round_limit_is_decided_to_the_microsecond),
        cmocka_unit_test(the_lease_left_has_a_floor),
        cmocka_unit_test(packed_parts_add_up_to_the_whole_in_any_order),
        cmocka_unit_test(bytes_that_were_cut_short_change_nothing),
        cmocka_unit_test(the_longest_possible_wait_survives_packing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
