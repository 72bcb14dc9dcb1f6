/* Shards, and their merging. */
#include "tests/support/run.h"
#include "tests/support/samples.h"

static void run_shards(struct sandbox *box, const char *scenario, const char *options)
{
    sandbox_write(box, "s.yaml", scenario);
    for (int shard = 1; shard <= 4; shard++) {
        sandbox_locksim(box, "run s.yaml --shard %d/4 --out %d --no-report --jobs 1 %s", shard,
                        shard, options);
        assert_int_not_equal(box->status, 2);
    }
}

static void four_shards_merged_are_one_run(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "calm.yaml", CALM);
    run_shards(box, RARELY_PAUSED, "calm.yaml --seeds 3..45");
    assert_locksim(box, 1, "run s.yaml calm.yaml --seeds 3..45 --out one --no-report");
    assert_locksim(box, 1, "merge 3 1/history.db 4 2 --out whole");
    assert_true(sandbox_has(box, "whole/report.html"));
    assert_shell(
        box, 0,
        "grep -v wall_s one/summary.json > a; grep -v wall_s whole/summary.json | diff a -");
    const char *queries[] = {"SELECT run, scenario, seed, digest FROM runs ORDER BY run",
                             "SELECT * FROM events ORDER BY run, seq",
                             "SELECT * FROM violations ORDER BY run, start_us, property"};
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++) {
        assert_string_equal(sandbox_query(box, "whole", queries[i]),
                            sandbox_query(box, "one", queries[i]));
    }
    assert_locksim(box, 1, "check whole");
}

static void violates_is_judged_over_the_whole(void **state)
{
    struct sandbox *box = *state;
    run_shards(box, CALM "expect: {violates: [overlap]}\n", "--seeds 8");
    assert_status_at(box, 0, __FILE__, __LINE__);
    assert_locksim(box, 1, "merge 1 2 3 4 --out whole --no-report");
    assert_contains(box->out, "overlap was expected");
}

static void missing_seeds_are_named_and_can_be_made_up(void **state)
{
    struct sandbox *box = *state;
    run_shards(box, CALM, "--seeds 12");
    assert_locksim(box, 3, "merge 1 2 3 --out whole --no-report");
    assert_contains(box->out, "missing seeds: 4, 8, 12");
    assert_locksim(box, 3, "check whole");
    assert_locksim(box, 0, "merge whole 4 --out whole --force --no-report");
    assert_string_equal(sandbox_summary(box, "whole", "scenarios.0.seeds"), "12");
}

static void repeated_seeds_are_named_and_nothing_is_lost(void **state)
{
    struct sandbox *box = *state;
    run_shards(box, CALM, "--seeds 12");
    assert_locksim(box, 0, "merge 1 2 3 4 --out whole --no-report");
    assert_locksim(box, 2, "merge 1 2 3 4 2 --out whole --force");
    assert_contains(box->err, "repeated seeds: 2, 6, 10");
    assert_locksim(box, 2, "merge 1 2 --out whole");
    assert_contains(box->err, "--force");
    assert_locksim(box, 0, "check whole");
    assert_false(sandbox_has(box, "whole/history.db.partial"));
}

static void different_scenarios_are_refused_wherever_they_differ(void **state)
{
    struct sandbox *box = *state;
    assert_shell(box, 0,
                 "mkdir a b && for d in a b; do cp scenarios/locks/set-nx.lua $d/l.lua; done");
    sandbox_write(box, "a/s.yaml", "duration: 9s\nlock: {use: l.lua}\nclients: [{name: app}]\n");
    sandbox_write(box, "b/s.yaml", "clients:\n- name: app\nduration: 9 s\nlock: {use: l.lua}\n");
    assert_locksim(box, 0, "run a/s.yaml --seeds 1..2 --out first --no-report");
    assert_locksim(box, 0, "run b/s.yaml --seeds 3..4 --out same --no-report");
    assert_locksim(box, 0, "merge first same --out whole --no-report");

    assert_locksim(box, 0, "run b/s.yaml --seed 3 --out lease --no-report --set lock.lease=9s");
    assert_locksim(box, 0, "run b/s.yaml --seed 3 --out name --no-report --set name=other");
    assert_locksim(box, 0, "run a b --seed 3 --out more --no-report");
    assert_shell(box, 0, "echo 'x = 1' >> b/l.lua; locksim run b --seed 3 --out lua --no-report");
    const char *others[] = {"lease", "name", "more", "lua"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        assert_locksim(box, 2, "merge first %s --out refused", others[i]);
        assert_contains(box->err, "different scenarios");
        assert_false(sandbox_has(box, "refused"));
    }
}

static void shards_under_a_time_limit_merge_unless_one_is_absent(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "s.yaml", CALM);
    assert_shell(box, 0,
                 "for i in 1 2; do locksim run s.yaml --seeds 1000000000 --shard $i/2 --jobs 1 "
                 "--time-limit $((i + 1))s --keep failing --out $i --no-report & done; wait");
    assert_locksim(box, 0, "merge 1 2 --out whole --no-report");
    assert_int_equal(sandbox_number(box, "whole", "SELECT count(*) FROM runs"),
                     sandbox_number(box, "1", "SELECT count(*) FROM runs") +
                         sandbox_number(box, "2", "SELECT count(*) FROM runs"));
    assert_locksim(box, 3, "merge 1 --out half --no-report");
    assert_contains(box->out, "missing seeds: 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(four_shards_merged_are_one_run),
        sandbox_test(violates_is_judged_over_the_whole),
        sandbox_test(missing_seeds_are_named_and_can_be_made_up),
        sandbox_test(repeated_seeds_are_named_and_nothing_is_lost),
        sandbox_test(different_scenarios_are_refused_wherever_they_differ),
        sandbox_test(shards_under_a_time_limit_merge_unless_one_is_absent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
