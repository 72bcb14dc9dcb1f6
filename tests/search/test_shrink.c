/* `locksim shrink`: what it prints is small, scripted, and shows the violation when it is run. */
#include "sim/scenario/load.h"
#include "tests/support/run.h"

static const char chaos[] =
    "lock: {use: redisson}\n"
    "clients: [{name: app, count: 8, work: 5s..45s, think: 0s..5s}]\n"
    "resource: {fencing: false}\n"
    "faults:\n"
    "- {do: pause, target: holder, every: 40s..80s, for: 20s..50s}\n"
    "- {do: partition, target: random, every: 20s..40s, for: 1s..40s}\n"
    "- {do: delay, target: random, every: 20s..40s, for: 5s, by: 10ms..2s}\n"
    "- {do: reset, target: random, every: 20s..40s}\n"
    "- {do: crash, target: random, every: 60s..90s, for: 1s..20s}\n";

static void assert_small(struct sandbox *box, const char *path, int clients, int faults)
{
    g_autoptr(OwnedScenario) scenario = scenario_load(sandbox_path(box, path), NULL, NULL);
    assert_non_null(scenario);
    assert_in_range(scenario->client_count, 1, clients);
    assert_in_range(scenario->fault_count, 0, faults);
    assert_int_equal(scenario->seeds.low, scenario->seeds.high);
    const char *script = strstr(scenario_text(scenario), "clients:");
    assert_null(strstr(script, ".."));
    assert_null(strstr(script, "every:"));
    assert_null(strstr(script, "chance:"));
}

static void assert_shows(struct sandbox *box, const char *path, int status, const char *property)
{
    g_autofree char *key = g_strdup_printf("scenarios.0.violations.%s", property);
    assert_locksim(box, status, "run '%s' --out out --force --no-report", path);
    assert_contains(sandbox_summary(box, "out", key), "count");
}

static void chaos_shrinks_to_two_clients_and_one_fault(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "chaos.yaml", chaos);
    assert_shows(box, "chaos.yaml", 1, "overlap");
    assert_true(sandbox_number(box, "out", "SELECT count(*) FROM events WHERE kind = 'fault'") >=
                50);

    assert_locksim(box, 0, "shrink chaos.yaml --seed 1 --property overlap --jobs 2");
    const char *shrunk = box->out;
    assert_contains(box->err, "from 8 clients");
    sandbox_write(box, "small.yaml", shrunk);
    assert_small(box, "small.yaml", 2, 1);
    assert_shows(box, "small.yaml", 1, "overlap");

    /* As a regression test, it passes once the lock is a better one. */
    assert_locksim(box, 0, "run small.yaml --no-report --set lock.use=watchlock");

    assert_locksim(box, 0, "shrink chaos.yaml --seed 1 --property overlap --jobs 1");
    assert_string_equal(box->out, shrunk);
}

static void a_fault_that_fired_by_chance_keeps_its_moment(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "locks/my lock.lua",
                  "function acquire(lock)\n"
                  "  return redis('SET', lock.key, lock.owner, 'NX', 'PX', lock.lease_ms) == 'OK'\n"
                  "end\n"
                  "function release(lock)\n"
                  "  if redis('GET', lock.key) ~= lock.owner then return false end\n"
                  "  redis('DEL', lock.key)\n"
                  "end\n");
    sandbox_write(
        box, "race.yaml",
        "duration: 2m\n"
        "lock: {use: locks/my lock.lua, lease: 3s, renew-every: never, retry-every: 1s}\n"
        "clients: [{name: app, count: 3, threads: 2, locks: 2, work: 1s..2s}]\n"
        "faults:\n"
        "- {do: pause, target: app, when: after GET, chance: 0.05, for: 1s..5s}\n"
        "- {do: reset, target: random, every: 5s..9s}\n"
        "expect: {violates: [foreign-release], tolerates: [overlap, silent-loss, orphan]}\n");
    assert_locksim(box, 0,
                   "shrink race.yaml --seeds 20 --property foreign-release --out tests/race.yaml");
    assert_small(box, "tests/race.yaml", 2, 1);
    assert_contains(sandbox_read(box, "tests/race.yaml"), "when: after GET");
    assert_contains(sandbox_read(box, "tests/race.yaml"), "use: ../locks/my lock.lua");
    /* It was expected before, and so it is now. */
    assert_shows(box, "tests/race.yaml", 0, "foreign-release");

    assert_locksim(box, 2, "shrink race.yaml --seeds 20 --out tests/race.yaml");
    assert_contains(box->err, "give --force");
}

static void a_violation_that_needs_no_fault_keeps_none(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "chaos.yaml", chaos);
    assert_locksim(box, 0,
                   "shrink chaos.yaml --seed 1 --property silent-loss --out small.yaml "
                   "--set lock.renew-every=never --set lock.lease=4s");
    assert_small(box, "small.yaml", 1, 0);
    assert_shows(box, "small.yaml", 1, "silent-loss");
}

static void what_cannot_be_shrunk_is_refused(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "calm.yaml", "duration: 5s\nclients: [{name: app}]");
    assert_locksim(box, 2, "shrink calm.yaml --seed 3");
    assert_contains(box->err, "seed 3 shows no violation");
    assert_locksim(box, 2, "shrink calm.yaml --seeds 3");
    assert_contains(box->err, "3 seeds show no violation");
    assert_locksim(box, 2, "shrink calm.yaml --property overlop");
    assert_contains(box->err, "did you mean 'overlap'?");
    assert_locksim(box, 2, "shrink calm.yaml --set engine=live");
    assert_contains(box->err, "only replays in the virtual engine");
    assert_string_equal(box->out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(chaos_shrinks_to_two_clients_and_one_fault),
        sandbox_test(a_fault_that_fired_by_chance_keeps_its_moment),
        sandbox_test(a_violation_that_needs_no_fault_keeps_none),
        sandbox_test(what_cannot_be_shrunk_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
