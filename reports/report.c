/* The report's first form: the verdicts alone. */
#include "reports/figures.h"
#include "reports/files.h"
#include "reports/reports.h"
#include "reports/text.h"

bool report_write(struct history *history, const struct results *results, const char *folder,
                  char **warning, GError **error)
{
    (void)history;
    *warning = NULL;
    g_autoptr(GString) html = g_string_new("<!doctype html><meta charset=\"utf-8\">\n");
    g_autoptr(OwnedTable) overview = overview_table(results);
    append_table_html(html, overview);
    return file_write(folder, "report.html", html, error);
}
