/* locksim run: all input is read and found good before anything is started or overwritten. */
#include <string.h>

#include "sim/cli/gather.h"
#include "sim/cli/outputs.h"
#include "sim/cli/progress.h"
#include "sim/cli/terminal.h"
#include "sim/scenario/duration.h"
#include "sim/search/baseline.h"

static struct {
    char *out;
    gboolean force;
    gboolean no_report;
    char *keep;
    char *time_limit;
    char *baseline;
    char *tolerance;
} typed;

static const GOptionEntry own_options[] = {
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &typed.out,
     "Write the results here (default: a new folder in locksim-out)", "DIR"},
    {"force", 0, 0, G_OPTION_ARG_NONE, &typed.force, "Overwrite the history in that folder", NULL},
    {"no-report", 0, 0, G_OPTION_ARG_NONE, &typed.no_report, "Leave out report.html", NULL},
    {"keep", 0, 0, G_OPTION_ARG_FILENAME, &typed.keep,
     "Keep the events of these seeds (default: all)", "all|failing"},
    {"time-limit", 0, 0, G_OPTION_ARG_FILENAME, &typed.time_limit,
     "Stop after this long, and judge the seeds that finished", "DURATION"},
    {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &typed.baseline,
     "Fail if timings are worse than in this earlier run", "HISTORY"},
    {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &typed.tolerance,
     "How much worse they may be (default: 10%)", "PERCENT"},
    {0},
};

struct job {
    struct run_options options;
    struct recording recording;
    double tolerance;
    GPtrArray *scenarios;
    int count;
    struct task *tasks;
    struct baseline_figure *figures; /* LIMIT_KIND_COUNT for each task */
    char *folder;
    struct history *remains; /* of a history that could not be finished */
};

static bool read_keep(struct recording *recording, GError **error)
{
    recording->failing_only = g_strcmp0(typed.keep, "failing") == 0;
    return typed.keep == NULL || recording->failing_only || strcmp(typed.keep, "all") == 0 ||
           error_set(error, ERROR_INPUT, "--keep is all or failing, not '%s'", typed.keep);
}

static bool read_time_limit(int64_t *limit_us, GError **error)
{
    if (typed.time_limit != NULL && !duration_parse(typed.time_limit, limit_us, error)) {
        g_prefix_error(error, "--time-limit: ");
        return false;
    }
    return typed.time_limit == NULL || *limit_us > 0 ||
           error_set(error, ERROR_INPUT, "--time-limit must be above zero");
}

static bool read_tolerance(double *tolerance, GError **error)
{
    *tolerance = DEFAULT_TOLERANCE;
    if (typed.tolerance == NULL) {
        return true;
    }
    if (typed.baseline == NULL) {
        return error_set(error, ERROR_INPUT, "--tolerance needs a --baseline");
    }
    char *end = NULL;
    double percent = g_ascii_strtod(typed.tolerance, &end);
    *tolerance = percent / 100;
    /* A bare 0.2 could mean a fifth, or a fifth of a percent. */
    bool clear = strcmp(end, "%") == 0 || (*end == '\0' && (percent == 0 || percent >= 1));
    return (end != typed.tolerance && clear && percent >= 0 && percent <= 1e6) ||
           error_set(error, ERROR_INPUT, "--tolerance takes a percentage such as 20%%, not '%s'",
                     typed.tolerance);
}

static bool plan_tasks(struct job *job, char **paths, GError **error)
{
    job->scenarios = gather_scenarios(paths, &job->options, error);
    if (job->scenarios == NULL) {
        return false;
    }
    job->count = (int)job->scenarios->len;
    job->tasks = g_new(struct task, job->count);
    job->recording.entries = g_new(struct history_entry, job->count);
    for (int i = 0; i < job->count; i++) {
        if (!run_options_task(&job->options, job->scenarios->pdata[i], &job->tasks[i], error)) {
            return false;
        }
        job->recording.entries[i] = task_entry(&job->tasks[i], &job->options.pool);
    }
    return true;
}

static bool apply_baseline(struct job *job, GError **error)
{
    g_autoptr(OwnedHistory) history = history_open(typed.baseline, error);
    g_autoptr(OwnedResults) earlier = history != NULL ? results_recorded(history, error) : NULL;
    if (earlier == NULL) {
        return false;
    }
    job->figures = g_new(struct baseline_figure, (size_t)job->count * LIMIT_KIND_COUNT);
    bool compared = false;
    for (int i = 0; i < job->count; i++) {
        struct history_entry *entry = &job->recording.entries[i];
        const struct result *match = baseline_match(earlier, entry);
        if (match == NULL) {
            terminal_complain("the baseline has no %s run of %s", entry->engine,
                              entry->scenario->name);
            continue;
        }
        struct baseline_figure *figures = &job->figures[i * LIMIT_KIND_COUNT];
        entry->baseline = figures;
        entry->baseline_count = baseline_figures(match, job->tolerance, figures);
        compared = true;
    }
    return compared || error_set(error, ERROR_INPUT, "%s has nothing to compare this run with",
                                 history_path(history));
}

static bool prepare(struct job *job, char **paths, GError **error)
{
    return run_options_read(&job->options, error) && read_keep(&job->recording, error) &&
           read_time_limit(&job->recording.time_limit_us, error) &&
           read_tolerance(&job->tolerance, error) && plan_tasks(job, paths, error) &&
           (typed.baseline == NULL || apply_baseline(job, error)) &&
           (job->folder = outputs_folder(typed.out, typed.force, error)) != NULL;
}

/* Seeds that could not be stored don't count, unless that would hide a failure. */
static struct results *salvage(struct job *job, struct results *found, const GError *cause)
{
    job->remains = history_open(job->folder, NULL);
    struct results *stored = job->remains != NULL ? results_recorded(job->remains, NULL) : NULL;
    bool enough = stored != NULL && results_verdict(stored) >= results_verdict(found);
    struct results *results = enough ? stored : found;
    results_free(enough ? found : stored);
    for (int i = 0; i < results->count; i++) {
        result_disown(&results->of[i], cause->message);
    }
    return results;
}

static struct results *record(struct job *job, GError **error)
{
    struct recording *recording = &job->recording;
    g_autofree char *path = g_build_filename(job->folder, HISTORY_FILE, NULL);
    g_autofree char *logs = g_build_filename(job->folder, "logs", NULL);
    job->options.pool.log_folder = logs;
    g_autoptr(OwnedPool) pool = pool_new(&job->options.pool);
    outputs_clear(job->folder, typed.force);
    recording->writer = writer_create(path, recording->entries, job->count, error);
    if (recording->writer == NULL) {
        return NULL;
    }
    recording->show = terminal_can_redraw(stderr) ? progress_show : NULL;
    recording->context = recording;
    struct results *results = pool_record(pool, job->tasks, job->count, recording, error);
    progress_erase();
    g_autoptr(GError) failure = NULL;
    if (!writer_close(recording->writer, &failure)) {
        results = salvage(job, results, failure);
        error_set(error, ERROR_RUN, "%s", failure->message);
    }
    return results;
}

static enum exit_status perform(struct job *job, GError **error)
{
    g_autoptr(OwnedResults) results = record(job, error);
    if (results == NULL) {
        return EXIT_INCONCLUSIVE;
    }
    /* After Ctrl-C or a full disk, nobody wants to wait for plots. */
    bool with_report = !typed.no_report && *error == NULL;
    outputs_write(job->folder, results, with_report, *error == NULL ? error : NULL);
    return outputs_status(results, error);
}

static enum exit_status run(int argc, char **argv, GError **error)
{
    (void)argc;
    struct job job = {0};
    enum exit_status status =
        prepare(&job, argv + 1, error) ? perform(&job, error) : EXIT_INCONCLUSIVE;
    g_clear_pointer(&job.scenarios, g_ptr_array_unref);
    g_free(job.tasks);
    g_free(job.recording.entries);
    g_free(job.figures);
    g_free(job.folder);
    history_close(job.remains);
    return status;
}

const struct command run_command = {
    .name = "run",
    .rank = 10,
    .arguments = "FILE|DIR...",
    .summary = "Run scenarios, check them, and write the results",
    .example = "locksim run my-lock.yaml --seeds 1000\n"
               "locksim run my-lock.yaml --seed 7 --set lock.lease=10s",
    .options = own_options,
    .shared_options = OPTION_SEED | OPTION_SEEDS | OPTION_SHARD | OPTIONS_OF_ANY_SEARCH,
    .run = run,
};
