/* The verdicts, for a terminal. */
#include "reports/figures.h"
#include "reports/reports.h"
#include "reports/text.h"

static void append_reasons(GString *out, const struct result *result, bool colour)
{
    g_string_append_c(out, '\n');
    append_toned(out, verdict_word(result->verdict), verdict_tone(result->verdict), colour);
    g_string_append_c(out, ' ');
    append_toned(out, result->entry.scenario->name, TONE_STRONG, colour);
    g_string_append_c(out, '\n');
    for (int i = 0; i < result->reason_count; i++) {
        g_string_append(out, "  ");
        append_printable(out, result->reasons[i].text, TRUE);
        g_string_append_c(out, '\n');
    }
    g_autofree char *replay = failure_replay_command(result);
    if (replay != NULL) {
        g_string_append(out, "  replay: ");
        append_printable(out, replay, TRUE);
        g_string_append_c(out, '\n');
    }
}

char *verdict_table(const struct results *results, bool colour)
{
    GString *out = g_string_new(NULL);
    g_autoptr(OwnedTable) overview = overview_table(results);
    append_table_text(out, overview, "", colour);
    for (int i = 0; i < results->count; i++) {
        if (results->of[i].reason_count > 0) {
            append_reasons(out, &results->of[i], colour);
        }
    }
    if (results->count > 1) {
        g_autofree char *headline = results_headline(results);
        g_string_append_c(out, '\n');
        append_toned(out, headline, verdict_tone(results_verdict(results)), colour);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, FALSE);
}
