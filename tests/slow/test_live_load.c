/* The live engine with many clients, and on a machine that has better things to do. */
#include <stdatomic.h>

#include "tests/live/live.h"

enum { SPINNERS_PER_CORE = 2 };

static void two_hundred_processes_share_locks(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(
        box, "s.yaml",
        "duration: 8s\nengine: live\nlock: {lease: 6s, timeout: 3s}\n"
        "clients: [{name: app, count: 200, locks: 50, work: 20ms..100ms, think: 200ms}]\n");
    assert_live_run(box, 0, "s.yaml");
    assert_int_equal(sandbox_number(box, "out", "SELECT count(DISTINCT client) FROM holds"), 200);
}

static void *spin(void *stop)
{
    while (!atomic_load((atomic_bool *)stop)) {
    }
    return NULL;
}

/* The leases are short enough for a stall to matter, so the verdict may be inconclusive. */
static void fifty_runs_on_busy_cores_show_no_violation(void **state)
{
    static atomic_bool stop;
    struct sandbox *box = *state;
    sandbox_write(
        box, "s.yaml",
        "duration: 2s\nengine: live\nlock: {lease: 300ms, timeout: 100ms, retry-every: 10ms}\n"
        "expect: {grace: 200ms}\n"
        "clients:\n- {name: ours, count: 3, locks: [a], work: 10ms..400ms}\n"
        "- {name: plain, count: 2, locks: [b], work: 10ms..400ms, lock: {use: set-nx}}\n");
    g_autoptr(GPtrArray) spinners = g_ptr_array_new();
    while (spinners->len < SPINNERS_PER_CORE * g_get_num_processors()) {
        g_ptr_array_add(spinners, g_thread_new("spinner", spin, &stop));
    }
    int status = sandbox_locksim(box, "run s.yaml --seeds 50 --jobs 4 --out out --no-report");
    stop = true;
    for (guint i = 0; i < spinners->len; i++) {
        g_thread_join(spinners->pdata[i]);
    }
    assert_true(status == 0 || status == 3);
    assert_int_equal(sandbox_number(box, "out", "SELECT count(DISTINCT run) FROM holds"), 50);
    assert_int_equal(sandbox_number(box, "out", "SELECT count(*) FROM violations"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(two_hundred_processes_share_locks),
        sandbox_test(fifty_runs_on_busy_cores_show_no_violation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
