/* watchlock's driver, spoken to as the live engine would. */
#include "tests/support/peer.h"
#include "tests/support/rig.h"

#define LONG_MS 600000

static struct peer driver;

static void tell(const char *op, int thread, const char *more)
{
    fprintf(driver.input, "{\"id\":%d,\"op\":\"%s\",\"thread\":%d,\"lock\":\"orders\"%s}\n", thread,
            op, thread, more);
    fflush(driver.input);
}

static const char *await_line(const char *part)
{
    static char line[1024];
    do {
        assert_non_null(fgets(line, sizeof line, driver.output));
    } while (strstr(line, part) == NULL);
    return line;
}

static void perform(const char *op, int thread, const char *more)
{
    tell(op, thread, more);
    assert_contains(await_line("\"id\""), "\"ok\":true");
}

static int start_with_a_hold(void **state)
{
    rig_setup_with_server(state);
    struct rig *rig = *state;
    driver = peer_start(BUILD_FOLDER "/locksim watchlock-driver");
    perform("init", 0,
            fleet_text(rig->fleet,
                       ",\"redis\":[\"127.0.0.1:%d\"],\"lease_ms\":%d,\"renew_every_ms\":20",
                       rig->redis->port, LONG_MS));
    perform("acquire", 1, ",\"wait_ms\":60000");
    return 0;
}

static int stop(void **state)
{
    return peer_finish(&driver) | rig_teardown(state);
}

static void it_reports_renewals_and_a_loss(void **state)
{
    struct rig *rig = *state;
    assert_contains(await_line("\"renewed\""), "valid_until_ms");
    ask(rig->redis, "DEL orders");
    assert_contains(await_line("\"lost\""), "\"thread\":1");
    tell("release", 1, "");
    assert_contains(await_line("\"id\""), "\"ok\":false");
    tell("dance", 1, "");
    assert_contains(await_line("\"id\""), "unsupported");
}

static void a_wait_can_be_cancelled_and_a_crash_frees_the_lock(void **state)
{
    struct rig *rig = *state;
    tell("acquire", 2, ",\"wait_ms\":600000");
    await_waiters(rig->redis, "orders", 1);
    tell("cancel", 2, "");
    assert_contains(await_line("\"ok\":false"), "cancelled");

    tell("crash", 1, "");
    await(ask_number(rig->redis, "EXISTS orders") == 0);
}

static void a_paused_watchdog_renews_nothing_until_it_resumes(void **state)
{
    struct rig *rig = *state;
    perform("pause", 0, ",\"part\":\"watchdog\"");
    await(ask_number(rig->redis, "PTTL orders") < LONG_MS - 300);

    ask(rig->redis, "PEXPIRE orders %d", LONG_MS / 2);
    perform("resume", 0, ",\"part\":\"watchdog\"");
    await(ask_number(rig->redis, "PTTL orders") > LONG_MS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(it_reports_renewals_and_a_loss, start_with_a_hold, stop),
        cmocka_unit_test_setup_teardown(a_wait_can_be_cancelled_and_a_crash_frees_the_lock,
                                        start_with_a_hold, stop),
        cmocka_unit_test_setup_teardown(a_paused_watchdog_renews_nothing_until_it_resumes,
                                        start_with_a_hold, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
