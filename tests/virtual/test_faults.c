/* What each fault and trigger does, seen in the history. The network takes 1 ms each way, and the
 * lock is one SET, so every time is exact. */
#include "tests/support/simulate.h"

static const char plain_lock[] =
    "function acquire(lock)\n"
    "  return redis('SET', lock.key, lock.owner, 'NX', 'PX', lock.lease_ms) == 'OK'\n"
    "end\n"
    "function renew(lock) return redis('PEXPIRE', lock.key, lock.lease_ms) == 1 end\n"
    "function release(lock)\n"
    "  return redis('GET', lock.key) == lock.owner and redis('DEL', lock.key) == 1\n"
    "end\n";

/* One round from 1 s, of 15 s of work. Any violation is welcome. */
static void run_with(struct sandbox *box, const char *faults, const char *settings)
{
    g_autofree char *text = g_strdup_printf("duration: 2m\nlock: {use: plain.lua}\n"
                                            "network: {latency: 1ms}\n%s\nfaults: [%s]\n",
                                            settings, faults);
    g_autofree char *whole =
        strstr(settings, "clients:") != NULL
            ? g_strdup(text)
            : g_strconcat(text, "clients: [{name: app, start: 1s, wait: 0s, work: 15s, rounds: 1}]",
                          NULL);
    sandbox_write(box, "plain.lua", plain_lock);
    sandbox_write(box, "case.yaml", whole);
    sandbox_locksim(box, "run case.yaml --out out --force --no-report");
    assert_string_equal(box->err, "");
}

/* Such as "acquire 1001, hold 1002", in milliseconds. */
static const char *trace(struct sandbox *box, const char *kinds)
{
    g_autofree char *sql = g_strdup_printf(
        "SELECT coalesce(group_concat(kind || ' ' || (t_us / 1000), ', '), '') FROM events "
        "WHERE instr(' %s ', ' ' || kind || ' ')",
        kinds);
    return sandbox_query(box, "out", sql);
}

#define assert_trace(box, kinds, answer) assert_string_equal(trace(box, kinds), answer)

static void a_round_without_faults_takes_its_steps_in_order(void **state)
{
    run_with(*state, "", "");
    assert_trace(*state, "wait acquire hold read renew write unlock release unlocked",
                 "wait 1000, acquire 1001, hold 1002, read 1003, renew 11003, write 16005, "
                 "unlock 16006, release 16009, unlocked 16010");
}

static void a_pause_stops_the_part_that_it_names(void **state)
{
    run_with(*state, "{do: pause, target: app, at: 10s, for: 2s}", "");
    assert_trace(*state, "renew write", "renew 12001, write 18005");
    run_with(*state, "{do: pause, target: app, at: 10s, for: 2s, part: worker}", "");
    assert_trace(*state, "renew write", "renew 11003, write 18005");
    run_with(*state, "{do: pause, target: app, at: 10s, for: 2s, part: watchdog}", "");
    assert_trace(*state, "renew write", "renew 12001, write 16005");
}

static void a_partition_delivers_what_a_crashed_client_had_written(void **state)
{
    run_with(*state,
             "{do: partition, target: app, at: 0s, for: 20s}, {do: crash, target: app, at: 2s}",
             "");
    assert_trace(*state, "acquire expire", "acquire 20001, expire 50002");
}

static void a_partition_may_cut_one_direction_or_the_resource(void **state)
{
    run_with(*state, "{do: partition, target: app, at: 0s, for: 2s, direction: replies}", "");
    assert_trace(*state, "acquire hold", "acquire 1001, hold 2001");
    run_with(*state, "{do: partition, target: app, at: 0s, for: 2s, from: resource}", "");
    assert_trace(*state, "hold read", "hold 1002, read 2001");
}

static void a_reset_loses_the_message_of_its_moment(void **state)
{
    run_with(*state, "{do: reset, target: app, when: before acquire}", "");
    assert_trace(*state, "acquire hold give-up", "give-up 1000");
    run_with(*state, "{do: reset, target: app, when: after acquire}", "");
    assert_trace(*state, "acquire hold give-up", "acquire 1001, give-up 1001");
}

static void a_delay_with_no_end_holds_one_message(void **state)
{
    run_with(*state, "{do: delay, target: app, when: before DEL in release, by: 2s}", "");
    assert_trace(*state, "unlock release unlocked", "unlock 16006, release 18009, unlocked 18010");
    run_with(*state, "{do: delay, target: app, at: 0s, for: 5s, by: 1s}", "");
    assert_trace(*state, "acquire hold read", "acquire 2001, hold 3002, read 3003");
}

static void nth_picks_an_occurrence_and_any_fits_each_command(void **state)
{
    run_with(*state, "{do: crash, target: app, when: after any, nth: 3}", "");
    assert_trace(*state, "fault release", "fault 16007");
}

static void a_crashed_process_or_worker_starts_again(void **state)
{
    run_with(*state, "{do: crash, target: holder, at: 5s, for: 40s}", "");
    assert_trace(*state, "acquire expire", "acquire 1001, expire 31002, acquire 45001");
    run_with(*state, "{do: crash, target: holder, at: 5s, for: 40s, part: worker}", "");
    assert_trace(*state, "die acquire", "acquire 1001, die 5000, acquire 45001");
}

static void a_crash_before_a_command_keeps_it_from_leaving(void **state)
{
    run_with(*state, "{do: crash, target: app, when: before DEL}", "");
    assert_trace(*state, "release expire", "expire 41004");
    run_with(*state, "{do: crash, target: app, when: before DEL, part: worker}", "");
    assert_trace(*state, "release expire", "expire 41004");
}

static void a_cancelled_worker_releases_without_writing(void **state)
{
    run_with(*state, "{do: cancel, target: holder, at: 5s}", "");
    assert_trace(*state, "write unlock", "unlock 5000");
}

static void a_worker_does_nothing_with_a_grant_that_has_run_out(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "late.lua",
                  "function acquire(lock) valid_until(lock, now_ms()) return true end\n"
                  "function release() return true end\n");
    assert_simulation(box, 0, "lock: {use: late.lua}\nclients: [{rounds: 1}]");
    assert_trace(box, "hold lost read", "hold 0, lost 0");
}

static void a_clients_drift_moves_its_renewals(void **state)
{
    run_with(*state, "{do: clock-drift, target: app, at: 0s, rate: 2}", "");
    assert_trace(*state, "renew", "renew 6003, renew 11003, renew 16003");
}

#define CRASH_AT_2S "{do: crash, target: app, at: 2s}, "

static void a_servers_clock_decides_when_keys_expire(void **state)
{
    run_with(*state, CRASH_AT_2S "{do: clock-jump, target: redis, at: 5s, by: 1m}", "");
    assert_trace(*state, "expire", "expire 5000");
    run_with(*state, CRASH_AT_2S "{do: clock-jump, target: redis, at: 5s, by: -10s}", "");
    assert_trace(*state, "expire", "expire 41002");
    run_with(*state, CRASH_AT_2S "{do: clock-drift, target: redis, at: 11002ms, rate: 2}", "");
    assert_trace(*state, "expire", "expire 21002");
}

static void a_paused_server_answers_afterwards(void **state)
{
    run_with(*state, "{do: pause, target: redis, at: 0s, for: 2s}", "");
    assert_trace(*state, "acquire hold", "acquire 2001, hold 2002");
}

static void a_restarted_server_has_what_its_persistence_kept(void **state)
{
    const char *faults = CRASH_AT_2S "{do: crash, target: redis, at: 3s, for: 1s}";
    run_with(*state, faults, "");
    assert_trace(*state, "vanish inherit expire", "vanish 4000");
    run_with(*state, faults, "redis: {persistence: aof}");
    assert_trace(*state, "vanish inherit expire", "inherit 4000, expire 31002");
}

static void eviction_and_full_memory_are_the_servers_own(void **state)
{
    run_with(*state, "{do: evict, at: 5s}", "");
    assert_trace(*state, "vanish lost", "vanish 5000, lost 11004");
    run_with(*state, "{do: fill-memory, at: 0s, for: 2s}",
             "clients: [{wait: 0s, think: 1500ms, rounds: 3}]");
    assert_trace(*state, "acquire give-up", "give-up 2, give-up 1504, acquire 3005");
}

#define REPLICATED "redis: {topology: replicated, nodes: 2, replication-lag: 50ms}"

static void a_promoted_replica_has_what_reached_it(void **state)
{
    run_with(*state, "{do: failover, at: 1050ms}", REPLICATED);
    assert_trace(*state, "vanish inherit", "vanish 1050");
    run_with(*state, "{do: failover, at: 1052ms}", REPLICATED);
    assert_trace(*state, "vanish inherit release", "inherit 1052, release 16009");
    assert_query((struct sandbox *)*state, "SELECT count(*) FROM violations", "0");
    run_with(*state, "{do: partition, target: replica, at: 0s}, {do: failover, at: 5s}",
             REPLICATED);
    assert_trace(*state, "vanish inherit", "vanish 5000");
}

static void a_restarted_replica_catches_up(void **state)
{
    run_with(*state, "{do: crash, target: replica, at: 0s, for: 3s}, {do: failover, at: 5s}",
             REPLICATED);
    assert_trace(*state, "vanish inherit", "inherit 5000");
    assert_query((struct sandbox *)*state, "SELECT client FROM events WHERE kind = 'inherit'",
                 "app");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_round_without_faults_takes_its_steps_in_order),
        sandbox_test(a_pause_stops_the_part_that_it_names),
        sandbox_test(a_partition_delivers_what_a_crashed_client_had_written),
        sandbox_test(a_partition_may_cut_one_direction_or_the_resource),
        sandbox_test(a_reset_loses_the_message_of_its_moment),
        sandbox_test(a_delay_with_no_end_holds_one_message),
        sandbox_test(nth_picks_an_occurrence_and_any_fits_each_command),
        sandbox_test(a_crashed_process_or_worker_starts_again),
        sandbox_test(a_crash_before_a_command_keeps_it_from_leaving),
        sandbox_test(a_cancelled_worker_releases_without_writing),
        sandbox_test(a_worker_does_nothing_with_a_grant_that_has_run_out),
        sandbox_test(a_clients_drift_moves_its_renewals),
        sandbox_test(a_servers_clock_decides_when_keys_expire),
        sandbox_test(a_paused_server_answers_afterwards),
        sandbox_test(a_restarted_server_has_what_its_persistence_kept),
        sandbox_test(eviction_and_full_memory_are_the_servers_own),
        sandbox_test(a_promoted_replica_has_what_reached_it),
        sandbox_test(a_restarted_replica_catches_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
