/* locksim check: judges a history's events again, and changes nothing. */
#include "sim/cli/outputs.h"
#include "sim/search/summary.h"

#include <stdio.h>

static gboolean as_json;

static const GOptionEntry own_options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the results as in summary.json", NULL},
    {0},
};

static enum exit_status check(int argc, char **argv, GError **error)
{
    (void)argc;
    g_autoptr(OwnedHistory) history = history_open(argv[1], error);
    g_autoptr(OwnedResults) results = history != NULL && history_verify_pages(history, error)
                                          ? results_rechecked(history, error)
                                          : NULL;
    if (results == NULL) {
        return EXIT_INCONCLUSIVE;
    }
    if (as_json) {
        g_autofree char *summary = summary_text(results);
        fputs(summary, stdout);
    } else {
        outputs_print(history, results);
    }
    return outputs_status(results, error);
}

const struct command check_command = {
    .name = "check",
    .rank = 60,
    .arguments = "HISTORY",
    .summary = "Check a stored history again",
    .example = "locksim check locksim-out/latest/history.db",
    .options = own_options,
    .run = check,
};
