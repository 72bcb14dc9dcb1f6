/* Histories as files: what the views show, and what is refused. */
#include "sim/history/history.h"
#include "tests/support/run.h"
#include "tests/support/samples.h"

static void record(struct sandbox *box, const char *scenario, int status)
{
    sandbox_write(box, "s.yaml", scenario);
    assert_locksim(box, status, "run s.yaml --seeds 6 --out out --no-report");
}

static void append_number(GString *row, int64_t number)
{
    if (number != NO_VALUE) {
        g_string_append_printf(row, "%" G_GINT64_FORMAT, number);
    }
    g_string_append_c(row, '|');
}

struct listing {
    struct history *history;
    GString *rows;
};

static void list_event(void *context, const struct event *event)
{
    struct listing *listing = context;
    const struct scenario *scenario = history_entry(listing->history, 0)->scenario;
    append_number(listing->rows, event->t_us);
    append_number(listing->rows, event->deadline_us);
    append_number(listing->rows, event->thread > 0 ? event->thread : NO_VALUE);
    g_string_append_printf(listing->rows, "%s|%s|%s\n", event_names[event->kind],
                           event->client >= 0 ? scenario->clients[event->client].name : "",
                           event->lock >= 0 ? scenario->locks[event->lock].name : "");
}

static bool list_run(void *context, const struct run_record *run, GError **error)
{
    struct listing *listing = context;
    return history_events(listing->history, 0, run, (struct sink){list_event, listing}, error);
}

static void sql_sees_the_events_that_the_checkers_see(void **state)
{
    struct sandbox *box = *state;
    record(box, CALM, 0);
    g_autoptr(OwnedHistory) history = history_open(sandbox_path(box, "out"), NULL);
    g_autoptr(GString) rows = g_string_new("");
    assert_true(
        history_runs(history, 0, ALL_SEEDS, list_run, &(struct listing){history, rows}, NULL));
    assert_true(sandbox_number(box, "out", "SELECT min(events) FROM runs") > CHUNK_EVENTS);
    assert_string_equal(sandbox_query(box, "out",
                                      "SELECT t_us, deadline_us, thread, kind, client, lock "
                                      "FROM events ORDER BY run, seq"),
                        g_strchomp(rows->str));
}

static void the_views_agree_with_the_summary(void **state)
{
    struct sandbox *box = *state;
    record(box, PAUSED, 1);
    assert_string_equal(sandbox_query(box, "out", "SELECT count(*) FROM holds"),
                        sandbox_summary(box, "out", "scenarios.0.holds"));
    assert_string_equal(sandbox_query(box, "out", "SELECT count(*) FROM events"),
                        sandbox_summary(box, "out", "scenarios.0.events"));
    assert_string_equal(
        sandbox_query(box, "out", "SELECT count(*) FROM violations WHERE property = 'stale-write'"),
        sandbox_summary(box, "out", "scenarios.0.violations.stale-write.count"));
    assert_string_equal(
        sandbox_query(box, "out", "SELECT DISTINCT detail FROM events WHERE kind = 'fault'"),
        "pause");
    assert_string_equal(sandbox_query(box, "out", "SELECT text FROM scenarios"), PAUSED);
    assert_false(sandbox_has(box, "out/history.db-wal"));
}

static void a_join_decodes_each_side_once(void **state)
{
    struct sandbox *box = *state;
    record(box, CALM, 0);
    const char *plan = sandbox_query(box, "out",
                                     "EXPLAIN QUERY PLAN SELECT * FROM holds JOIN events "
                                     "USING (run) WHERE t_us = start_us AND kind = 'hold'");
    assert_contains(plan, "MATERIALIZE");
    assert_contains(plan, "AUTOMATIC");
}

static void check_gives_the_same_results_without_the_scenario_file(void **state)
{
    struct sandbox *box = *state;
    record(box, PAUSED, 1);
    assert_shell(box, 0, "rm s.yaml && mv out/history.db 'file:a?b.db' && cp 'file:a?b.db' copy");
    assert_locksim(box, 1, "check 'file:a?b.db' --json");
    assert_string_equal(box->out, sandbox_read(box, "out/summary.json"));
    assert_shell(box, 0, "cmp 'file:a?b.db' copy");
}

static void other_files_are_refused_by_name(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "notes.txt",
                  "This is not a database, although it is long enough for one.\n");
    sandbox_write(box, "other/history.db", "");
    sandbox_query(box, "other", "CREATE TABLE runs(run)");
    const char *commands[] = {"check", "explain", "report", "merge --out whole"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        assert_locksim(box, 2, "%s notes.txt", commands[i]);
        assert_contains(box->err, "notes.txt is not a locksim history");
        assert_locksim(box, 2, "%s other", commands[i]);
        assert_contains(box->err, "other/history.db is not a locksim history");
        assert_locksim(box, 2, "%s absent.db", commands[i]);
        assert_contains(box->err, "absent.db: No such file");
    }
    assert_false(sandbox_has(box, "absent.db"));
}

static void a_newer_format_is_refused_by_name(void **state)
{
    struct sandbox *box = *state;
    record(box, CALM, 0);
    sandbox_query(box, "out", "PRAGMA user_version = 99");
    assert_locksim(box, 2, "check out");
    assert_contains(box->err,
                    "out/history.db is from a newer version of locksim: it has format 99");
}

static void no_damage_turns_a_failure_into_a_pass(void **state)
{
    struct sandbox *box = *state;
    record(box, PAUSED, 1);
    const char *damages[] = {
        "DELETE FROM violation",
        "DELETE FROM chunk WHERE run = 2",
        "UPDATE chunk SET t_base = t_base + 1",
        "UPDATE chunk SET kind_digits = x'00'",
        "UPDATE run SET kept = 0",
        "UPDATE scenario SET source = replace(source, 'silent-loss', 'stale-write')",
        "DELETE FROM scenario",
        "DROP TABLE run",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(damages); i++) {
        assert_shell(box, 0, "rm -rf hurt && cp -r out hurt");
        sandbox_query(box, "hurt", damages[i]);
        assert_locksim(box, 2, "check hurt");
        assert_contains(box->err, "hurt/history.db is damaged");
    }
    assert_shell(box, 2, "head -c 40000 out/history.db > cut.db && locksim check cut.db");
    sandbox_query(box, "out", "DELETE FROM run WHERE id IN (SELECT run FROM violation)");
    assert_locksim(box, 3, "check out");
    assert_contains(box->out, "missing seeds");
}

/* Made by `locksim run scenarios/basics/pause-unfenced.yaml --seeds 2 --set lock.use=fenced`. It
 * stands for users' files, so it is never made again: a change of format must keep reading it. */
static void a_history_of_format_1_still_reads(void **state)
{
    struct sandbox *box = *state;
    assert_shell(box, 0, "mkdir old && cp '%s/tests/history/format-1.db' old/history.db", box->top);
    assert_string_equal(sandbox_query(box, "old", "PRAGMA user_version"), "1");
    assert_shell(box, 0, "locksim check old --json > old/summary.json");
    assert_string_equal(sandbox_summary(box, "old", "scenarios.0.digest"), "030c90d6da4d6780");
    assert_string_equal(sandbox_summary(box, "old", "scenarios.0.violations"),
                        "{\"stale-write\":{\"count\":2,\"first_seed\":1}}");
    assert_locksim(box, 0, "explain old");
    assert_contains(box->out, "alice is paused for 40s");
    assert_locksim(box, 0, "merge old --out new --no-report");
    assert_string_equal(sandbox_summary(box, "new", "scenarios.0.timings"),
                        sandbox_summary(box, "old", "scenarios.0.timings"));
    assert_int_equal(sandbox_number(box, "new", "SELECT count(*) FROM holds"), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(sql_sees_the_events_that_the_checkers_see),
        sandbox_test(the_views_agree_with_the_summary),
        sandbox_test(a_join_decodes_each_side_once),
        sandbox_test(check_gives_the_same_results_without_the_scenario_file),
        sandbox_test(other_files_are_refused_by_name),
        sandbox_test(a_newer_format_is_refused_by_name),
        sandbox_test(no_damage_turns_a_failure_into_a_pass),
        sandbox_test(a_history_of_format_1_still_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
