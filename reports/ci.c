/* The files that CI systems show: junit.xml, with a test case for each scenario, and summary.md. */
#include "reports/figures.h"
#include "reports/files.h"
#include "reports/reports.h"
#include "reports/text.h"

/* GitHub drops a step's summary whole if it is over 1 MiB, so details stop well short of that. */
enum { SUMMARY_DETAILS_BYTES = 768 * 1024 };

static void append_suite_counts(GString *xml, const struct results *results)
{
    int counts[VERDICT_FAIL + 1] = {0};
    int64_t wall_us = 0;
    for (int i = 0; i < results->count; i++) {
        counts[results->of[i].verdict]++;
        wall_us += results->of[i].entry.wall_us;
    }
    g_string_append_printf(
        xml, " name=\"locksim\" tests=\"%d\" failures=\"%d\" errors=\"%d\" time=\"%.3f\"",
        results->count, counts[VERDICT_FAIL], counts[VERDICT_INCONCLUSIVE],
        (double)wall_us / SECOND);
}

/* An inconclusive scenario is an error and not a skip, which CI would show as green. */
static void append_problem(GString *xml, const struct result *result, const char *story)
{
    const char *element = result->verdict == VERDICT_FAIL ? "failure" : "error";
    append_markup_printf(xml, "      <%s type=\"%s\" message=\"%s\">", element,
                         verdict_names[result->verdict],
                         result->reason_count > 0 ? result->reasons[0].text : "");
    for (int i = 0; i < result->reason_count; i++) {
        append_markup_printf(xml, "%s\n", result->reasons[i].text);
    }
    g_autofree char *replay = failure_replay_command(result);
    if (replay != NULL) {
        append_markup_printf(xml, "replay: %s\n\n%s", replay, story);
    }
    g_string_append_printf(xml, "</%s>\n", element);
}

static void append_output(GString *xml, const struct result *result)
{
    struct table *tables[] = {violations_table(result), limits_table(result), timings_table(result),
                              faults_table(result)};
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_string_append(text, tables[i]->rows->len > 0 ? "\n" : "");
        append_table_text(text, tables[i], "", false);
        table_free(tables[i]);
    }
    append_markup_printf(xml, "      <system-out>%s</system-out>\n", text->str);
}

static GString *junit_xml(const struct results *results, char *const *stories)
{
    GString *xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites");
    append_suite_counts(xml, results);
    g_string_append(xml, ">\n  <testsuite");
    append_suite_counts(xml, results);
    g_string_append(xml, " skipped=\"0\">\n");
    for (int i = 0; i < results->count; i++) {
        const struct result *result = &results->of[i];
        const struct scenario *scenario = result->entry.scenario;
        append_markup_printf(
            xml, "    <testcase name=\"%s\" classname=\"locksim\" file=\"%s\" time=\"%.3f\">\n",
            scenario->name, scenario->path, (double)result->entry.wall_us / SECOND);
        if (result->verdict != VERDICT_PASS) {
            append_problem(xml, result, stories[i]);
        }
        append_output(xml, result);
        g_string_append(xml, "    </testcase>\n");
    }
    return g_string_append(xml, "  </testsuite>\n</testsuites>\n");
}

/* Indented, because no text can end such a block early. */
static void append_code(GString *markdown, const char *lead, const char *code)
{
    g_auto(GStrv) lines = g_strsplit(code, "\n", -1);
    g_string_append_printf(markdown, "%s\n\n", lead);
    for (char **line = lines; *line != NULL; line++) {
        g_string_append(markdown, **line != '\0' ? "    " : "");
        append_printable(markdown, *line, FALSE);
        g_string_append_c(markdown, '\n');
    }
    g_string_append_c(markdown, '\n');
}

static void append_details(GString *markdown, const struct result *result, const char *story)
{
    g_string_append_printf(markdown, "### %s: ", verdict_word(result->verdict));
    append_markdown(markdown, result->entry.scenario->name);
    g_string_append(markdown, "\n\n");
    for (int i = 0; i < result->reason_count; i++) {
        g_string_append(markdown, "- ");
        append_markdown(markdown, result->reasons[i].text);
        g_string_append(markdown, i + 1 < result->reason_count ? "\n" : "\n\n");
    }
    g_autofree char *replay = failure_replay_command(result);
    if (replay != NULL) {
        append_code(markdown, "What happened:", story);
        append_code(markdown, "Replay it:", replay);
    }
    g_string_append(markdown, "<details><summary>Limits, timings and faults</summary>\n\n");
    struct table *tables[] = {limits_table(result), timings_table(result), faults_table(result)};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        append_table_markdown(markdown, tables[i]);
        table_free(tables[i]);
    }
    g_string_append(markdown, "</details>\n\n");
}

static GString *summary_markdown(const struct results *results, char *const *stories)
{
    GString *markdown = g_string_new(NULL);
    g_autofree char *headline = results_headline(results);
    g_string_printf(markdown, "## locksim: %s\n\n", headline);
    g_autoptr(OwnedTable) overview = overview_table(results);
    append_table_markdown(markdown, overview);
    for (int verdict = VERDICT_FAIL; verdict >= VERDICT_PASS; verdict--) {
        for (int i = 0; i < results->count; i++) {
            const struct result *result = &results->of[i];
            bool notable = result->reason_count > 0 || result->limit_count > 0;
            if ((int)result->verdict != verdict || !(notable || results->count == 1)) {
                continue;
            }
            if (markdown->len > SUMMARY_DETAILS_BYTES) {
                return g_string_append(markdown, "The other scenarios are in report.html.\n");
            }
            append_details(markdown, result, stories[i]);
        }
    }
    return markdown;
}

bool ci_files_write(struct history *history, const struct results *results, const char *folder,
                    GError **error)
{
    g_autoptr(GPtrArray) stories = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < results->count; i++) {
        g_ptr_array_add(stories, first_story(history, results, i, false, error));
        if (stories->pdata[i] == NULL) {
            return false;
        }
    }
    g_autoptr(GString) xml = junit_xml(results, (char **)stories->pdata);
    g_autoptr(GString) markdown = summary_markdown(results, (char **)stories->pdata);
    return file_write(folder, "junit.xml", xml, error) &&
           file_write(folder, "summary.md", markdown, error);
}
