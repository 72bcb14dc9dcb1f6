/* The files that a run leaves for people and for CI. */
#include <math.h>

#include "reports/heatmap.h"
#include "tests/support/run.h"

#define PAUSED_WRITER                                                                              \
    "duration: 60s\n"                                                                              \
    "resource: {fencing: false}\n"                                                                 \
    "clients: [{name: alice, work: 15s, rounds: 1}, {name: bob, start: 1s, rounds: 1}]\n"          \
    "faults: [{do: pause, target: alice, when: before write, for: 40s}]\n"

static void take_attributes(GMarkupParseContext *context, const char *element, const char **names,
                            const char **values, void *text, GError **error)
{
    (void)context, (void)error;
    g_string_append_printf(text, "[%s", element);
    for (int i = 0; names[i] != NULL; i++) {
        g_string_append_printf(text, " %s=%s", names[i], values[i]);
    }
    g_string_append_c(text, ']');
}

static void take_text(GMarkupParseContext *context, const char *piece, gsize size, void *text,
                      GError **error)
{
    (void)context, (void)error;
    g_string_append_len(text, piece, (gssize)size);
}

/* Fails unless the file is well formed. Gives its text, with "[element name=value]" for tags. */
static const char *read_xml(struct sandbox *box, const char *path)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const GMarkupParser parser = {.start_element = take_attributes, .text = take_text};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, text, NULL);
    assert_true(g_markup_parse_context_parse(context, sandbox_read(box, path), -1, NULL));
    assert_true(g_markup_parse_context_end_parse(context, NULL));
    return g_string_chunk_insert(box->strings, text->str);
}

static void the_verdict_comes_first_and_then_the_story_and_the_timings(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "paused.yaml", PAUSED_WRITER);
    assert_locksim(box, 1, "run paused.yaml --out out");
    assert_contains(box->out, "alice is paused for 40s");

    const char *rest = sandbox_read(box, "out/report.html");
    const char *parts[] = {"class=\"verdict\">fail",
                           "alice is paused for 40s",
                           "Remedy",
                           "What led to the stale-write",
                           "before write, for 40s",
                           "1 time",
                           "Lease left at renewal",
                           "The whole run",
                           "Time left on the key",
                           "Throughput",
                           "Fairness between clients"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        assert_contains(rest, parts[i]);
        rest = strstr(rest, parts[i]);
    }
    assert_contains(read_xml(box, "out/plots/timeline.svg"), "Time in the run (s)");
    assert_contains(sandbox_read(box, "out/plots/timeline.tsv"), "\nfault\tpause\t");
}

static void the_history_alone_gives_the_same_report(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "paused.yaml", PAUSED_WRITER);
    assert_shell(box, 1, "locksim run paused.yaml --out out");
    assert_shell(box, 0,
                 "mkdir alone && mv out/history.db alone && rm paused.yaml out/summary.json && "
                 "locksim report alone/history.db && diff -r -x 'history.db*' out alone");
}

static void the_saw_tooth_follows_the_key_to_its_end(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(
        box, "crash.yaml",
        "{duration: 50s, network: {latency: 0s}, lock: {use: set-nx},\n"
        " clients: [{name: app, work: 1m}], faults: [{do: crash, target: app, at: 12s}]}");
    assert_locksim(box, 0, "run crash.yaml --out out");
    assert_contains(sandbox_read(box, "out/plots/lease.tsv"),
                    "\t0\t30\t1\nleft\t\t10\t20\t1\nleft\t\t10\t30\t1\nleft\t\t40.001\t0\t1\n");
}

static void thinning_hides_no_violation(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "busy.yaml",
                  "duration: 1h\n"
                  "lock: {use: set-nx}\n"
                  "clients: [{name: app, work: 1s..2s}]\n"
                  "faults: [{do: evict, every: 2s..4m, optional: true}]\n");
    assert_locksim(box, 1, "run busy.yaml --out out");
    assert_true(sandbox_number(box, "out", "SELECT count(*) FROM violations") > 20);

    /* Each is narrower than a pixel, and each lies in a mark that is drawn. */
    g_autoptr(GString) query = g_string_new("SELECT count(*) FROM violations WHERE 1");
    g_auto(GStrv) rows = g_strsplit(sandbox_read(box, "out/plots/timeline.tsv"), "\n", -1);
    int marks = 0;
    for (char **row = rows; *row != NULL; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, "\t", -1);
        if (g_str_has_prefix(*row, "violation\t")) {
            g_string_append_printf(
                query, " AND NOT (property = '%s' AND start_us >= %se6 AND end_us <= %se6)",
                cells[1], cells[3], cells[4]);
            marks++;
        }
    }
    assert_int_equal(sandbox_number(box, "out", query->str), 0);
    const char *vermilion =
        g_strrstr(read_xml(box, "out/plots/timeline.svg"), "stroke=rgb(213,  94,   0) d=");
    g_autofree char *path = g_strndup(vermilion, strcspn(vermilion, "]"));
    g_auto(GStrv) strokes = g_strsplit(path, "L", -1);
    assert_int_equal(g_strv_length(strokes) - 1, marks);
}

static void awkward_names_appear_as_typed_and_never_run(void **state)
{
    struct sandbox *box = *state;
    const char *scenario = "<script>document.title='run'</script> `touch ran` \"锁\" | *a* &amp;";
    const char *names[] = {"a'\"`touch ran`<b>&$1_^{x}\\n@客户", "EOD Txt0 %s %n ]]>",
                           "</svg>'; system('touch ran') #订单"};
    assert_locksim(box, 1, "run '%s/tests/reports/awkward.yaml' --out 'o`touch ran`'", box->top);
    const char *terminal = box->out;
    assert_shell(box, 0, "mv o*ran* out");
    assert_contains(terminal, scenario);
    assert_contains(read_xml(box, "out/junit.xml"), scenario);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        assert_contains(terminal, names[i]);
        assert_contains(read_xml(box, "out/junit.xml"), names[i]);
        assert_contains(read_xml(box, i < 2 ? "out/plots/timeline.svg" : "out/plots/lease.svg"),
                        names[i]);
    }
    assert_contains(sandbox_read(box, "out/summary.md"),
                    "\\`touch ran\\` \"锁\" \\| \\*a\\* \\&amp;");
    const char *html = sandbox_read(box, "out/report.html");
    assert_null(strstr(html, "<script"));
    assert_null(strstr(html, "<img"));
    assert_null(strchr(html, '\033'));
    assert_false(sandbox_has(box, "ran"));
    assert_false(g_file_test("reports/plots/ran", G_FILE_TEST_EXISTS));
}

static void without_gnuplot_everything_else_comes_out(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "paused.yaml", PAUSED_WRITER);
    assert_shell(
        box, 1,
        "mkdir bin && ln -s \"$(command -v redis-server)\" \"$(command -v locksim)\" bin && "
        "PATH=$PWD/bin locksim run paused.yaml --out out");
    assert_contains(box->out, "FAIL");
    assert_contains(box->err, "gnuplot is not on PATH");
    assert_int_equal(sandbox_number(box, "out", "SELECT count(*) FROM violations"), 1);
    assert_contains(sandbox_read(box, "out/report.html"), "This report has no plots");
    assert_contains(sandbox_read(box, "out/report.html"), "alice is paused for 40s");
    assert_true(sandbox_has(box, "out/plots/timeline.tsv"));

    assert_locksim(box, 0, "report out");
    assert_contains(sandbox_read(box, "out/report.html"), "<svg");
}

static void a_broken_gnuplot_is_quoted(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "lone.yaml", "{duration: 5s, clients: [{name: app}]}");
    sandbox_write(box, "bin/gnuplot", "#!/bin/sh\necho 'no svg terminal' >&2\nexit 1\n");
    assert_shell(box, 0,
                 "chmod +x bin/gnuplot && PATH=$PWD/bin:$PATH locksim run lone.yaml --out out");
    assert_contains(box->err, "gnuplot failed: no svg terminal");
}

static void write_one_of_each_verdict(struct sandbox *box)
{
    sandbox_write(box, "all/fails.yaml", PAUSED_WRITER);
    sandbox_write(box, "all/passes.yaml", "{duration: 5s, clients: [{name: app}]}");
    sandbox_write(box, "all/slow.yaml",
                  "{duration: 5s, clients: [{name: app}], expect: {limits: {hold-max: 500ms}}}");
    sandbox_write(box, "all/undecided.yaml", "{duration: 5s, clients: [{name: app, work: 1m}]}");
}

static void ci_sees_each_scenario_as_a_test(void **state)
{
    struct sandbox *box = *state;
    write_one_of_each_verdict(box);
    assert_locksim(box, 1, "run all --out out --no-report");

    const char *junit = read_xml(box, "out/junit.xml");
    assert_contains(junit, "[testsuite name=locksim tests=4 failures=2 errors=1");
    assert_contains(junit, "[failure type=fail message=stale-write");
    assert_contains(junit, "alice is paused for 40s");
    assert_contains(junit, "[failure type=fail message=hold-max");
    assert_contains(junit, "[error type=inconclusive");
    const char *summary = sandbox_read(box, "out/summary.md");
    assert_contains(summary, "2 of 4 scenarios failed, and 1 could not be judged");
    assert_contains(summary, "| **broken** | hold-max | 1s | at most 500ms |");
    assert_contains(summary, "run all/fails.yaml --seed 1");
}

static void many_scenarios_get_an_index_and_leave_nothing_stale(void **state)
{
    struct sandbox *box = *state;
    write_one_of_each_verdict(box);
    assert_locksim(box, 1, "run all --out out");
    assert_contains(sandbox_read(box, "out/report.html"),
                    "<a href=\"pages/2-passes.html\">passes</a>");
    assert_contains(sandbox_read(box, "out/pages/2-passes.html"), "No property was violated.");
    assert_true(sandbox_has(box, "out/plots/1-fails/stale-write-1-timeline.svg"));

    sandbox_write(box, "out/plots/mine.svg", "a user's own");
    assert_locksim(box, 0, "run all/passes.yaml --out out --force");
    assert_false(sandbox_has(box, "out/pages"));
    assert_false(sandbox_has(box, "out/plots/1-fails"));
    assert_true(sandbox_has(box, "out/plots/mine.svg"));
}

static void a_heat_map_shows_every_cell(void **state)
{
    struct sandbox *box = *state;
    const struct heat_cell cells[] = {{1, "pass\n1s", false}, {NAN, "<none>", true}};
    const struct heatmap map = {"`sweep`",
                                "takeover",
                                "lease",
                                "pause",
                                (const char *const[]){"5s", "30s", NULL},
                                (const char *const[]){"8s", NULL},
                                cells};
    assert_true(heatmap_write(&map, box->folder, "map", NULL));
    const char *parts[] = {"`sweep`", "lease", "30s", "8s", "pass", "<none>"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        assert_contains(read_xml(box, "map.svg"), parts[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(the_verdict_comes_first_and_then_the_story_and_the_timings),
        sandbox_test(the_history_alone_gives_the_same_report),
        sandbox_test(the_saw_tooth_follows_the_key_to_its_end),
        sandbox_test(thinning_hides_no_violation),
        sandbox_test(awkward_names_appear_as_typed_and_never_run),
        sandbox_test(without_gnuplot_everything_else_comes_out),
        sandbox_test(a_broken_gnuplot_is_quoted),
        sandbox_test(ci_sees_each_scenario_as_a_test),
        sandbox_test(many_scenarios_get_an_index_and_leave_nothing_stale),
        sandbox_test(a_heat_map_shows_every_cell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
