/* The page that leads to many scenarios' own, with those that need attention first. */
#include "reports/figures.h"
#include "reports/pages/parts.h"
#include "reports/text.h"

static void append_totals(GString *html, const struct results *results)
{
    int64_t seeds = 0;
    int64_t holds = 0;
    int64_t faults = 0;
    double simulated_s = 0;
    for (int i = 0; i < results->count; i++) {
        seeds += results->of[i].seeds;
        holds += results->of[i].holds;
        faults += faults_fired(&results->of[i]);
        simulated_s += results->of[i].simulated_s;
    }
    g_string_append(html, "<dl class=\"tiles\">\n");
    append_tile(html, "Scenarios", count_grouped(results->count).text);
    append_tile(html, "Seeds", count_grouped(seeds).text);
    append_tile(html, "Simulated", simulated_text(simulated_s).text);
    append_tile(html, "Holds", count_grouped(holds).text);
    append_tile(html, "Faults fired", count_grouped(faults).text);
    g_string_append(html, "</dl>\n");
}

static void append_problems(GString *html, const struct results *results, char *const *links,
                            enum verdict verdict)
{
    for (int i = 0; i < results->count; i++) {
        const struct result *result = &results->of[i];
        if (result->verdict == verdict) {
            append_markup_printf(html,
                                 "<article class=\"problem\"><h3><span class=\"%s\">%s</span> "
                                 "<a href=\"%s\">%s</a></h3>\n",
                                 tone_class(verdict_tone(verdict)), verdict_word(verdict), links[i],
                                 result->entry.scenario->name);
            append_reasons_html(html, result);
            g_string_append(html, "</article>\n");
        }
    }
}

GString *index_page(const struct results *results, char *const *links,
                    const struct page_setting *setting)
{
    g_autofree char *headline = results_headline(results);
    GString *html = page_begin(setting, results_verdict(results), headline);
    page_end_header(html, setting);
    append_totals(html, results);
    if (results_verdict(results) != VERDICT_PASS) {
        g_string_append(html, "<h2>Needs attention</h2>\n");
        append_problems(html, results, links, VERDICT_FAIL);
        append_problems(html, results, links, VERDICT_INCONCLUSIVE);
    }
    g_string_append(html, "<h2>All scenarios</h2>\n");
    struct table *overview = overview_table(results);
    for (int i = 0; i < results->count; i++) {
        ((struct row *)overview->rows->pdata[i])->link = g_strdup(links[i]);
    }
    append_whole_table(html, overview);
    return page_end(html);
}
