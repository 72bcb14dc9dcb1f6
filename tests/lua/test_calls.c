/* When the testbed calls a script's functions, and what it makes of their results. */
#include "tests/lua/trial.h"

#define RENEW "function renew(lock) redis('PEXPIRE', lock.key, lock.lease_ms) end\n"
#define TICK "local function tick(lock) redis('PEXPIRE', lock.key, lock.lease_ms) end\n"
#define LONG_HOLD "clients: [{name: a, work: 35s, rounds: 1}]\n"

static void acquire_is_repeated_until_the_wait_is_over(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0, "",
                 "clients: [{name: a, rounds: 1}, {name: b, start: 100ms, wait: 250ms, rounds: 1},"
                 " {name: c, start: 600ms, wait: 0s, rounds: 1}]\n");
    assert_string_equal(times_of(box, "refuse"), "101 203 305 601");
}

static void wait_replaces_the_sleep_and_give_up_ends_the_round(void **state)
{
    struct sandbox *box = *state;
    assert_trial(
        box, 0,
        "function wait(lock, remaining_ms)\n"
        "  print(remaining_ms) sleep(10)\n"
        "  if remaining_ms < 490 then give_up(lock) end\n"
        "end",
        "clients: [{name: a, rounds: 1}, {name: b, start: 100ms, wait: 500ms, rounds: 1}]");
    assert_contains(box->err, "[b at 102 ms] 498\n[b at 114 ms] 486\n");
    assert_string_equal(times_of(box, "refuse"), "101 113");
}

static void renew_keeps_the_beat_of_the_grant_until_release(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0, RENEW, LONG_HOLD);
    assert_string_equal(times_of(box, "renew"), "10003 20003 30003");
}

static void a_failed_renewal_is_skipped_until_the_next(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0, RENEW, LONG_HOLD "faults: [{do: reset, target: a, when: before renew}]");
    assert_string_equal(times_of(box, "renew"), "20003 30003");
    assert_string_equal(times_of(box, "lost"), "");
}

static void false_from_renew_and_lost_both_tell_the_worker(void **state)
{
    struct sandbox *box = *state;
    const char *scenario = LONG_HOLD "expect: {tolerates: [missed-renewal]}";
    assert_trial(box, 0, "function renew() return false end", scenario);
    assert_string_equal(times_of(box, "lost"), "10002");
    assert_trial(box, 0, "function watchdog(lock) sleep(7) lost(lock) end", scenario);
    assert_string_equal(times_of(box, "lost"), "9");
}

static void a_worker_stops_believing_at_its_deadline(void **state)
{
    struct sandbox *box = *state;
    assert_trial(
        box, 0,
        "local set = acquire\n"
        "function acquire(lock) valid_until(lock, now_ms() + 5000) return set(lock), 7 end",
        LONG_HOLD);
    assert_string_equal(sandbox_query(box, "out", "SELECT token, end_us FROM holds"), "7|5000000");
}

static void extend_after_calls_renew_once(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0, RENEW,
                 "clients: [{name: a, work: 35s, extend-after: 20s, rounds: 1,"
                 " lock: {renew-every: never}}]");
    assert_string_equal(times_of(box, "renew"), "20005");
}

static void a_watchdog_dies_with_its_worker_and_a_spawned_task_does_not(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0,
                 TICK "function watchdog(lock)\n"
                      "  spawn(function() sleep(25000) print(alive(lock)) end)\n"
                      "  while true do sleep(10000) tick(lock) end\n"
                      "end",
                 LONG_HOLD "faults: [{do: crash, target: a, part: worker, at: 15s}]");
    assert_string_equal(times_of(box, "renew"), "10003");
    assert_contains(box->err, "[a at 25002 ms] false\n");
}

static void a_worker_that_dies_before_a_command_never_sends_it(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0, "",
                 ONE_ROUND "faults: [{do: crash, target: a, part: worker, when: before DEL}]");
    assert_string_equal(times_of(box, "release"), "");
    assert_string_equal(times_of(box, "expire"), "30002");
}

static void pausing_the_watchdog_stops_only_tasks_of_that_kind(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0,
                 "spawn(function() sleep(2000) print('plain') end)\n"
                 "spawn(function() sleep(2000) print('watchdog') end, 'watchdog')",
                 ONE_ROUND "faults: [{do: pause, target: a, part: watchdog, at: 1s, for: 5s}]");
    assert_contains(box->err, "[a at 2000 ms] plain\n[a at 6000 ms] watchdog\n");
}

static void a_cancelled_request_still_runs_and_nothing_releases_it(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0,
                 "local set = acquire\n"
                 "function acquire(lock)\n"
                 "  local ok, result = pcall(set, lock)\n"
                 "  if not ok then print(result, redis('GET', lock.key) == lock.owner) end\n"
                 "  return ok and result\n"
                 "end",
                 "clients: [{name: a, rounds: 1}, {name: b, locks: [other], rounds: 1}]\n"
                 "faults: [{do: cancel, target: a, at: 500us}]\n"
                 "expect: {violates: [orphan]}");
    assert_contains(box->err, "] cancelled\ttrue\n");
    assert_int_equal(sandbox_number(box, "out",
                                    "SELECT count(*) FROM events WHERE kind = 'release' AND "
                                    "client = 'a'"),
                     0);
}

static void globals_die_with_their_process_and_so_does_the_owner(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0,
                 "local set = acquire\n"
                 "function acquire(lock)\n"
                 "  calls = (calls or 0) + 1\n"
                 "  print(calls, redis('SADD', 'owners', lock.owner))\n"
                 "  return set(lock)\n"
                 "end",
                 "clients: [{name: a, rounds: 2}]\n"
                 "faults: [{do: crash, target: a, at: 10s, for: 1s}]");
    assert_contains(box->err, "[a at 2 ms] 1\t1\n[a at 1012 ms] 2\t0\n[a at 11002 ms] 1\t1\n");
}

static void the_lock_table_describes_the_worker_and_the_settings(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0,
                 "function release(lock)\n"
                 "  print(lock.key, lock.client, lock.thread, lock.lease_ms, lock.renew_every_ms,\n"
                 "    lock.options.tries + 1, lock.options.fair, lock.options.label)\n"
                 "  redis('DEL', lock.key)\n"
                 "end",
                 "clients: [{name: a, threads: 2, rounds: 1, locks: [orders], lock: {lease: 9s,"
                 " key-prefix: 'x:', options: {tries: 2, fair: true, label: hi}}}]");
    assert_contains(box->err, "] x:orders\ta\t2\t9000\t3000\t3\ttrue\thi\n");
}

static void each_attempt_is_a_moment_for_faults(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0,
                 "local set = acquire\n"
                 "function acquire(lock)\n"
                 "  redis('SCRIPT', 'LOAD', 'return 1') redis('PING') return set(lock)\n"
                 "end",
                 "clients: [{name: a, rounds: 1}, {name: b, start: 100ms, rounds: 1}]\n"
                 "faults: [{do: clock-jump, by: 1s, target: b, when: before acquire, nth: 2}]");
    assert_string_equal(times_of(box, "fault"), "208");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(acquire_is_repeated_until_the_wait_is_over),
        sandbox_test(wait_replaces_the_sleep_and_give_up_ends_the_round),
        sandbox_test(renew_keeps_the_beat_of_the_grant_until_release),
        sandbox_test(a_failed_renewal_is_skipped_until_the_next),
        sandbox_test(false_from_renew_and_lost_both_tell_the_worker),
        sandbox_test(a_worker_stops_believing_at_its_deadline),
        sandbox_test(extend_after_calls_renew_once),
        sandbox_test(a_watchdog_dies_with_its_worker_and_a_spawned_task_does_not),
        sandbox_test(a_worker_that_dies_before_a_command_never_sends_it),
        sandbox_test(pausing_the_watchdog_stops_only_tasks_of_that_kind),
        sandbox_test(a_cancelled_request_still_runs_and_nothing_releases_it),
        sandbox_test(globals_die_with_their_process_and_so_does_the_owner),
        sandbox_test(the_lock_table_describes_the_worker_and_the_settings),
        sandbox_test(each_attempt_is_a_moment_for_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
