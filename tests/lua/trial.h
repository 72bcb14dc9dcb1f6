/* Runs a script of a test's own as the lock of a small scenario. */
#pragma once

#include "tests/support/run.h"

/* A script may replace either. They take one line, so that a script's own lines count from 2. */
#define PLAIN_LOCK                                                                                 \
    "function acquire(lock) "                                                                      \
    "return redis('SET', lock.key, lock.owner, 'NX', 'PX', lock.lease_ms) == 'OK' end "            \
    "function release(lock) return redis('DEL', lock.key) == 1 end\n"

#define ONE_ROUND "clients: [{name: a, rounds: 1}]\n"

/* Messages take 1 ms each way, and the run lasts two minutes. Results go to `out`. */
static inline int trial(struct sandbox *box, const char *script, const char *scenario)
{
    g_autofree char *lua = g_strconcat(PLAIN_LOCK, script, NULL);
    g_autofree char *yaml = g_strconcat(
        "duration: 2m\nlock: {use: lock.lua}\nnetwork: {latency: 1ms}\n", scenario, NULL);
    sandbox_write(box, "lock.lua", lua);
    sandbox_write(box, "trial.yaml", yaml);
    return sandbox_locksim(box, "run trial.yaml --out out --force --no-report --jobs 1");
}

#define assert_trial(box, status, script, scenario)                                                \
    (trial(box, script, scenario), assert_status_at(box, status, __FILE__, __LINE__))

/* The whole milliseconds at which events of a kind happened, such as "1 10003". */
static inline const char *times_of(struct sandbox *box, const char *kind)
{
    g_autofree char *sql = g_strdup_printf(
        "SELECT coalesce(group_concat(t_us / 1000, ' '), '') FROM events WHERE kind = '%s'", kind);
    return sandbox_query(box, "out", sql);
}
