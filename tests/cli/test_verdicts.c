/* How `expect` and `--baseline` decide the verdict. */
#include "tests/support/run.h"
#include "tests/support/samples.h"

/* The stored history must be judged alike. */
static void assert_verdict(struct sandbox *box, const char *scenario, const char *options,
                           int status, const char *reason)
{
    sandbox_write(box, "s.yaml", scenario);
    assert_locksim(box, status, "run s.yaml --out out --force --no-report %s", options);
    assert_string_equal(sandbox_summary(box, "out", "verdict"), status == 0   ? "pass"
                                                                : status == 1 ? "fail"
                                                                              : "inconclusive");
    assert_contains(sandbox_summary(box, "out", "scenarios.0.reasons"), reason);
    assert_locksim(box, status, "check out --json");
    assert_string_equal(box->out, sandbox_read(box, "out/summary.json"));
}

static void a_violation_fails_unless_it_is_listed(void **state)
{
    struct sandbox *box = *state;
    assert_verdict(box, PAUSED, "--seeds 9", 1, "stale-write: ");
    assert_verdict(box, PAUSED_WITH("", ", violates: [stale-write]"), "--seeds 9", 0, "[]");
    assert_string_equal(
        sandbox_summary(box, "out", "scenarios.0.violations.stale-write.first_seed"),
        sandbox_query(box, "out",
                      "SELECT min(seed) FROM runs JOIN violations USING (run) "
                      "WHERE property = 'stale-write'"));
}

static void an_expected_violation_must_show_in_a_whole_search(void **state)
{
    struct sandbox *box = *state;
    const char *scenario = CALM "expect: {violates: [overlap]}\n";
    assert_verdict(box, scenario, "--seeds 4", 1, "overlap was expected");
    assert_verdict(box, scenario, "--seed 4", 0, "overlap was expected");
    assert_verdict(box, scenario, "--seeds 4 --shard 1/2", 0, "overlap was expected");
}

static void a_run_that_tested_nothing_is_inconclusive(void **state)
{
    struct sandbox *box = *state;
    assert_verdict(box, CALM, "--set clients.0.work=1h", 3, "no round ever finished");
    assert_verdict(box, CALM, "--shard 2/2", 3, "none of its seeds falls to shard 2/2");
    assert_verdict(box, CALM "expect: {limits: {takeover-max: 1m}}\n", "", 3,
                   "takeover-max has no samples");
    const char *idle = CALM "faults: [{do: reset, target: app, when: after acquire, nth: 99999}]\n";
    assert_verdict(box, idle, "", 3, "faults.0 (reset) never fired");
    assert_verdict(box, idle, "--set faults.0.optional=true", 0, "[]");
}

static void a_violation_outranks_inconclusive(void **state)
{
    struct sandbox *box = *state;
    assert_verdict(box, PAUSED_WITH("", ", limits: {takeover-max: 1h}"), "--seeds 9", 1,
                   "stale-write: ");
    sandbox_write(box, "idle.yaml", "clients: [{name: app, work: 1h}]\n");
    assert_locksim(box, 1, "run idle.yaml s.yaml --seeds 9 --no-report");
}

static void a_limit_allows_its_bound_and_no_more(void **state)
{
    struct sandbox *box = *state;
    /* A hold is the work and two round trips to the resource. */
    const char *scenario = "lock: {use: set-nx}\nnetwork: {latency: 1ms}\n"
                           "clients: [{name: app, work: 1s, rounds: 3}]\n"
                           "expect: {limits: {hold-max: 1004ms, lost-holds: 0}}\n";
    assert_verdict(box, scenario, "", 0, "[]");
    assert_string_equal(sandbox_summary(box, "out", "scenarios.0.limits.hold-max"),
                        "{\"met\":true,\"limit_ms\":1004.0,\"measured_ms\":1004.0}");
    assert_string_equal(sandbox_summary(box, "out", "scenarios.0.limits.lost-holds"),
                        "{\"met\":true,\"limit\":0,\"measured\":0}");
    assert_verdict(box, scenario, "--set clients.0.work=1000001us", 1,
                   "hold-max is 1.004001s, above its limit of 1.004s");
}

static void a_baseline_fails_what_is_worse_beyond_the_tolerance(void **state)
{
    struct sandbox *box = *state;
    const char *scenario = "lock: {use: set-nx}\nnetwork: {latency: 1ms}\n"
                           "clients: [{name: app, work: 1s, rounds: 3}]\n";
    sandbox_write(box, "s.yaml", scenario);
    assert_locksim(box, 0, "run s.yaml --out before --no-report");
    assert_verdict(box, scenario, "--baseline before --tolerance 0", 0, "[]");
    assert_verdict(box, scenario, "--baseline before --set clients.0.work=0.5s", 0, "[]");
    assert_verdict(box, scenario, "--baseline before --set clients.0.work=1.09s", 0, "[]");
    assert_verdict(box, scenario, "--baseline before --set clients.0.work=1.2s", 1,
                   "hold-p50 regressed from the baseline's 1.004s to 1.204s");
    assert_verdict(box, scenario, "--baseline before --set clients.0.work=1.2s --tolerance 25%", 0,
                   "[]");
    /* The baseline is read before --force deletes it. */
    assert_verdict(box, scenario, "--baseline out --set clients.0.work=2s", 1, "1.204s to 2.004s");

    assert_locksim(box, 2, "run s.yaml --set name=other --baseline before");
    assert_contains(box->err, "nothing to compare");
}

static void a_baseline_compares_counts_seed_for_seed(void **state)
{
    struct sandbox *box = *state;
    const char *scenario = "duration: 2m\nnetwork: {latency: 1ms}\n"
                           "clients: [{name: app, work: 20s, rounds: 1}]\n"
                           "faults: [{do: pause, target: app, at: 5s, for: 40s}]\n";
    sandbox_write(box, "s.yaml", scenario);
    assert_locksim(box, 0, "run s.yaml --seeds 3 --out lossy --no-report");
    assert_locksim(box, 0, "run s.yaml --set faults.0.for=1s --out sound --no-report");
    assert_verdict(box, scenario, "--baseline lossy --seeds 7 --tolerance 0", 0, "[]");
    assert_verdict(box, scenario, "--baseline sound", 1,
                   "lost-holds regressed from the baseline's 0 to 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_violation_fails_unless_it_is_listed),
        sandbox_test(an_expected_violation_must_show_in_a_whole_search),
        sandbox_test(a_run_that_tested_nothing_is_inconclusive),
        sandbox_test(a_violation_outranks_inconclusive),
        sandbox_test(a_limit_allows_its_bound_and_no_more),
        sandbox_test(a_baseline_fails_what_is_worse_beyond_the_tolerance),
        sandbox_test(a_baseline_compares_counts_seed_for_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
