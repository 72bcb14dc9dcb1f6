/* What happens to a live run from outside. The test is a subreaper, so every process that the run
 * leaves behind becomes its child. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "tests/live/live.h"

enum { PATIENCE_STEPS = 6000, STEP_US = 10000 };

static char state_of(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')')[2] : 'X';
}

/* The process whose id a driver writes to this file. */
static pid_t await_pid(struct sandbox *box, const char *name)
{
    for (int step = 0; !sandbox_has(box, name) || !strchr(sandbox_read(box, name), '\n'); step++) {
        assert_true(step < PATIENCE_STEPS);
        g_usleep(STEP_US);
    }
    return (pid_t)strtol(sandbox_read(box, name), NULL, 10);
}

static void assert_nothing_survives(struct sandbox *box, int signal_number)
{
    use_driver(box, "sleep 1000 & echo $! >grandchild");
    sandbox_write(box, "s.yaml",
                  TEST_DRIVER "redis: {topology: sentinel}\nclients: [{name: app}]\n"
                              "faults:\n- {do: pause, target: redis-2, at: 0s}\n"
                              "- {do: pause, target: app, at: 1ms}\n");
    assert_shell(box, 0, "mkdir tmp");
    sandbox_setenv(box, "TMPDIR", sandbox_path(box, "tmp"));
    GPid locksim = sandbox_start(box, "run s.yaml --out out --no-report");
    pid_t grandchild = await_pid(box, "grandchild");
    for (int step = 0; state_of(grandchild) != 'T'; step++) {
        assert_true(step < PATIENCE_STEPS);
        g_usleep(STEP_US);
    }
    kill(locksim, signal_number);
    assert_int_not_equal(sandbox_wait(box, locksim), 0);
    for (int step = 0; waitpid(-1, NULL, WNOHANG) >= 0; step++) {
        assert_true(step < PATIENCE_STEPS);
        g_usleep(STEP_US);
    }
    assert_int_equal(errno, ECHILD);
    assert_shell(box, 0, "rmdir tmp");
}

static void nothing_survives_ctrl_c(void **state)
{
    assert_nothing_survives(*state, SIGINT);
}

static void nothing_survives_kill_9(void **state)
{
    assert_nothing_survives(*state, SIGKILL);
}

/* The driver is granted the lock, stops the victim until its key has expired, and only then says
 * so. That is a silent loss, but the machine's doing. */
static void assert_a_stall_is_no_violation(struct sandbox *box, const char *victim)
{
    g_autofree char *functions = g_strdup_printf(
        "on_acquire() { victim=%s; cli set lock 1 px 200 >&2\n"
        "(kill -STOP $victim; sleep 0.5; kill -CONT $victim) & wait; answer true; }",
        victim);
    use_driver(box, functions);
    run_until(box,
              "lock: {driver: [bash, driver.sh], lease: 200ms, renew-every: never}\n"
              "clients: [{name: app, work: 100ms, rounds: 1}]\n",
              "kind = 'unlocked'");
    assert_int_equal(box->status, 3);
    assert_said(box, "the machine stalled");
    assert_int_equal(sandbox_number(box, "out", "SELECT count(*) FROM violations"), 0);
}

static void a_stall_of_locksim_is_no_violation(void **state)
{
    assert_a_stall_is_no_violation(*state, "$PPID");
}

static void a_stall_of_the_server_is_no_violation(void **state)
{
    assert_a_stall_is_no_violation(*state, "$(cli info server | grep process_id | tr -dc 0-9)");
}

static void a_stall_of_a_driver_is_no_violation(void **state)
{
    assert_a_stall_is_no_violation(*state, "$$");
}

static void a_run_that_a_stall_has_spoilt_is_no_pass(void **state)
{
    struct sandbox *box = *state;
    use_driver(box, "on_release() { kill -STOP $PPID; sleep 0.2; kill -CONT $PPID; answer true; }");
    run_until(box,
              "lock: {driver: [bash, driver.sh], timeout: 100ms}\n"
              "clients: [{name: app, work: 1ms, rounds: 1}]\n",
              "kind = 'unlocked'");
    assert_int_equal(box->status, 3);
    assert_said(box, "the machine stalled");
}

int main(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const struct CMUnitTest tests[] = {
        sandbox_test(nothing_survives_ctrl_c),
        sandbox_test(nothing_survives_kill_9),
        sandbox_test(a_stall_of_locksim_is_no_violation),
        sandbox_test(a_stall_of_the_server_is_no_violation),
        sandbox_test(a_stall_of_a_driver_is_no_violation),
        sandbox_test(a_run_that_a_stall_has_spoilt_is_no_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
