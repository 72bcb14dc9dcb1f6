/* locksim report: writes the reports again, from a history alone. */
#include <stdio.h>

#include "reports/reports.h"
#include "reports/text.h"
#include "sim/cli/command.h"

static char *out_folder;

static const GOptionEntry options[] = {
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &out_folder,
     "Write into this folder (default: the history's own)", "DIR"},
    {0},
};

static enum exit_status report(int argc, char **argv, GError **error)
{
    (void)argc;
    g_autoptr(OwnedHistory) history = history_open(argv[1], error);
    g_autoptr(OwnedResults) results = history != NULL ? results_recorded(history, error) : NULL;
    if (results == NULL) {
        return EXIT_INCONCLUSIVE;
    }
    g_autofree char *own_folder = g_path_get_dirname(history_path(history));
    const char *folder = out_folder != NULL ? out_folder : own_folder;
    g_autofree char *warning = NULL;
    if (!ci_files_write(history, results, folder, error) ||
        !report_write(history, results, folder, &warning, error)) {
        return EXIT_INCONCLUSIVE;
    }
    g_autofree char *path = g_build_filename(folder, "report.html", NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    append_printable(line, path, FALSE);
    puts(line->str);
    if (warning != NULL) {
        /* Here the plots are what was asked for. */
        error_set(error, ERROR_RUN, "%s", warning);
    }
    return EXIT_AS_EXPECTED;
}

const struct command report_command = {
    .name = "report",
    .rank = 70,
    .arguments = "HISTORY",
    .summary = "Write report.html, junit.xml and summary.md again from a history",
    .example = "locksim report locksim-out/latest",
    .options = options,
    .run = report,
};
