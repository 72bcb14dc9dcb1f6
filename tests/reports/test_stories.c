/* `locksim explain` on one real violation of each property. */
#include "tests/support/run.h"

enum { MOST_LINES = 14 };

struct expected_story {
    const char *scenario;
    const char *property;
    const char *parts[8]; /* in order; the last is from the remedy */
};

static const struct expected_story expected_stories[] = {
    {"overlap",
     "overlap",
     {"alice renews, until 40.0", "12.000s  alice is cut off from Redis for 1m",
      "alice's key expires", "bob acquires", "alice and bob both believe", "local deadline"}},
    {"stale-write",
     "stale-write",
     {"alice reads", "alice is paused for 40s, just before the write", "alice's key expires",
      "bob reads", "alice resumes", "accepts alice's write (sent at 12.0", "fencing token"}},
    {"silent-loss",
     "silent-loss",
     {"12.000s  alice's key is evicted", "alice works on for 8s", "alice is told", "noeviction"}},
    {"foreign-release",
     "foreign-release",
     {"finds the key still its own", "alice is paused", "bob acquires", "alice deletes bob's key",
      "between a check and a delete"}},
    {"foreign-renewal",
     "foreign-renewal",
     {"alice's key expires", "bob acquires", "alice renews bob's key", "Renew only your own"}},
    {"token-order",
     "token-order",
     {"alice acquires the lock with token 3", "Redis crashes", "bob acquires the lock with token 1",
      "counter went back"}},
    {"overlong-lease", "overlong-lease", {"alice acquires the lock, with no TTL", "SET NX PX"}},
    {"missed-renewal",
     "missed-renewal",
     {"alice renews", "alice's connections are reset", "alice's key expires", "passing fault"}},
    {"orphan",
     "orphan",
     {"alice acquires", "reset, just after the acquire", "the key stays for 30s",
      "may still have run"}},
    {"leak", "leak", {"alice's worker dies", "alice renews", "the run ends", "Stop the watchdog"}},
    {"stall",
     "stall",
     {"bob is refused", "alice releases", "stays free for 19s", "bob acquires", "wake-up"}},
    {"quorum",
     "overlap",
     {"alice acquires the lock on redis-1, 2 and 3", "redis-1 crashes", "redis-2 crashes",
      "does not survive the restart", "bob acquires the lock on redis-1 and 2", "Redis forgot"}},
    {"failover",
     "overlap",
     {"alice acquires", "fails over", "missing from the new primary", "bob acquires", "replicas"}},
};

static int run_the_stories(void **state)
{
    sandbox_setup(state);
    struct sandbox *box = *state;
    assert_locksim(box, 0, "run '%s/tests/reports/stories' --out out --no-report", box->top);
    return 0;
}

static int count_event_lines(const char *story)
{
    g_auto(GStrv) pieces =
        g_regex_split_simple("^[ !] +\\d+\\.\\d{3}s  ", story, G_REGEX_MULTILINE, 0);
    return (int)g_strv_length(pieces) - 1;
}

static void each_story_gives_its_causes_in_order_and_a_remedy(void **state)
{
    struct sandbox *box = *state;
    for (size_t i = 0; i < G_N_ELEMENTS(expected_stories); i++) {
        const struct expected_story *expected = &expected_stories[i];
        assert_locksim(box, 0, "explain out --scenario %s --property %s", expected->scenario,
                       expected->property);
        assert_in_range(count_event_lines(box->out), 3, MOST_LINES);
        g_autofree char *one_line = g_strdelimit(g_strdup(box->out), "\n", ' ');
        const char *rest = one_line;
        for (const char *const *part = expected->parts; *part != NULL; part++) {
            assert_contains(rest, *part);
            rest = strstr(rest, *part);
        }
    }
}

static void what_caused_nothing_is_left_out(void **state)
{
    struct sandbox *box = *state;
    assert_locksim(box, 0, "explain out --scenario stale-write");
    assert_null(strstr(box->out, "bystander"));
    assert_locksim(box, 0, "explain out --scenario overlap");
    assert_null(strstr(box->out, "reset"));
}

static void a_failing_run_tells_the_cause_before_the_silent_loss_that_it_brings(void **state)
{
    struct sandbox *box = *state;
    assert_locksim(box, 1,
                   "run '%s/tests/reports/stories/foreign-release.yaml' --set expect=null --out "
                   "failing --no-report",
                   box->top);
    assert_contains(box->out, "foreign-release: alice has freed a lock that bob owned");
}

static void options_choose_the_violation(void **state)
{
    struct sandbox *box = *state;
    assert_locksim(box, 0, "explain out/history.db --scenario foreign-renewal --seed 1 --nth 2");
    assert_contains(box->out, "! 62.0");
    assert_locksim(box, 0, "explain out --scenario leak --property stall");
    assert_contains(box->out, "No such violation");
}

static void asking_for_what_is_not_there_is_an_error(void **state)
{
    struct sandbox *box = *state;
    assert_locksim(box, 2, "explain out --property overlaps");
    assert_contains(box->err, "unknown property 'overlaps'");
    assert_locksim(box, 2, "explain out --scenario nothing");
    assert_contains(box->err, "no scenario named 'nothing'");
    assert_locksim(box, 2, "explain out --seed 2");
    assert_contains(box->err, "no events of seed 2");
    assert_locksim(box, 2, "explain out --nth 0");
}

static void the_grant_is_still_told_after_a_thousand_renewals_and_holds(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "long.yaml",
                  "duration: 20m\n"
                  "lock: {use: set-nx, lease: 3s, retry-every: 1m}\n"
                  "clients:\n"
                  "  - {name: alice, work: 17m, rounds: 1}\n"
                  "  - {name: bob, start: 1030s, work: 50ms}\n"
                  "faults: [{do: pause, target: alice, when: before write, for: 70s}]\n");
    assert_locksim(box, 1, "run long.yaml --out long --no-report");
    assert_locksim(box, 0, "explain long --property stale-write");
    assert_in_range(count_event_lines(box->out), 8, MOST_LINES);
    assert_contains(box->out, "s  alice acquires the lock, until 3.0");
    assert_contains(box->out, "alice is paused for 1m10s");
    assert_contains(box->out, "alice's key expires");
}

static void a_clean_history_has_nothing_to_explain(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "clean.yaml", "{duration: 5s, clients: [{name: app}]}");
    assert_locksim(box, 0, "run clean.yaml --out clean --no-report");
    assert_locksim(box, 0, "explain clean");
    assert_string_equal(box->out, "No violation to explain.\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_story_gives_its_causes_in_order_and_a_remedy),
        cmocka_unit_test(what_caused_nothing_is_left_out),
        cmocka_unit_test(a_failing_run_tells_the_cause_before_the_silent_loss_that_it_brings),
        cmocka_unit_test(options_choose_the_violation),
        cmocka_unit_test(asking_for_what_is_not_there_is_an_error),
        cmocka_unit_test(the_grant_is_still_told_after_a_thousand_renewals_and_holds),
        cmocka_unit_test(a_clean_history_has_nothing_to_explain),
    };
    return cmocka_run_group_tests(tests, run_the_stories, sandbox_teardown);
}
