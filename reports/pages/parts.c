#include "reports/pages/parts.h"

#include "reports/figures.h"
#include "reports/text.h"

GString *page_begin(const struct page_setting *setting, enum verdict verdict, const char *heading)
{
    GString *html =
        g_string_new("<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" "
                     "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n");
    append_markup_printf(html, "<title>%s: %s · locksim</title>\n", verdict_names[verdict],
                         heading);
    g_string_append_printf(html, "<style>\n%s</style></head>\n<body><main>\n", setting->style);
    if (setting->index_link != NULL) {
        append_markup_printf(html, "<nav><a href=\"%s\">← All scenarios</a></nav>\n",
                             setting->index_link);
    }
    const char *tone = tone_class(verdict_tone(verdict));
    append_markup_printf(html,
                         "<header class=\"%s\"><h1><span class=\"verdict\">%s</span> %s</h1>\n",
                         tone, verdict_names[verdict], heading);
    return html;
}

void page_end_header(GString *html, const struct page_setting *setting)
{
    g_string_append(html, "</header>\n");
    if (setting->no_plots != NULL) {
        append_markup_printf(html,
                             "<p class=\"warning\">This report has no plots: %s. Then "
                             "<code>locksim report</code> adds them.</p>\n",
                             setting->no_plots);
    }
}

GString *page_end(GString *html)
{
    return g_string_append(html, "</main></body></html>\n");
}

void append_command(GString *html, const char *lead, const char *command)
{
    append_markup_printf(html, "<p class=\"command\">%s <code>%s</code></p>\n", lead, command);
}

void append_reasons_html(GString *html, const struct result *result)
{
    g_string_append(html, result->reason_count > 0 ? "<ul class=\"reasons\">\n" : "");
    for (int i = 0; i < result->reason_count; i++) {
        append_markup_printf(html, "<li>%s</li>\n", result->reasons[i].text);
    }
    g_string_append(html, result->reason_count > 0 ? "</ul>\n" : "");
    g_autofree char *replay = failure_replay_command(result);
    if (replay != NULL) {
        append_command(html, "Replay", replay);
    }
}

void append_tile(GString *html, const char *label, const char *figure)
{
    append_markup_printf(html, "<div><dt>%s</dt><dd>%s</dd></div>\n", label, figure);
}

void append_whole_table(GString *html, struct table *table)
{
    append_table_html(html, table);
    table_free(table);
}
