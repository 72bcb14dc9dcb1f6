/* watchlock through the failovers of a real Sentinel and a real Cluster. */
#include "tests/live/live.h"

/* The scenarios with an event for which the condition holds, in order. */
static const char *scenarios_with(struct sandbox *box, const char *condition)
{
    g_autofree char *sql = g_strdup_printf(
        "SELECT group_concat(scenario, ' ') FROM (SELECT DISTINCT scenario FROM events AS e JOIN "
        "runs USING (run) WHERE %s ORDER BY 1)",
        condition);
    return sandbox_query(box, "out", sql);
}

static void a_holder_keeps_its_lock_or_is_told_in_time(void **state)
{
    struct sandbox *box = *state;
    assert_live_run(box, 0, "scenarios/sentinel scenarios/cluster --jobs 9");
    assert_string_equal(
        scenarios_with(box, "kind = 'renew' AND client = 'first' AND node != 'redis-1'"),
        "cluster-primary-killed cluster-primary-paused cluster-slot-moved sentinel-primary-killed "
        "sentinel-primary-paused");
    assert_string_equal(
        scenarios_with(box, "kind = 'lost' AND t_us < (SELECT min(t_us) FROM events WHERE run = "
                            "e.run AND kind = 'acquire' AND client = 'second')"),
        "cluster-cut-off-with-holder cluster-slow-failover sentinel-cut-off-with-holder "
        "sentinel-slow-failover");
}

/* The same scenario can fail: this lock trusts whatever its deposed primary says. */
static void a_plain_lock_is_deceived_by_a_deposed_primary(void **state)
{
    struct sandbox *box = *state;
    assert_live_run(box, 1,
                    "scenarios/sentinel/cut-off-with-holder.yaml --set lock.use=set-nx --set "
                    "duration=18s --set clients.1.work=5s");
    assert_string_equal(sandbox_summary(box, "out", "scenarios.0.violations.overlap.count"), "1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_holder_keeps_its_lock_or_is_told_in_time),
        sandbox_test(a_plain_lock_is_deceived_by_a_deposed_primary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
