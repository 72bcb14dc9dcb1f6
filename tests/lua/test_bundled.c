/* The bundled locks do what their descriptions say, and the known bugs show. */
#include "tests/lua/trial.h"

#define assert_scenario(box, text)                                                                 \
    (sandbox_write(box, "bundled.yaml", "duration: 2m\n" text),                                    \
     assert_locksim(box, 0, "run bundled.yaml --out out --force --no-report"))

static void every_bug_shows_and_every_repair_holds(void **state)
{
    struct sandbox *box = *state;
    assert_locksim(box, 0, "run scenarios/bugs --out out --no-report");
    assert_int_equal(sandbox_number(box, "out", "SELECT count(DISTINCT scenario) FROM runs"), 40);
}

static void owner_checked_locks_never_touch_anothers_key(void **state)
{
    static const char *const locks[] = {"set-nx", "redisson", "redis-py", "redlock"};
    for (size_t i = 0; i < G_N_ELEMENTS(locks); i++) {
        assert_locksim(*state, 0,
                       "run scenarios/gauntlet.yaml --seed 1 --set lock.use=%s --out out --force "
                       "--no-report --set 'expect.tolerates=[overlap, stale-write, silent-loss, "
                       "orphan, leak]'",
                       locks[i]);
    }
}

static void redisson_re_enters_and_wakes_its_waiter_at_once(void **state)
{
    assert_scenario(*state, "lock: {use: redisson, retry-every: 10s}\n"
                            "clients: [{count: 2, reenter: 2, work: 50s, rounds: 1}]\n"
                            "expect: {limits: {hand-over-max: 10ms, min-lease-left: 19s}}");
}

static void redisson_never_tells_a_holder_of_its_loss(void **state)
{
    struct sandbox *box = *state;
    assert_scenario(box, "lock: {use: redisson}\n"
                         "clients: [{work: 50s, rounds: 1}]\n"
                         "faults: [{do: evict, at: 5s}]\n"
                         "expect: {violates: [silent-loss]}");
    assert_string_equal(times_of(box, "lost"), "");
}

static void redisson_grants_only_once_a_replica_has_the_key(void **state)
{
    struct sandbox *box = *state;
    assert_scenario(box, "lock: {use: redisson}\n"
                         "redis: {topology: replicated}\n"
                         "clients: [{start: 2s, rounds: 1}]\n"
                         "faults: [{do: partition, target: replica, at: 1s, for: 9s}]");
    assert_int_equal(sandbox_number(box, "out", "SELECT start_us / 1000000 FROM holds"), 10);
}

static void redis_pys_extend_adds_to_the_lease(void **state)
{
    assert_scenario(*state, "lock: {use: redis-py, options: {extend: true}}\n"
                            "clients: [{work: 15s, rounds: 1}]\n"
                            "expect: {violates: [overlong-lease]}");
}

static void redlock_carries_on_without_a_minority(void **state)
{
    struct sandbox *box = *state;
    assert_scenario(box, "lock: {use: redlock, retry-every: 1s}\n"
                         "redis: {topology: quorum}\n"
                         "clients: [{name: first, work: 50s, rounds: 1},\n"
                         "          {name: second, start: 1s, work: 50s, rounds: 1}]\n"
                         "faults: [{do: crash, target: redis-1, at: 5s}]\n"
                         "expect: {limits: {lost-holds: 0}}");
    assert_int_equal(sandbox_number(box, "out", "SELECT count(*) FROM holds"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(every_bug_shows_and_every_repair_holds),
        sandbox_test(owner_checked_locks_never_touch_anothers_key),
        sandbox_test(redisson_re_enters_and_wakes_its_waiter_at_once),
        sandbox_test(redisson_never_tells_a_holder_of_its_loss),
        sandbox_test(redisson_grants_only_once_a_replica_has_the_key),
        sandbox_test(redis_pys_extend_adds_to_the_lease),
        sandbox_test(redlock_carries_on_without_a_minority),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
