/* locksim merge: the merged history takes the place of an older one only once it is whole, so a
 * refusal loses nothing, and the older one may be among the inputs. */
#include <stdio.h>

#include "sim/cli/outputs.h"
#include "sim/history/writer.h"
#include "sim/search/merge.h"

static struct {
    char *out;
    gboolean force;
    gboolean no_report;
} typed;

static const GOptionEntry own_options[] = {
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &typed.out, "Write the results here (required)", "DIR"},
    {"force", 0, 0, G_OPTION_ARG_NONE, &typed.force, "Overwrite the history in that folder", NULL},
    {"no-report", 0, 0, G_OPTION_ARG_NONE, &typed.no_report, "Leave out report.html", NULL},
    {0},
};

static bool join(char **paths, GError **error)
{
    if (typed.out == NULL) {
        return error_set(error, ERROR_INPUT, "merge needs --out DIR; see `locksim merge --help`");
    }
    g_autoptr(OwnedMerger) merger = merger_new(paths, error);
    g_autofree char *folder = merger != NULL ? outputs_folder(typed.out, typed.force, error) : NULL;
    if (folder == NULL) {
        return false;
    }
    g_autofree char *path = g_build_filename(folder, HISTORY_FILE, NULL);
    g_autofree char *draft = g_strconcat(path, ".partial", NULL);
    writer_remove(draft);
    if (!merger_write(merger, draft, error)) {
        return false;
    }
    outputs_clear(folder, typed.force);
    return writer_rename(draft, path, error);
}

static enum exit_status merge(int argc, char **argv, GError **error)
{
    (void)argc;
    g_autoptr(OwnedHistory) history = join(argv + 1, error) ? history_open(typed.out, error) : NULL;
    g_autoptr(OwnedResults) results = history != NULL ? results_recorded(history, error) : NULL;
    if (results == NULL) {
        return EXIT_INCONCLUSIVE;
    }
    outputs_write(typed.out, results, !typed.no_report, error);
    return outputs_status(results, error);
}

const struct command merge_command = {
    .name = "merge",
    .rank = 80,
    .arguments = "HISTORY...",
    .summary = "Join shards, and judge the whole",
    .example = "locksim run my-lock.yaml --seeds 1000 --shard 1/2 --out shards/1\n"
               "locksim run my-lock.yaml --seeds 1000 --shard 2/2 --out shards/2\n"
               "locksim merge shards/* --out whole",
    .options = own_options,
    .run = merge,
};
