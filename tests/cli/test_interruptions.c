/* However a search ends: its finished seeds are in a history that opens, it is no pass, and no
 * process or temporary file is left. The test is a subreaper, so every stray becomes its child. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "sim/search/result.h"
#include "tests/support/run.h"
#include "tests/support/samples.h"

enum { PATIENCE_STEPS = 6000, STEP_US = 10000 };

#define ENDLESS "run s.yaml --seeds 1000000000 --jobs 2 --out out"

static int64_t stored_seeds(struct sandbox *box)
{
    g_autoptr(OwnedHistory) history = history_open(sandbox_path(box, "out"), NULL);
    g_autoptr(OwnedResults) results = history != NULL ? results_recorded(history, NULL) : NULL;
    return results != NULL ? results->of[0].seeds : 0;
}

static void prepare(struct sandbox *box)
{
    sandbox_write(box, "s.yaml", CALM);
    assert_shell(box, 0, "mkdir tmp");
    sandbox_setenv(box, "TMPDIR", sandbox_path(box, "tmp"));
}

static GPid start_endless_search(struct sandbox *box, int64_t *seeds_seen)
{
    prepare(box);
    GPid pid = sandbox_start(box, ENDLESS);
    for (int step = 0; (*seeds_seen = stored_seeds(box)) < 10; step++) {
        assert_true(step < PATIENCE_STEPS);
        g_usleep(STEP_US);
    }
    return pid;
}

/* Generation 1 is a keeper, 2 its runner, and 3 the runner's server. */
static GPid descendant(GPid pid, int generation)
{
    for (int i = 0; i < generation; i++) {
        g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/children", pid, pid);
        g_autofree char *children = NULL;
        assert_true(g_file_get_contents(path, &children, NULL, NULL));
        pid = (GPid)strtol(children, NULL, 10);
        assert_true(pid > 1);
    }
    return pid;
}

static void assert_clean_end(struct sandbox *box, int64_t seeds_seen)
{
    for (int step = 0; waitpid(-1, NULL, WNOHANG) >= 0; step++) {
        assert_true(step < PATIENCE_STEPS);
        g_usleep(STEP_US);
    }
    assert_int_equal(errno, ECHILD);
    assert_shell(box, 0, "rmdir tmp");
    assert_locksim(box, 3, "check out");
    assert_contains(box->out, "missing seeds");
    assert_true(stored_seeds(box) >= seeds_seen);
    assert_int_equal(sandbox_number(box, "out", "SELECT count(*) FROM events"),
                     sandbox_number(box, "out", "SELECT sum(events) FROM runs"));
}

static void assert_stopped_by(struct sandbox *box, int generation, int signal_number,
                              const char *cause)
{
    int64_t seeds_seen = 0;
    GPid pid = start_endless_search(box, &seeds_seen);
    kill(descendant(pid, generation), signal_number);
    assert_int_equal(sandbox_wait(box, pid), 3);
    assert_string_equal(sandbox_summary(box, "out", "verdict"), "inconclusive");
    assert_contains(sandbox_summary(box, "out", "scenarios.0.reasons"), cause);
    assert_string_equal(sandbox_summary(box, "out", "scenarios.0.seeds"),
                        sandbox_query(box, "out", "SELECT count(*) FROM runs"));
    assert_clean_end(box, seeds_seen);
}

static void ctrl_c(void **state)
{
    assert_stopped_by(*state, 0, SIGINT, "interrupted by SIGINT");
}

static void a_scheduler_ends_the_job(void **state)
{
    assert_stopped_by(*state, 0, SIGTERM, "interrupted by SIGTERM");
}

static void a_runner_is_killed(void **state)
{
    assert_stopped_by(*state, 2, SIGKILL, "the simulation died: Killed");
}

static void redis_dies(void **state)
{
    assert_stopped_by(*state, 3, SIGKILL, "(seed ");
}

static void kill_9(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "out/summary.json", "{\"verdict\": \"pass\"}");
    int64_t seeds_seen = 0;
    GPid pid = start_endless_search(box, &seeds_seen);
    kill(pid, SIGKILL);
    assert_int_equal(sandbox_wait(box, pid), 128 + SIGKILL);
    assert_false(sandbox_has(box, "out/summary.json"));
    assert_clean_end(box, seeds_seen);
}

static void the_history_cannot_grow(void **state)
{
    struct sandbox *box = *state;
    prepare(box);
    assert_shell(box, 3, "ulimit -f 3000; locksim " ENDLESS);
    assert_contains(box->err, "cannot write out/history.db");
    assert_string_equal(sandbox_summary(box, "out", "verdict"), "inconclusive");
    assert_string_equal(sandbox_summary(box, "out", "scenarios.0.seeds"),
                        sandbox_query(box, "out", "SELECT count(*) FROM runs"));
    assert_clean_end(box, 10);
}

int main(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const struct CMUnitTest tests[] = {
        sandbox_test(ctrl_c),
        sandbox_test(a_scheduler_ends_the_job),
        sandbox_test(a_runner_is_killed),
        sandbox_test(redis_dies),
        sandbox_test(kill_9),
        sandbox_test(the_history_cannot_grow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
