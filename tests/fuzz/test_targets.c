/* The fuzz targets without libFuzzer: every seed input, and seeded mutations of them. */
#include "sim/base/rng.h"
#include "tests/fuzz/targets.h"
#include "tests/support/testing.h"

enum { MUTANTS = 4000 };

static char **read_seeds(const char *name)
{
    g_autofree char *path = g_strdup_printf("tests/fuzz/seeds/%s.txt", name);
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    char **seeds = g_strsplit(g_strchomp(text), "\n", -1);
    for (char **seed = seeds; *seed != NULL; seed++) {
        g_autofree char *escaped = *seed;
        *seed = g_strcompress(escaped);
    }
    return seeds;
}

/* Replaces a few bytes with a piece of another seed, or with any byte. */
static void mutate(GString *input, const char *other, struct rng *rng)
{
    int place = rng_below(rng, (int)input->len + 1);
    int cut = rng_below(rng, 4);
    g_string_erase(input, place, MIN(cut, (int)input->len - place));
    other += rng_below(rng, (int)strlen(other));
    if (rng_chance(rng, 0.2)) {
        g_string_insert_c(input, place, (char)rng_next(rng));
    } else {
        g_string_insert_len(input, place, other, (gssize)strnlen(other, rng_below(rng, 12)));
    }
}

static void exercise(const char *name, bool (*target)(const char *, size_t))
{
    g_auto(GStrv) seeds = read_seeds(name);
    int count = (int)g_strv_length(seeds);
    g_assert(count > 0);
    for (int i = 0; i < count; i++) {
        target(seeds[i], strlen(seeds[i]));
    }
    struct rng rng = {1};
    int accepted = 0;
    for (int i = 0; i < MUTANTS; i++) {
        g_autoptr(GString) input = g_string_new(seeds[rng_below(&rng, count)]);
        for (int edits = rng_below(&rng, 2); edits >= 0; edits--) {
            mutate(input, seeds[rng_below(&rng, count)], &rng);
        }
        g_autofree char *exact = g_memdup2(input->str, MAX(input->len, 1));
        accepted += target(exact, input->len);
    }
    /* Both sides of the parser were reached. */
    assert_in_range(accepted, MUTANTS / 100, MUTANTS - MUTANTS / 100);
}

#define TARGET_TEST(name)                                                                          \
    static void damaged_##name##_input_is_read_or_refused(void **state)                            \
    {                                                                                              \
        (void)state;                                                                               \
        exercise(#name, fuzz_##name);                                                              \
    }

TARGET_TEST(scenario)
TARGET_TEST(value)
TARGET_TEST(trigger)
TARGET_TEST(resp)
TARGET_TEST(driver)

static void the_scenario_seeds_are_all_valid(void **state)
{
    (void)state;
    g_auto(GStrv) seeds = read_seeds("scenario");
    for (char **seed = seeds; *seed != NULL; seed++) {
        assert_true(check_scenario(*seed, NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scenario_seeds_are_all_valid),
        cmocka_unit_test(damaged_scenario_input_is_read_or_refused),
        cmocka_unit_test(damaged_value_input_is_read_or_refused),
        cmocka_unit_test(damaged_trigger_input_is_read_or_refused),
        cmocka_unit_test(damaged_resp_input_is_read_or_refused),
        cmocka_unit_test(damaged_driver_input_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
