/* locksim sweep: a grid of settings. A failing cell is part of the answer, not a failure. */
#include "sim/search/sweep.h"

#include <glib/gstdio.h>
#include <stdio.h>

#include "reports/files.h"
#include "sim/cli/command.h"
#include "sim/cli/options.h"
#include "sim/cli/terminal.h"
#include "sim/scenario/keys.h"
#include "sim/scenario/names.h"

static struct {
    char **vary;
    char *figure;
    char *out;
    gboolean json;
    gboolean no_report;
} typed;

static const GOptionEntry own_options[] = {
    {"vary", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed.vary,
     "Try each of these values; repeat it for a grid", "KEY=A,B,C"},
    {"figure", 0, 0, G_OPTION_ARG_FILENAME, &typed.figure,
     "Shade and rank by this limit's figure (default: takeover-max, or lost-holds)", "NAME"},
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &typed.out,
     "Write sweep.json and the heat map here (default: locksim-out/sweep)", "DIR"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &typed.json, "Print JSON instead of the table", NULL},
    {"no-report", 0, 0, G_OPTION_ARG_NONE, &typed.no_report, "Draw no heat map", NULL},
    {0},
};

static bool read_own_options(const struct limit_kind **figure, GError **error)
{
    if (typed.vary == NULL) {
        return error_set(error, ERROR_INPUT,
                         "sweep needs --vary KEY=A,B,C, such as lock.lease=10s,30s,60s");
    }
    g_autofree const char **names = key_words(limit_word);
    int index = typed.figure != NULL ? name_choose("figure", typed.figure, names, error) : -1;
    *figure = index >= 0 ? &limit_kinds[index] : NULL;
    return typed.figure == NULL || index >= 0;
}

/* Gives each cell its result, which belongs to what is returned. */
static struct results *run_cells(struct sweep *sweep, const struct run_options *options,
                                 GError **error)
{
    g_autofree struct task *tasks = g_new(struct task, sweep->cell_count);
    int count = 0;
    for (int i = 0; i < sweep->cell_count; i++) {
        const struct scenario *scenario = sweep->cells[i].scenario;
        if (scenario != NULL && !run_options_task(options, scenario, &tasks[count++], error)) {
            return NULL;
        }
    }
    g_autoptr(OwnedPool) pool = pool_new(&options->pool);
    struct results *results = pool_run(pool, tasks, count, error);
    for (int i = 0, next = 0; results != NULL && i < sweep->cell_count; i++) {
        sweep->cells[i].result = sweep->cells[i].scenario != NULL ? &results->of[next++] : NULL;
    }
    return results;
}

/* The table has the answer, so a missing gnuplot is only mentioned. */
static void draw(const struct sweep *sweep, const struct limit_kind *figure, const char *folder)
{
    g_autofree char *plot = g_build_filename(folder, "sweep.svg", NULL);
    g_autofree char *data = g_build_filename(folder, "sweep.tsv", NULL);
    g_autoptr(GError) error = NULL;
    g_unlink(plot);
    g_unlink(data);
    if (typed.no_report) {
        return;
    }
    if (!sweep_draw(sweep, figure, folder, &error)) {
        terminal_complain("%s", error->message);
    } else if (!typed.json) {
        printf("Heat map: %s\n", plot);
    }
}

static void show(const struct sweep *sweep, const struct limit_kind *figure, GError **error)
{
    const char *folder = typed.out != NULL ? typed.out : "locksim-out/sweep";
    g_autofree char *json = sweep_json(sweep, figure);
    g_autofree char *table = sweep_text(sweep, figure, terminal_has_colour(stdout));
    g_autoptr(GString) file = g_string_new(json);
    (void)fputs(typed.json ? json : table, stdout);
    (void)fflush(stdout);
    if (file_write(folder, "sweep.json", file, error)) {
        draw(sweep, figure, folder);
    }
}

static enum exit_status status_of(const struct results *results, GError **error)
{
    bool any_judged = false;
    for (int i = 0; i < results->count; i++) {
        const GError *stop = results->of[i].error;
        any_judged |= results->of[i].verdict != VERDICT_INCONCLUSIVE;
        if (stop != NULL) {
            error_set(error, stop->code, "%s", stop->message);
        }
    }
    return any_judged ? EXIT_AS_EXPECTED : EXIT_INCONCLUSIVE;
}

static enum exit_status run(G_GNUC_UNUSED int argc, char **argv, GError **error)
{
    struct run_options options;
    const struct limit_kind *figure = NULL;
    if (!read_own_options(&figure, error) || !run_options_read(&options, error)) {
        return EXIT_INCONCLUSIVE;
    }
    g_autoptr(OwnedScenario) scenario = scenario_load(argv[1], &options.changes, error);
    g_autoptr(OwnedSweep) sweep =
        scenario != NULL ? sweep_new(scenario, (const char *const *)typed.vary, error) : NULL;
    g_autoptr(OwnedResults) results = sweep != NULL ? run_cells(sweep, &options, error) : NULL;
    if (results == NULL) {
        return EXIT_INCONCLUSIVE;
    }
    show(sweep, figure != NULL ? figure : sweep_usual_figure(sweep), error);
    return status_of(results, error);
}

const struct command sweep_command = {
    .name = "sweep",
    .rank = 40,
    .arguments = "FILE",
    .summary = "Run a grid of settings, and show it as a table and a heat map",
    .example =
        "locksim sweep lease.yaml --vary lock.lease=10s,20s,30s --vary lock.renew-every=2s,5s",
    .options = own_options,
    .shared_options = OPTION_SEED | OPTION_SEEDS | OPTIONS_OF_ANY_SEARCH,
    .run = run,
};
