#include "sim/cli/outputs.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "reports/reports.h"
#include "sim/cli/terminal.h"
#include "sim/history/writer.h"
#include "sim/search/summary.h"

#define DEFAULT_PARENT "locksim-out"

static bool cannot_make(const char *folder, GError **error)
{
    return error_set(error, ERROR_RUN, "cannot make the folder %s: %s", folder, g_strerror(errno));
}

/* Renamed into place, so that `latest` always leads somewhere. */
static void link_latest(const char *folder)
{
    g_autofree char *name = g_path_get_basename(folder);
    g_autofree char *link = g_build_filename(folder, "latest", NULL);
    if (symlink(name, link) != 0 || rename(link, DEFAULT_PARENT "/latest") != 0) {
        terminal_complain("cannot link " DEFAULT_PARENT "/latest: %s", g_strerror(errno));
        unlink(link);
    }
}

static char *make_new_folder(GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *stem = g_date_time_format(now, DEFAULT_PARENT "/%Y%m%d-%H%M%S");
    if (g_mkdir_with_parents(DEFAULT_PARENT, 0777) != 0) {
        cannot_make(DEFAULT_PARENT, error);
        return NULL;
    }
    for (int attempt = 1;; attempt++) {
        g_autofree char *folder =
            attempt == 1 ? g_strdup(stem) : g_strdup_printf("%s-%d", stem, attempt);
        if (mkdir(folder, 0777) == 0) {
            link_latest(folder);
            return g_steal_pointer(&folder);
        }
        if (errno != EEXIST) {
            cannot_make(folder, error);
            return NULL;
        }
    }
}

static bool claim_folder(const char *folder, bool force, GError **error)
{
    if (folder[0] == '\0' ||
        (g_file_test(folder, G_FILE_TEST_EXISTS) && !g_file_test(folder, G_FILE_TEST_IS_DIR))) {
        return error_set(error, ERROR_INPUT, "--out takes a folder, and '%s' is not one", folder);
    }
    g_autofree char *history = g_build_filename(folder, HISTORY_FILE, NULL);
    if (!force && g_file_test(history, G_FILE_TEST_EXISTS)) {
        return error_set(error, ERROR_INPUT,
                         "%s exists; give --force to overwrite it, or another --out", history);
    }
    return g_mkdir_with_parents(folder, 0777) == 0 || cannot_make(folder, error);
}

char *outputs_folder(const char *asked, bool force, GError **error)
{
    if (asked == NULL) {
        return make_new_folder(error);
    }
    return claim_folder(asked, force, error) ? g_strdup(asked) : NULL;
}

void outputs_clear(const char *folder, bool force)
{
    static const char *const derived[] = {SUMMARY_FILE, "junit.xml", "summary.md", "report.html"};
    for (size_t i = 0; i < G_N_ELEMENTS(derived); i++) {
        g_autofree char *file = g_build_filename(folder, derived[i], NULL);
        unlink(file);
    }
    if (force) {
        g_autofree char *history = g_build_filename(folder, HISTORY_FILE, NULL);
        writer_remove(history);
    }
}

void outputs_print(struct history *history, const struct results *results)
{
    bool colour = terminal_has_colour(stdout);
    for (int i = 0; history != NULL && i < results->count; i++) {
        if (result_unexpected(&results->of[i]) != 0) {
            g_autoptr(GError) error = NULL;
            g_autofree char *story = first_story(history, results, i, colour, &error);
            if (story != NULL) {
                printf("%s\n", story);
            } else {
                terminal_complain("%s", error->message);
            }
            break;
        }
    }
    g_autofree char *table = verdict_table(results, colour);
    fputs(table, stdout);
    fflush(stdout);
}

static bool write_report(struct history *history, const struct results *results, const char *folder,
                         GError **error)
{
    g_autofree char *warning = NULL;
    if (!report_write(history, results, folder, &warning, error)) {
        return false;
    }
    if (warning != NULL) {
        terminal_complain("%s", warning);
    }
    g_autofree char *report = g_build_filename(folder, "report.html", NULL);
    printf("Report:  %s\n", report);
    return true;
}

bool outputs_write(const char *folder, const struct results *results, bool with_report,
                   GError **error)
{
    /* The files come first: a reader of standard output that has gone would end the process. */
    g_autoptr(OwnedHistory) history = history_open(folder, error);
    bool written = history != NULL && summary_write(results, folder, error) &&
                   ci_files_write(history, results, folder, error);
    outputs_print(history, results);
    if (written) {
        printf("History: %s\n", history_path(history));
    }
    return written && (!with_report || write_report(history, results, folder, error));
}

enum exit_status outputs_status(const struct results *results, GError **error)
{
    for (int i = 0; i < results->count; i++) {
        const GError *cause = results->of[i].error;
        if (cause != NULL && cause->code == ERROR_INPUT) {
            error_set(error, ERROR_INPUT, "%s", cause->message);
        }
    }
    enum verdict verdict = results_verdict(results);
    if (verdict == VERDICT_FAIL && *error != NULL && (*error)->code == ERROR_RUN) {
        terminal_complain("%s", (*error)->message);
        g_clear_error(error);
    }
    static const enum exit_status statuses[] = {[VERDICT_PASS] = EXIT_AS_EXPECTED,
                                                [VERDICT_INCONCLUSIVE] = EXIT_INCONCLUSIVE,
                                                [VERDICT_FAIL] = EXIT_NOT_AS_EXPECTED};
    return statuses[verdict];
}
