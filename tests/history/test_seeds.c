/* Shards share seeds out, and sets of seeds know their gaps. */
#include "sim/base/rng.h"
#include "sim/history/seeds.h"
#include "tests/support/testing.h"

static void shards_take_every_seed_exactly_once(void **state)
{
    (void)state;
    for (int shards = 1; shards <= 30; shards++) {
        int taken[24] = {0};
        for (int shard = 1; shard <= shards; shard++) {
            struct seed_plan plan = {{5, 23}, shard, shards, false};
            for (int64_t i = 0; i < seed_plan_count(&plan); i++) {
                taken[seed_plan_at(&plan, i)]++;
                assert_int_equal(seed_plan_index(&plan, seed_plan_at(&plan, i)), i);
            }
        }
        for (int seed = 0; seed <= 23; seed++) {
            assert_int_equal(taken[seed], seed >= 5);
        }
    }
}

static void assert_missing(const struct seed_set *set, int64_t count, const char *expected)
{
    struct seed_set missing = seed_set_complement(set, count);
    g_autofree char *text = seed_set_text(&missing, &(struct seed_plan){.range = {1, count}});
    seed_set_clear(&missing);
    assert_string_equal(text != NULL ? text : "none", expected);
}

static void gaps_are_the_same_in_any_order(void **state)
{
    (void)state;
    struct rng rng = {1};
    struct seed_set set = {0};
    assert_missing(&set, 30, "1..30");
    for (int i = 0; i < 2000; i++) {
        int seed = 1 + rng_below(&rng, 30);
        if (seed != 4 && (seed < 20 || seed > 25)) {
            seed_set_add(&set, seed - 1);
        }
    }
    assert_int_equal(set.ranges->len, 3);
    assert_int_equal(seed_set_leading(&set), 3);
    assert_missing(&set, 3, "none");
    assert_missing(&set, 22, "4, 20..22");
    assert_missing(&set, 31, "4, 20..25, 31");
    seed_set_clear(&set);
}

static void a_long_list_is_cut_short(void **state)
{
    (void)state;
    struct seed_set set = {0};
    for (int index = 0; index < 100; index += 2) {
        seed_set_add(&set, index);
    }
    assert_missing(&set, 100, "2, 4, 6, 8, 10, 12, 14, 16, 18, 20 and 40 more");
    seed_set_clear(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shards_take_every_seed_exactly_once),
        cmocka_unit_test(gaps_are_the_same_in_any_order),
        cmocka_unit_test(a_long_list_is_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
