/* Tells a driver that hangs from one that is slow, or that a fault keeps waiting. None of these
 * times shrinks with --speed. */
#include "sim/live/driver.h"
#include "sim/scenario/duration.h"

/* For `init`: this long beyond the time that it spends working, as a JVM does, up to a limit. */
#define INIT_IDLE_US (15 * SECOND)
#define INIT_LIMIT_US (60 * SECOND)
/* For a call that should have returned. */
#define CALL_PATIENCE_US (10 * SECOND)
#define CALL_PATIENCE_TIMEOUTS 20
/* At the run's end, for a driver that has done nothing at all. */
#define LAST_PATIENCE_US SECOND

static void examine_init(struct driver *driver, int64_t calm_us)
{
    if (calm_us > MIN(INIT_IDLE_US + strain_busy_us(driver->child->strain), INIT_LIMIT_US)) {
        driver_fail(
            driver, ERROR_RUN,
            "hangs: it hasn't answered init in %s. Does it flush its output after each line?",
            duration_rounded(calm_us).text);
    }
}

static void examine_call(const struct seat *seat, int64_t calm_us, bool run_is_over)
{
    static const char *const ops[] = {
        [REPORT_ACQUIRED] = "acquire", [REPORT_EXTENDED] = "extend", [REPORT_RELEASED] = "release"};
    struct driver *driver = seat->driver;
    const struct lock_settings *lock = &driver->group->lock;
    bool is_inert = !driver->has_answered && driver->last_command_us < driver->first_call_us;
    int64_t open_us = g_get_monotonic_time() - seat->called_us;
    int64_t allowed_us = seat->answer == REPORT_ACQUIRED && !is_inert ? seat->call.wait_us : 0;
    int64_t patience_us = MAX(CALL_PATIENCE_US, CALL_PATIENCE_TIMEOUTS * lock->timeout_us);
    if (is_inert) {
        patience_us = run_is_over ? LAST_PATIENCE_US : CALL_PATIENCE_US;
    } else if (run_is_over && driver->live->last_fault_us == 0) {
        patience_us = LAST_PATIENCE_US + lock->timeout_us + lock->retry_every_us;
    }
    if (MIN(open_us - allowed_us, calm_us) > patience_us + driver->live->longest_stall_us) {
        driver_fail(driver, ERROR_RUN, "hangs: it hasn't answered thread %d's %s in %s",
                    seat->call.thread, ops[seat->answer], duration_rounded(open_us).text);
    }
}

void driver_examine(struct driver *driver, bool run_is_over)
{
    struct live *live = driver->live;
    int status = 0;
    if (driver->child == NULL) {
        return;
    }
    if (child_has_ended(driver->child, 0, &status)) {
        /* Its last words come first, and perhaps the end of its output too. */
        if (!duct_pump(driver->child->output, 0)) {
            driver_has_gone(driver);
        }
        return;
    }
    int64_t stall_us = child_stall_us(driver->child);
    int64_t calm_us =
        live->faults_in_force > 0
            ? 0
            : g_get_monotonic_time() - MAX(live->last_fault_us, driver->child->running_since_us);
    if (!driver->initialised) {
        examine_init(driver, calm_us);
        return;
    }
    live_note_stall(live, stall_us);
    /* A Lua lock may wait for whatever it likes. */
    for (int i = 0; i < driver->group->threads && driver->group->lock.kind != LOCK_LUA; i++) {
        if (driver->seats[i].id != 0) {
            examine_call(&driver->seats[i], calm_us, run_is_over);
        }
    }
}
