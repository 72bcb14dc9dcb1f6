/* locksim run: which files and seeds it takes, and what it leaves. */
#include "tests/support/run.h"
#include "tests/support/samples.h"

#define EVERY_RUN "SELECT run, scenario, seed, digest FROM runs ORDER BY run"

static void a_run_writes_its_files_and_links_latest(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "calm.yaml", CALM);
    assert_locksim(box, 0, "run calm.yaml --seeds 2 --no-report");
    assert_false(sandbox_has(box, "locksim-out/latest/report.html"));
    assert_locksim(box, 0, "run calm.yaml --seeds 3");
    assert_shell(box, 0, "cd locksim-out/latest && ls history.db junit.xml summary.md report.html");
    const char *expected[][2] = {{"verdict", "pass"},
                                 {"scenarios.0.name", "calm"},
                                 {"scenarios.0.verdict", "pass"},
                                 {"scenarios.0.engine", "virtual"},
                                 {"scenarios.0.seeds", "3"},
                                 {"scenarios.0.simulated_s", "180.0"},
                                 {"scenarios.0.violations", "{}"}};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        assert_string_equal(sandbox_summary(box, "locksim-out/latest", expected[i][0]),
                            expected[i][1]);
    }
    assert_shell(box, 0, "ls locksim-out | wc -l");
    assert_string_equal(box->out, "3\n");
}

static void a_history_is_overwritten_only_with_force(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "s.yaml", CALM);
    sandbox_write(box, "out/report.html", "an older report");
    sandbox_write(box, "out/mine.txt", "");
    assert_locksim(box, 0, "run s.yaml --out out --no-report --seed 4");
    assert_locksim(box, 2, "run s.yaml --out out --no-report --seed 5");
    assert_contains(box->err, "out/history.db exists; give --force");
    assert_locksim(box, 2, "run s.yaml --out out --force --set duration=5");
    assert_int_equal(sandbox_number(box, "out", "SELECT seed FROM runs"), 4);

    assert_locksim(box, 0, "run s.yaml --out out --no-report --seed 5 --force");
    assert_int_equal(sandbox_number(box, "out", "SELECT seed FROM runs"), 5);
    assert_false(sandbox_has(box, "out/report.html"));
    assert_true(sandbox_has(box, "out/mine.txt"));
}

static void the_digest_depends_on_the_seeds_and_not_on_the_jobs(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "s.yaml", CALM);
    assert_locksim(box, 0, "run s.yaml --no-report --seeds 30 --jobs 1 --out one");
    assert_locksim(box, 0, "run s.yaml --no-report --seeds 30 --jobs 5 --keep failing --out five");
    assert_locksim(box, 0, "run s.yaml --no-report --seeds 2..31 --out shifted");
    assert_locksim(box, 0, "run s.yaml --no-report --seed 17 --out alone");
    const char *digest = sandbox_summary(box, "one", "scenarios.0.digest");
    assert_string_equal(sandbox_summary(box, "five", "scenarios.0.digest"), digest);
    assert_string_not_equal(sandbox_summary(box, "shifted", "scenarios.0.digest"), digest);
    assert_string_equal(sandbox_query(box, "five", EVERY_RUN),
                        sandbox_query(box, "one", EVERY_RUN));
    assert_string_equal(sandbox_summary(box, "alone", "scenarios.0.digest"),
                        sandbox_query(box, "one", "SELECT digest FROM runs WHERE seed = 17"));
}

static void a_failure_prints_the_command_that_replays_it(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "it's 锁.yaml", RARELY_PAUSED);
    assert_locksim(
        box, 1, "run \"it's 锁.yaml\" --seeds 60 --set 'faults.0.for=50 s' --out all --no-report");
    const char *replay = strstr(box->out, "replay: ");
    assert_non_null(replay);
    replay += strlen("replay: ");
    assert_shell(box, 1, "%.*s --out again --no-report", (int)strcspn(replay, "\n"), replay);
    assert_string_equal(sandbox_query(box, "again", "SELECT seed, digest FROM runs"),
                        sandbox_query(box, "all",
                                      "SELECT seed, digest FROM runs WHERE verdict = 'fail' "
                                      "ORDER BY seed LIMIT 1"));
}

static void a_folder_runs_each_file_once_and_in_order(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "suite/b.yml", CALM);
    sandbox_write(box, "suite/a/deep.yaml", CALM);
    sandbox_write(box, "suite/.github/ci.yaml", "on: push\n");
    sandbox_write(box, "suite/real.yaml", "lock: {driver: [./absent]}\nclients: [{name: app}]\n");
    assert_shell(box, 0, "ln -s .. suite/a/loop");
    assert_locksim(box, 0, "run suite ./suite/b.yml --out out --no-report");
    assert_contains(box->err, "leaving out 1 live scenario in suite");
    assert_string_equal(sandbox_query(box, "out", "SELECT run, scenario FROM runs ORDER BY run"),
                        "1|deep\n2|b");
}

static void keep_failing_keeps_every_result_but_few_events(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "s.yaml", RARELY_PAUSED);
    assert_locksim(box, 1, "run s.yaml --seeds 60 --no-report --out all");
    assert_locksim(box, 1, "run s.yaml --seeds 60 --no-report --out few --keep failing");
    assert_string_equal(sandbox_query(box, "few", EVERY_RUN), sandbox_query(box, "all", EVERY_RUN));
    assert_string_equal(sandbox_summary(box, "few", "scenarios.0.timings"),
                        sandbox_summary(box, "all", "scenarios.0.timings"));
    assert_string_equal(sandbox_query(box, "few", "SELECT * FROM events ORDER BY run, seq"),
                        sandbox_query(box, "all",
                                      "SELECT * FROM events WHERE run IN (SELECT run FROM "
                                      "violations WHERE property = 'stale-write') "
                                      "ORDER BY run, seq"));
    assert_in_range(sandbox_number(box, "few", "SELECT sum(kept) FROM runs"), 1, 30);
    assert_locksim(box, 1, "check few --json");
    assert_string_equal(box->out, sandbox_read(box, "few/summary.json"));
}

static void a_time_limit_is_shared_and_judges_what_finished(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "a.yaml", CALM);
    sandbox_write(box, "b.yaml", CALM);
    assert_locksim(box, 0,
                   "run a.yaml b.yaml --seeds 1000000000 --time-limit 2s -o out --no-report");
    assert_contains(box->out, "the search stopped after");
    assert_int_equal(sandbox_number(box, "out", "SELECT count(DISTINCT scenario) FROM runs"), 2);
    assert_locksim(box, 0, "check out");
}

static void a_time_limit_that_no_seed_meets_is_inconclusive(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "s.yaml", CALM);
    assert_locksim(box, 3, "run s.yaml --set duration=3000h --time-limit 100ms -o out --no-report");
    assert_contains(box->out, "no seed finished within the time limit");
    assert_int_equal(sandbox_number(box, "out", "SELECT count(*) FROM events"), 0);
    assert_locksim(box, 3, "check out");
}

static void too_many_events_are_refused(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "s.yaml", CALM);
    assert_locksim(box, 2, "run s.yaml --max-events 50 --out out --no-report");
    assert_contains(box->err, "past the limit of 50 events");
    assert_string_equal(sandbox_summary(box, "out", "verdict"), "inconclusive");
}

static void a_mistake_in_one_script_does_not_cost_the_other_scenarios(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "bad.lua",
                  "function acquire(lock)\n  return absent()\nend\n"
                  "function release(lock) end\n");
    sandbox_write(box, "a.yaml", "lock: {use: bad.lua}\nclients: [{name: app}]\n");
    sandbox_write(box, "b.yaml", CALM);
    assert_locksim(box, 2, "run a.yaml b.yaml --seeds 3..9 --out out --no-report");
    assert_contains(box->err, "bad.lua:2");
    assert_contains(box->err, "(seed 3)");
    assert_string_equal(sandbox_summary(box, "out", "scenarios.0.verdict"), "inconclusive");
    assert_string_equal(sandbox_summary(box, "out", "scenarios.1.verdict"), "pass");
}

static void a_missing_server_could_not_run(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "s.yaml", CALM);
    assert_locksim(box, 3, "run s.yaml --redis-server ./absent-server --out out");
    assert_contains(box->err, "absent-server");
    assert_string_equal(sandbox_summary(box, "out", "verdict"), "inconclusive");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_run_writes_its_files_and_links_latest),
        sandbox_test(a_history_is_overwritten_only_with_force),
        sandbox_test(the_digest_depends_on_the_seeds_and_not_on_the_jobs),
        sandbox_test(a_failure_prints_the_command_that_replays_it),
        sandbox_test(a_folder_runs_each_file_once_and_in_order),
        sandbox_test(keep_failing_keeps_every_result_but_few_events),
        sandbox_test(a_time_limit_is_shared_and_judges_what_finished),
        sandbox_test(a_time_limit_that_no_seed_meets_is_inconclusive),
        sandbox_test(too_many_events_are_refused),
        sandbox_test(a_mistake_in_one_script_does_not_cost_the_other_scenarios),
        sandbox_test(a_missing_server_could_not_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
