/* What the live engine's tests share. A run takes real time, and a busy machine can make any run
 * do less than was planned. So scenarios are short at first, and get longer until the test has seen
 * the event that it waits for. */
#pragma once

#include "tests/support/run.h"

#define TEST_DRIVER "lock: {driver: [bash, driver.sh]}\n"

static inline void use_driver(struct sandbox *box, const char *functions)
{
    sandbox_write(box, "lock.sh", functions);
    assert_shell(box, 0, "cp '%s/tests/live/driver.sh' .", box->top);
}

static inline int run_live(struct sandbox *box, const char *scenario, int duration_ms)
{
    sandbox_write(box, "s.yaml", scenario);
    return sandbox_locksim(
        box, "run s.yaml --engine live --set duration=%dms --out out --force --no-report",
        duration_ms);
}

/* Runs the scenario until its history has an event for which the SQL condition holds. */
static inline void run_until(struct sandbox *box, const char *scenario, const char *condition)
{
    g_autofree char *sql = g_strdup_printf("SELECT count(*) FROM events WHERE %s", condition);
    for (int duration_ms = 400; duration_ms < 30000; duration_ms *= 2) {
        if (run_live(box, scenario, duration_ms) == 2) {
            break;
        }
        if (sandbox_number(box, "out", sql) > 0) {
            return;
        }
    }
    fail_msg("no event where %s:\n%s%s", condition, box->out, box->err);
}

/* A verdict needs a run that the machine has left in peace, so one that it hasn't is repeated. */
static inline bool was_disturbed(const struct sandbox *box)
{
    return strstr(box->out, "the machine stalled") != NULL;
}

static inline void assert_live_run(struct sandbox *box, int status, const char *arguments)
{
    int attempts = 0;
    do {
        sandbox_locksim(box, "run %s --out out --force --no-report", arguments);
    } while (was_disturbed(box) && ++attempts < 4);
    assert_status_at(box, status, __FILE__, __LINE__);
}

/* The events of the given kinds, such as "'acquire', 'hold'", as "acquire a, hold a". */
static inline const char *story(struct sandbox *box, const char *kinds)
{
    g_autofree char *sql = g_strdup_printf(
        "SELECT group_concat(kind || coalesce(' ' || client, ''), ', ') FROM events "
        "WHERE kind IN (%s)",
        kinds);
    return sandbox_query(box, "out", sql);
}

static inline void assert_said(struct sandbox *box, const char *part)
{
    g_autofree char *both = g_strconcat(box->out, box->err, NULL);
    assert_contains(both, part);
}
