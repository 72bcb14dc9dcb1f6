/* The shipped basic scenarios, and what holds for every run in virtual time. */
#include "tests/support/simulate.h"

static void a_crashed_holders_key_expires_a_lease_after_its_last_renewal(void **state)
{
    struct sandbox *box = *state;
    assert_locksim(box, 0, "run scenarios/basics/crash-takeover.yaml --out out --no-report");
    int64_t renewed_us = sandbox_number(box, "out", "SELECT t_us FROM events WHERE kind = 'renew'");
    int64_t deadline_us =
        sandbox_number(box, "out", "SELECT deadline_us FROM events WHERE kind = 'renew'");
    assert_in_range(renewed_us, 10000000, 10010000);
    assert_int_equal(deadline_us, renewed_us / 1000 * 1000 + 30000000);
    assert_int_equal(sandbox_number(box, "out", "SELECT t_us FROM events WHERE kind = 'expire'"),
                     deadline_us + 1000);
    assert_in_range(
        sandbox_number(box, "out", "SELECT start_us FROM holds WHERE client = 'standby'"),
        deadline_us + 1000, deadline_us + 51000);
}

static void only_fencing_stops_a_paused_holders_write(void **state)
{
    struct sandbox *box = *state;
    assert_locksim(box, 0, "run scenarios/basics/pause-unfenced.yaml --out out --no-report");
    assert_query(box, "SELECT DISTINCT property FROM violations", "stale-write");
    assert_locksim(box, 0, "run scenarios/basics/pause-fenced.yaml --out out --force --no-report");
    assert_query(box, "SELECT count(*) FROM violations", "0");
    assert_query(box, "SELECT count(*) FROM events WHERE kind = 'fenced'", "1");
}

static const char *digest_of(struct sandbox *box, const char *arguments)
{
    sandbox_locksim(box, "run case.yaml --out out --force --no-report %s", arguments);
    assert_in_range(box->status, 0, 1);
    return sandbox_query(box, "out", "SELECT digest FROM runs WHERE seed = 4");
}

/* Servers are reused from seed to seed, so a seed must not depend on those before it. */
static void assert_replays(struct sandbox *box, const char *settings, const char *more_faults)
{
    g_autofree char *text = g_strconcat(
        "duration: 3m\n", settings,
        "clients: [{count: 3, threads: 2, locks: 2, work: 1s..20s}]\n"
        "faults:\n"
        "- {do: partition, target: random, every: 10s..60s, for: 1s..40s}\n"
        "- {do: reset, target: all, when: after any, chance: 0.02}\n"
        "- {do: fill-memory, every: 1m..3m, for: 20s, optional: true}\n"
        "- {do: clock-jump, target: redis, every: 1m..3m, by: -20s..20s, optional: true}\n",
        more_faults, NULL);
    sandbox_write(box, "case.yaml", text);
    const char *alone = digest_of(box, "--seed 4");
    assert_int_equal(strlen(alone), 16);
    assert_string_equal(digest_of(box, "--seeds 4 --jobs 1"), alone);
    assert_string_equal(digest_of(box, "--seeds 5 --jobs 3"), alone);
    assert_string_not_equal(sandbox_query(box, "out", "SELECT digest FROM runs WHERE seed = 3"),
                            alone);
}

#define CRASHES "- {do: crash, target: redis, every: 1m..5m, for: 1s..9s, optional: true}\n"

static void a_seed_replays_on_one_server(void **state)
{
    assert_replays(*state, "", CRASHES);
    assert_replays(*state, "lock: {use: redisson}\nredis: {persistence: aof}\n", CRASHES);
}

static void a_seed_replays_with_replicas(void **state)
{
    assert_replays(*state, "redis: {topology: replicated, nodes: 2}\n", "");
    assert_replays(*state, "redis: {topology: replicated, nodes: 3, persistence: aof}\n",
                   CRASHES "- {do: failover, at: 30s..2m}\n");
}

static void a_seed_replays_on_a_quorum(void **state)
{
    assert_replays(*state, "redis: {topology: quorum, nodes: 3}\n", CRASHES);
}

static void a_server_that_ignores_the_clock_is_refused(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "deaf", "#!/bin/sh\nunset LD_PRELOAD\nexec redis-server \"$@\"\n");
    assert_shell(
        box, 3,
        "chmod +x deaf && locksim run scenarios/basics/long-work.yaml --redis-server ./deaf");
    assert_contains(box->out, "doesn't follow the preloaded clock");
}

static void time_that_stands_still_is_stopped_and_named(void **state)
{
    struct sandbox *box = *state;
    assert_simulation(box, 2, "network: {latency: 0s}\nclients: [{work: 0s}]\n");
    assert_contains(box->err, "scenario 'case' makes no progress at 0.000s");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_crashed_holders_key_expires_a_lease_after_its_last_renewal),
        sandbox_test(only_fencing_stops_a_paused_holders_write),
        sandbox_test(a_seed_replays_on_one_server),
        sandbox_test(a_seed_replays_with_replicas),
        sandbox_test(a_seed_replays_on_a_quorum),
        sandbox_test(a_server_that_ignores_the_clock_is_refused),
        sandbox_test(time_that_stands_still_is_stopped_and_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
