/* A driver that misbehaves ends the run at once, with a message that says how. */
#include "tests/live/live.h"

#define ONE_CLIENT TEST_DRIVER "clients: [{name: app, work: 1ms, rounds: 1}]\n"

enum { LONG_RUN_MS = 120000 };

static void assert_stops(struct sandbox *box, const char *functions, int status,
                         const char *message)
{
    use_driver(box, functions);
    run_live(box, ONE_CLIENT, LONG_RUN_MS);
    assert_said(box, message);
    assert_int_equal(box->status, status);
}

static void a_round_goes_through_a_driver(void **state)
{
    struct sandbox *box = *state;
    use_driver(box, "on_init() { echo \"$request\" >init; echo hello >&2; echo; answer true; }");
    run_until(box, ONE_CLIENT, "kind = 'unlocked'");
    assert_int_equal(box->status, was_disturbed(box) ? 3 : 0);
    assert_string_equal(story(box, "'acquire', 'hold', 'read', 'write', 'release'"),
                        "acquire app, hold app, read app, write app, release app");
    assert_contains(sandbox_read(box, "init"),
                    "\"topology\":\"single\",\"lease_ms\":30000,\"renew_every_ms\":10000,"
                    "\"timeout_ms\":3000,");
    assert_contains(sandbox_read(box, "out/logs/s-1-app.log"), "hello");
}

static void a_driver_that_exits_is_shown_with_the_end_of_its_log(void **state)
{
    assert_stops(*state, "on_acquire() { seq 1000 >&2; echo out of luck >&2; exit 7; }", 3,
                 "the driver of app exited with status 7");
    assert_said(*state, "out of luck");
}

static void a_driver_that_is_killed_is_noticed_though_its_child_keeps_the_pipe(void **state)
{
    assert_stops(*state, "on_acquire() { sleep 1000 & kill -9 $$; }", 3, "died of signal 9");
}

static void nonsense_is_quoted(void **state)
{
    assert_stops(*state, "on_init() { echo Starting up; }", 3, "not a JSON object: Starting up");
    assert_stops(*state, "on_acquire() { echo '{\"id\":99,\"ok\":true}'; }", 3,
                 "no request with that id");
    assert_stops(*state,
                 "on_acquire() { echo '{\"event\":\"lost\",\"thread\":2,\"lock\":\"x\"}'; }", 3,
                 "no such thread");
    assert_stops(*state, "on_acquire() { tr '\\0' x </dev/zero; }", 3, "a line of over");
}

static void a_deadline_on_the_wall_clock_is_refused(void **state)
{
    assert_stops(*state, "on_acquire() { answer true \"\\\"valid_until_ms\\\":$(date +%s)000\"; }",
                 3, "not on CLOCK_MONOTONIC");
}

static void a_driver_that_hangs_is_no_violation(void **state)
{
    struct sandbox *box = *state;
    use_driver(box, "on_acquire() { echo stuck >&2; sleep 1000; }");
    for (int duration_ms = 1200; duration_ms < 30000; duration_ms *= 2) {
        assert_int_equal(run_live(box, ONE_CLIENT, duration_ms), 3);
        if (strstr(box->out, "hangs") != NULL) {
            break;
        }
    }
    assert_said(box, "hangs: it hasn't answered thread 1's acquire");
    assert_said(box, "stuck");
}

static void a_refusal_to_start_gives_its_reason(void **state)
{
    assert_stops(*state, "on_init() { answer false '\"error\":\"no licence\"'; }", 3,
                 "refused to start: no licence");
}

static void a_missing_program_is_named(void **state)
{
    assert_int_equal(
        run_live(*state, "lock: {driver: [./absent]}\nclients: [{name: app}]\n", LONG_RUN_MS), 3);
    assert_said(*state, "./absent");
}

static void a_key_under_another_name_asks_for_the_prefix(void **state)
{
    assert_stops(*state, "on_acquire() { cli set mutex:lock 1 >&2; answer true; }", 2,
                 "lock.key-prefix");
}

static void an_extension_that_the_driver_lacks_is_refused(void **state)
{
    use_driver(*state, "");
    assert_int_equal(run_live(*state,
                              TEST_DRIVER "clients: [{name: app, work: 1ms, extend-after: work}]\n",
                              LONG_RUN_MS),
                     2);
    assert_said(*state, "cannot extend a hold");
}

static void a_fault_that_needs_the_drivers_help_is_refused_before_the_run(void **state)
{
    static const char *const faults[][2] = {
        {"do: pause, part: watchdog", "\"pause-watchdog\""},
        {"do: pause, part: worker", "\"pause-worker\""},
        {"do: crash, part: worker", "\"crash-worker\""},
        {"do: cancel", "\"cancel\""},
        {"do: clock-jump, by: 1s", "\"clock-jump\""},
        {"do: clock-drift, rate: 2", "\"clock-drift\""},
    };
    struct sandbox *box = *state;
    use_driver(box, "on_acquire() { touch called; }");
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_autofree char *scenario =
            g_strdup_printf(ONE_CLIENT "faults: [{%s, target: holder, at: 1m}]\n", faults[i][0]);
        assert_int_equal(run_live(box, scenario, LONG_RUN_MS), 2);
        assert_said(box, "s.yaml:3");
        assert_said(box, faults[i][1]);
    }
    assert_false(sandbox_has(box, "called"));
}

static void a_mistake_in_a_lua_lock_has_its_file_and_line(void **state)
{
    sandbox_write(*state, "bad.lua",
                  "function acquire(lock)\n  return nil + 1\nend\nfunction release(lock) end\n");
    assert_int_equal(run_live(*state, "lock: {use: bad.lua}\nclients: [{name: a}]\n", LONG_RUN_MS),
                     2);
    assert_said(*state, "bad.lua:2:");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_round_goes_through_a_driver),
        sandbox_test(a_driver_that_exits_is_shown_with_the_end_of_its_log),
        sandbox_test(a_driver_that_is_killed_is_noticed_though_its_child_keeps_the_pipe),
        sandbox_test(nonsense_is_quoted),
        sandbox_test(a_deadline_on_the_wall_clock_is_refused),
        sandbox_test(a_driver_that_hangs_is_no_violation),
        sandbox_test(a_refusal_to_start_gives_its_reason),
        sandbox_test(a_missing_program_is_named),
        sandbox_test(a_key_under_another_name_asks_for_the_prefix),
        sandbox_test(an_extension_that_the_driver_lacks_is_refused),
        sandbox_test(a_fault_that_needs_the_drivers_help_is_refused_before_the_run),
        sandbox_test(a_mistake_in_a_lua_lock_has_its_file_and_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
