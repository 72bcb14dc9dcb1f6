/* Durations, ranges and counts, read and written. */
#include "sim/base/rng.h"
#include "sim/scenario/duration.h"
#include "tests/support/testing.h"

static void every_spelling_gives_the_exact_value(void **state)
{
    (void)state;
    const struct {
        const char *text;
        int64_t us;
    } cases[] = {
        {"30s", 30 * SECOND},
        {"30 s", 30 * SECOND},
        {"30S", 30 * SECOND},
        {" 30 seconds ", 30 * SECOND},
        {"30\u00a0s", 30 * SECOND},
        {"３０ｓ", 30 * SECOND},
        {"1.5s", 1500000},
        {".5s", 500000},
        {"1m30s", 90 * SECOND},
        {"1h 2m 3.004s", 3723004000},
        {"0.1h", 6 * MINUTE},
        {"200us", 200},
        {"200µs", 200},
        {"4.35s", 4350000},
        {"-2s", -2 * SECOND},
        {"+2s", 2 * SECOND},
        {"0ms", 0},
        {"876000h", DURATION_MAX_US},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int64_t us = NO_VALUE;
        assert_true(duration_parse(cases[i].text, &us, NULL));
        assert_int_equal(us, cases[i].us);
    }
}

static void what_could_mean_two_things_is_refused(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"30", "has no unit"},
        {"1m30", "has no unit"},
        {"5..45s", "'5' has no unit"},
        {"1,5s", "not a duration"},
        {"1,500ms", "not a duration"},
        {"1 500ms", "not a duration"},
        {"30s1m", "not a duration"},
        {"1s1s", "not a duration"},
        {"1s-5s", "not a duration"},
        {"1e3s", "not a duration"},
        {"s", "not a duration"},
        {"", "not a duration"},
        {"0.5us", "finer than"},
        {"876001h", "limit of 100 years"},
        {"1s...5s", "not a range"},
        {"1s..", "not a range"},
        {"9s..5s", "backwards; write 5s..9s"},
        {"99999999999999999999999s", "not a duration"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct range us;
        g_autoptr(GError) error = NULL;
        assert_false(duration_parse_range(cases[i][0], &us, &error));
        assert_contains(error->message, cases[i][1]);
    }
}

static void seeds_are_a_count_or_a_range(void **state)
{
    (void)state;
    struct range seeds;
    assert_true(seeds_parse("10_000", &seeds, NULL));
    assert_true(seeds.low == 1 && seeds.high == 10000);
    assert_true(seeds_parse("7 .. 9", &seeds, NULL));
    assert_true(seeds.low == 7 && seeds.high == 9);
    const char *const refused[] = {
        "0", "-1", "9..7", "1.5", "1,000", "1e3", "99999999999999999999"};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        assert_false(seeds_parse(refused[i], &seeds, NULL));
    }
}

static void durations_are_written_as_people_would(void **state)
{
    (void)state;
    assert_string_equal(duration_exact(0).text, "0s");
    assert_string_equal(duration_exact(1050).text, "1.05ms");
    assert_string_equal(duration_exact(-90 * SECOND).text, "-1m30s");
    assert_string_equal(duration_exact(HOUR + 1).text, "1h0.000001s");
    assert_string_equal(duration_exact(FOREVER).text, "forever");
    assert_string_equal(duration_rounded(1234567).text, "1.23s");
    assert_string_equal(duration_rounded(999999).text, "1s");
    assert_string_equal(duration_rounded(125400000).text, "2m5s");
    assert_string_equal(duration_stamp(12000999).text, "12.000s");
}

static void any_range_reads_back_as_it_was_written(void **state)
{
    (void)state;
    struct rng rng = {1};
    for (int i = 0; i < 20000; i++) {
        int64_t most_us = DURATION_MAX_US >> rng_below(&rng, 52);
        struct range us = {rng_draw(&rng, (struct range){-most_us, most_us}), 0};
        us.high = rng_draw(&rng, (struct range){us.low, most_us});
        struct range again;
        assert_true(duration_parse_range(duration_range(us).text, &again, NULL));
        assert_memory_equal(&again, &us, sizeof us);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_exact_value),
        cmocka_unit_test(what_could_mean_two_things_is_refused),
        cmocka_unit_test(seeds_are_a_count_or_a_range),
        cmocka_unit_test(durations_are_written_as_people_would),
        cmocka_unit_test(any_range_reads_back_as_it_was_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
