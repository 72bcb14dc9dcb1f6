/* What a scenario's keys mean, and what `--set` and `--speed` do to them. */
#include "sim/scenario/names.h"
#include "tests/scenario/loading.h"

static void only_clients_are_required(void **state)
{
    (void)state;
    g_autoptr(OwnedScenario) scenario = load("clients: [{name: app}]");
    const struct group *app = &scenario->groups[0];
    assert_string_equal(scenario->name, "scenario");
    assert_int_equal(scenario->duration_us, 10 * MINUTE);
    assert_true(scenario->seeds.low == 1 && scenario->seeds.high == 1);
    assert_true(scenario->fencing && !scenario->live && scenario->redis.nodes == 1);
    assert_true(scenario->latency_us.low == 200 && scenario->latency_us.high == MILLISECOND);
    assert_string_equal(scenario->clients[0].name, "app");
    assert_string_equal(scenario->locks[0].key, "lock");
    assert_int_equal(app->lock.kind, LOCK_WATCHLOCK);
    assert_int_equal(app->lock.lease_us, 30 * SECOND);
    assert_int_equal(app->lock.renew_every_us, 10 * SECOND);
    assert_int_equal(app->grace_us, 4100 * MILLISECOND);
    assert_true(app->wait_us.low == FOREVER && app->rounds == FOREVER);
    assert_true(app->work_us.high == SECOND && app->extend_after_us.low == FOREVER);
}

static void a_group_overrides_the_shared_lock_key_by_key(void **state)
{
    (void)state;
    g_autoptr(OwnedScenario) scenario =
        load("lock: {use: set-nx, timeout: 1s, options: {a_b: 1, c: off, d: '2', e: x}}\n"
             "clients:\n"
             "- {name: old, count: 2, locks: [orders]}\n"
             "- {name: new, locks: [stock, orders], extend-after: work, lock: {use: watchlock,\n"
             "   lease: 9s, key-prefix: 'v2:', options: {e: null, f: [1.5]}}}\n");
    const struct lock_settings *new = &scenario->groups[1].lock;
    assert_contains(scenario->groups[0].lock.script, "function acquire");
    assert_true(new->kind == LOCK_WATCHLOCK &&new->script == NULL &&new->timeout_us == SECOND);
    assert_int_equal(new->renew_every_us, 3 * SECOND);
    assert_int_equal(scenario->groups[1].extend_after_us.low, EXTEND_AFTER_WORK);
    g_autofree char *options = json_dumps(new->options, JSON_COMPACT);
    assert_string_equal(options, "{\"a_b\":1,\"c\":false,\"d\":\"2\",\"f\":[1.5]}");
    assert_non_null(json_object_get(scenario->groups[0].lock.options, "e"));

    /* The two spellings of `orders` guard one resource. */
    assert_string_equal(scenario->locks[2].key, "v2:orders");
    assert_int_equal(scenario->locks[2].resource, 0);
    assert_string_equal(scenario->clients[1].name, "old-2");
}

static void assert_target(const struct scenario *scenario, int fault, struct target target)
{
    assert_memory_equal(&scenario->faults[fault].target, &target, sizeof target);
}

static void targets_name_clients_groups_and_servers(void **state)
{
    (void)state;
    g_autoptr(OwnedScenario) scenario =
        load("clients: [{name: waiter}, {name: app, count: 3}]\n"
             "redis: {topology: quorum}\n"
             "faults:\n"
             "- {do: pause, target: app, at: 1s}\n"
             "- {do: pause, target: app-3, at: 1s}\n"
             "- {do: pause, target: waiter, at: 1s}\n"
             "- {do: pause, target: holder, at: 1s}\n"
             "- {do: crash, target: redis-2, at: 1s}\n"
             "- {do: evict, when: after get in release, chance: 5%}\n"
             "- {do: partition, target: all, from: redis-3, every: 1s..2s}\n");
    assert_target(scenario, 0, (struct target){TARGET_CLIENTS, 1, 3});
    assert_target(scenario, 1, (struct target){TARGET_CLIENTS, 3, 1});
    assert_target(scenario, 2, (struct target){TARGET_CLIENTS, 0, 1});
    assert_target(scenario, 3, (struct target){.kind = TARGET_HOLDER});
    assert_target(scenario, 4, (struct target){TARGET_NODES, 1, 1});
    assert_target(scenario, 5, (struct target){TARGET_NODES, 0, 3});
    g_autofree char *moment = moment_name(&scenario->faults[5].when);
    assert_string_equal(moment, "after GET in release");
    assert_true(scenario->faults[5].chance == 0.05 && scenario->faults[5].line == 9);
    assert_true(scenario->faults[6].from == FROM_NODE && scenario->faults[6].from_node == 2);
}

static const char base[] = "lock: {renew_every: 5s}\n"
                           "clients: [{name: a, work: &w 2s}, {name: b, work: *w}]\n"
                           "faults: [{do: pause, target: a, at: 1s, for: 2s}]\n";

static void set_changes_adds_and_removes(void **state)
{
    (void)state;
    g_autoptr(OwnedScenario) scenario = load_with(
        base, SET("lock.renew-every=4s", "lock.key-prefix=app:", "clients.a.work=3s",
                  "clients.1.locks=[x, y]", "faults.0.for=null", "faults.1={do: evict, at: 2s}",
                  "expect.violates=overlap", "expect.limits.lost_holds=0"));
    assert_means(scenario, "lock: {renew-every: 4s, key-prefix: 'app:'}\n"
                           "clients: [{name: a, work: 3s}, {name: b, work: 2s, locks: [x, y]}]\n"
                           "faults: [{do: pause, target: a, at: 1s}, {do: evict, at: 2s}]\n"
                           "expect: {violates: [overlap], limits: {lost-holds: 0}}\n");
}

static void set_swaps_a_driver_for_a_lock_and_back(void **state)
{
    (void)state;
    g_autoptr(OwnedScenario) driven =
        load_with("lock: {use: set-nx}\nclients: [{}]", SET("lock.driver=python3 'my driver.py'"));
    assert_true(driven->live);
    assert_string_equal(driven->groups[0].lock.driver[1], "my driver.py");
    g_autoptr(OwnedScenario) back =
        scenario_vary(driven, SET("lock.use=redisson")->overrides, NULL);
    assert_means(back, "lock: {use: redisson}\nclients: [{}]");
}

static void a_bad_set_is_named(void **state)
{
    (void)state;
    assert_refused_with(base, SET("lock.leese=3s"),
                        "with lock.leese=3s: unknown key 'leese'; did you mean 'lease'?");
    assert_refused_with(base, SET("lok.lease=3s"), "unknown key 'lok'; did you mean 'lock'?");
    assert_refused_with(base, SET("lock.lease=3"), "with lock.lease=3: lease: '3' has no unit");
    assert_refused_with(base, SET("faults.1.for=3s"), "no item '1'; the list has 1");
    assert_refused_with(base, SET("lock.renew-every.x=1"), "is a single value");
    assert_refused_with(base, SET("lock.leese=null"), "no 'leese' to remove");
    assert_refused_with("clients: [{lock: {lease: 9s}}]", SET("lock.lease=3s"), "has no effect");
    assert_refused_with(base, SET("lock.lease"), "write KEY=VALUE");
    assert_refused_with(base, SET("clients.0.locks=[a"), "not valid YAML");
}

static void speed_divides_every_duration_defaults_included(void **state)
{
    (void)state;
    g_autoptr(OwnedScenario) scenario =
        load_with("clients: [{work: 5s..10s}]\n"
                  "faults: [{do: clock-jump, target: all, every: 1m, by: -1s}]\n"
                  "expect: {limits: {wait-max: 10s, lost-holds: 20}}\n",
                  &(struct scenario_changes){.speed = 10});
    assert_means(scenario, "duration: 1m\n"
                           "lock: {lease: 3s, timeout: 300ms, retry-every: 10ms}\n"
                           "clients: [{work: 500ms..1s}]\n"
                           "network: {latency: 20us..100us}\n"
                           "redis: {replication-lag: 100us}\n"
                           "faults: [{do: clock-jump, target: all, every: 6s, by: -100ms}]\n"
                           "expect: {grace: 410ms, limits: {wait-max: 1s, lost-holds: 20}}\n");

    g_autoptr(OwnedScenario) odd =
        load_with("clients: [{}]", &(struct scenario_changes){.speed = 7});
    assert_int_equal(odd->groups[0].lock.lease_us, 4286 * MILLISECOND);
}

static void scenarios_differ_by_meaning_alone(void **state)
{
    (void)state;
    g_autoptr(OwnedScenario) scenario = load(base);
    g_autoptr(OwnedScenario) respelt =
        load_with(base, SET("seeds=9", "description=x", "lock.lease=0.5m"));
    g_autoptr(OwnedScenario) changed = load_with(base, SET("faults.0.for=2001ms"));
    assert_true(scenario_same(scenario, respelt));
    assert_false(scenario_same(scenario, changed));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_clients_are_required),
        cmocka_unit_test(a_group_overrides_the_shared_lock_key_by_key),
        cmocka_unit_test(targets_name_clients_groups_and_servers),
        cmocka_unit_test(set_changes_adds_and_removes),
        cmocka_unit_test(set_swaps_a_driver_for_a_lock_and_back),
        cmocka_unit_test(a_bad_set_is_named),
        cmocka_unit_test(speed_divides_every_duration_defaults_included),
        cmocka_unit_test(scenarios_differ_by_meaning_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
