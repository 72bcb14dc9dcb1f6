/* Faults on real processes and servers, and what is observed of the keys through them. Each is set
 * off by a moment in the traffic, so that the story is the same however busy the machine is. */
#include "tests/live/live.h"

#define HOLDER "clients: [{name: a, work: 1h}]\n"
#define SET_NX "lock: {use: set-nx}\n"
#define QUICK_HOLDER "clients: [{name: a, work: 0s, rounds: 1}]\n"
#define KEY_EVENTS "'acquire', 'expire', 'vanish', 'inherit', 'promote'"

static void a_paused_driver_is_really_stopped(void **state)
{
    struct sandbox *box = *state;
    use_driver(box,
               "on_acquire() { trap 'touch continued' CONT; cli set lock 1 >&2; answer true; }");
    run_until(box,
              TEST_DRIVER QUICK_HOLDER
              "faults: [{do: pause, target: holder, when: after acquire, for: 100ms}]\n",
              "kind = 'release'");
    assert_true(sandbox_has(box, "continued"));
    assert_string_equal(story(box, "'acquire', 'fault', 'heal', 'hold'"),
                        "acquire a, fault a, heal a, hold a");
}

static void a_crashed_client_comes_back_as_a_new_process(void **state)
{
    struct sandbox *box = *state;
    use_driver(box, "echo $$ >>lives");
    run_until(
        box, TEST_DRIVER HOLDER "faults: [{do: crash, target: a, when: after acquire, for: 1ms}]\n",
        "kind = 'refuse'");
    assert_shell(box, 0, "test $(tail -n 2 lives | sort -u | wc -l) = 2");
    assert_string_equal(story(box, "'acquire', 'hold'"), "acquire a");
}

static void a_key_expires_on_the_server_with_nobody_asking(void **state)
{
    run_until(*state, "lock: {use: set-nx, lease: 200ms, renew-every: never}\n" HOLDER,
              "kind = 'expire' AND client = 'a'");
    assert_true(sandbox_number(*state, "out",
                               "SELECT max(t_us) FILTER (WHERE kind = 'expire') - max(t_us) FILTER "
                               "(WHERE kind = 'wait') FROM events") >= 200000);
}

static void an_evicted_key_is_a_silent_loss(void **state)
{
    struct sandbox *box = *state;
    run_until(box, SET_NX HOLDER "faults: [{do: evict, when: after acquire}]\n",
              "EXISTS (SELECT 1 FROM violations WHERE property = 'silent-loss')");
    assert_int_equal(box->status, 1);
    assert_string_equal(story(box, KEY_EVENTS), "acquire a, vanish a");
}

static void a_restarted_server_keeps_keys_only_with_its_log(void **state)
{
#define RESTART                                                                                    \
    SET_NX QUICK_HOLDER "faults: [{do: crash, target: redis, when: before write, for: 0s}]\n"
    run_until(*state, RESTART, "kind = 'vanish' AND client = 'a'");
    run_until(*state, RESTART "redis: {persistence: aof}\n", "kind = 'inherit' AND client = 'a'");
}

static void a_jump_of_the_servers_clock_expires_a_key(void **state)
{
    run_until(*state,
              SET_NX HOLDER
              "faults: [{do: clock-jump, target: redis, by: 1h, when: after acquire}]\n",
              "kind = 'expire' AND client = 'a'");
}

static void a_fast_server_clock_shortens_a_lease(void **state)
{
    run_until(*state,
              "lock: {use: set-nx, lease: 100s}\n" HOLDER
              "faults: [{do: clock-drift, target: redis, rate: 1000, when: after acquire}]\n",
              "kind = 'expire' AND client = 'a'");
}

static void a_full_server_grants_nothing_until_it_heals(void **state)
{
    run_until(*state, SET_NX HOLDER "faults: [{do: fill-memory, at: 0s, for: 100ms}]\n",
              "kind = 'acquire'");
    assert_string_equal(story(*state, "'heal', 'acquire'"), "heal, acquire a");
}

static void a_paused_server_runs_what_came_meanwhile_when_it_wakes(void **state)
{
    run_until(*state,
              SET_NX HOLDER
              "faults: [{do: pause, target: redis, when: before acquire, for: 100ms}]\n",
              "kind = 'hold'");
    assert_string_equal(story(*state, "'heal', 'acquire'"), "heal, acquire a");
}

#define WAITING_LOCK                                                                               \
    "function acquire(lock)\n"                                                                     \
    "  if not redis('SET', lock.key, lock.owner, 'NX', 'PX', lock.lease_ms) then return false "    \
    "end\n"                                                                                        \
    "  return redis('WAIT', lock.options.acks, 0) >= 0\n"                                          \
    "end\n"                                                                                        \
    "function release(lock) return true end\n"

static void a_promoted_replica_inherits_a_key_with_its_owner(void **state)
{
    sandbox_write(*state, "waits.lua", WAITING_LOCK);
    run_until(*state,
              "lock: {use: waits.lua, options: {acks: 1}}\nredis: {topology: replicated}\n" HOLDER
              "faults: [{do: failover, when: after WAIT}]\n",
              "kind = 'inherit' AND node = 'redis-2'");
    assert_string_equal(story(*state, KEY_EVENTS), "acquire a, promote, inherit a");
}

static void a_replica_that_was_cut_off_loses_the_key(void **state)
{
    run_until(*state,
              SET_NX "redis: {topology: replicated}\n" HOLDER
                     "faults:\n- {do: partition, target: replica, from: primary, at: 0s}\n"
                     "- {do: failover, when: after acquire}\n",
              "kind = 'vanish'");
    assert_contains(story(*state, KEY_EVENTS), "acquire a, promote, vanish a");
}

static void a_replica_that_was_promoted_restarts_as_the_primary(void **state)
{
    run_until(*state,
              SET_NX "redis: {topology: replicated}\nclients: [{name: a, start: 2ms}]\n"
                     "faults:\n- {do: failover, at: 0s}\n"
                     "- {do: crash, target: redis-2, at: 1ms, for: 0s}\n",
              "kind = 'acquire' AND node = 'redis-2'");
}

static void watchlock_takes_a_quorum_without_one_node(void **state)
{
    run_until(*state,
              "redis: {topology: quorum}\n" QUICK_HOLDER
              "faults: [{do: crash, target: redis-2, at: 0s}]\n",
              "kind = 'write'");
    assert_string_equal(sandbox_query(*state, "out",
                                      "SELECT DISTINCT node FROM events WHERE kind = 'acquire' "
                                      "ORDER BY 1"),
                        "redis-1\nredis-3");
}

static void the_key_of_a_drivers_only_worker_is_no_orphan_after_its_death(void **state)
{
    use_driver(*state, "on_init() { answer true '\"supports\":[\"crash-worker\"]'; }\n"
                       "on_crash() { answer true; }");
    run_until(*state,
              TEST_DRIVER QUICK_HOLDER
              "expect: {grace: 200ms}\n"
              "faults: [{do: crash, part: worker, target: a, when: before write}]\n",
              "kind = 'end' AND t_us > 600000 + (SELECT t_us FROM events WHERE kind = 'fault')");
    assert_int_equal(
        sandbox_number(*state, "out", "SELECT thread FROM events WHERE kind = 'acquire'"), 1);
    assert_int_equal(sandbox_number(*state, "out", "SELECT count(*) FROM violations"), 0);
}

static void a_lua_locks_watchdog_can_be_paused_alone(void **state)
{
    run_until(*state,
              "lock: {use: set-nx, renew-every: 20ms}\n"
              "clients: [{name: a, work: 200ms, rounds: 1}]\n"
              "faults: [{do: pause, part: watchdog, target: a, at: 0s}]\n",
              "kind = 'release'");
    assert_string_equal(story(*state, "'renew', 'write'"), "write a");
}

static void a_paused_lua_worker_finds_its_reply_before_its_timeout(void **state)
{
    run_until(*state,
              "lock: {use: set-nx, timeout: 100ms, renew-every: never}\n"
              "clients: [{name: a, work: 0s, wait: 0s, rounds: 1}]\n"
              "faults: [{do: pause, part: worker, target: a, when: after acquire, for: 200ms}]\n",
              "kind = 'hold'");
}

static void what_the_engine_cannot_do_is_refused(void **state)
{
    static const char *const cases[][2] = {
        {"redis: {topology: sentinel}\nfaults: [{do: failover, at: 1s, old-primary: "
         "lives}]\n" HOLDER,
         "choose the new primary themselves"},
        {"redis: {topology: cluster}\nfaults: [{do: failover, at: 1s, target: replica}]\n" HOLDER,
         "choose the new primary themselves"},
        {SET_NX "redis: {topology: cluster}\n" HOLDER, "a cluster's redirections"},
        {"clients: [{name: a, count: 1001}]\n", "up to 1000 clients"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_int_equal(run_live(*state, cases[i][0], 60000), 2);
        assert_said(*state, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_paused_driver_is_really_stopped),
        sandbox_test(a_crashed_client_comes_back_as_a_new_process),
        sandbox_test(a_key_expires_on_the_server_with_nobody_asking),
        sandbox_test(an_evicted_key_is_a_silent_loss),
        sandbox_test(a_restarted_server_keeps_keys_only_with_its_log),
        sandbox_test(a_jump_of_the_servers_clock_expires_a_key),
        sandbox_test(a_fast_server_clock_shortens_a_lease),
        sandbox_test(a_full_server_grants_nothing_until_it_heals),
        sandbox_test(a_paused_server_runs_what_came_meanwhile_when_it_wakes),
        sandbox_test(a_promoted_replica_inherits_a_key_with_its_owner),
        sandbox_test(a_replica_that_was_cut_off_loses_the_key),
        sandbox_test(a_replica_that_was_promoted_restarts_as_the_primary),
        sandbox_test(watchlock_takes_a_quorum_without_one_node),
        sandbox_test(the_key_of_a_drivers_only_worker_is_no_orphan_after_its_death),
        sandbox_test(a_lua_locks_watchdog_can_be_paused_alone),
        sandbox_test(a_paused_lua_worker_finds_its_reply_before_its_timeout),
        sandbox_test(what_the_engine_cannot_do_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
