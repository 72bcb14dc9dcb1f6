/* Writes the report. One scenario is report.html itself; many get a page each, under an index.
 * Only the calling thread reads the history, while others run gnuplot and write the pages. */
#include <glib/gstdio.h>
#include <string.h>

#include "reports/files.h"
#include "reports/pages/pages.h"
#include "reports/reports.h"
#include "sim/base/paths.h"

#define MAIN_PAGE "report.html"
/* Lists what the last report wrote, so that the next can clear that away and nothing else. */
#define MANIFEST ".report-files"

enum { LONGEST_SLUG = 48 };

struct job {
    const char *folder;
    char *page; /* relative to the folder, like the next */
    char *plot_folder;
    struct page_setting setting;
    struct gallery *gallery;
    GError *plot_error;
    GError *error;
};

static void remove_last_report(const char *folder)
{
    g_autofree char *manifest = g_build_filename(folder, MANIFEST, NULL);
    g_autofree char *text = NULL;
    g_auto(GStrv) names =
        g_strsplit(g_file_get_contents(manifest, &text, NULL, NULL) ? text : "", "\n", -1);
    for (char **name = names; *name != NULL; name++) {
        if (g_regex_match_simple("^(plots|pages)(/\\w[\\w-]*)+\\.(svg|tsv|html)$", *name,
                                 G_REGEX_RAW, 0)) {
            g_autofree char *path = g_build_filename(folder, *name, NULL);
            g_autofree char *parent = g_path_get_dirname(path);
            g_unlink(path);
            g_rmdir(parent);
        }
    }
}

static char *slug_of(const char *name, int index)
{
    GString *slug = g_string_new(NULL);
    g_string_printf(slug, "%d-", index + 1);
    for (const char *next = name; *next != '\0' && slug->len < LONGEST_SLUG; next++) {
        if (g_ascii_isalnum(*next) || slug->str[slug->len - 1] != '-') {
            g_string_append_c(slug, g_ascii_isalnum(*next) ? *next : '-');
        }
    }
    g_string_truncate(slug, slug->len - (slug->str[slug->len - 1] == '-'));
    return g_string_free(slug, FALSE);
}

static void job_init(struct job *job, const struct results *results, int index, const char *folder,
                     struct page_setting setting)
{
    bool alone = results->count == 1;
    g_autofree char *slug = slug_of(results->of[index].entry.scenario->name, index);
    *job =
        (struct job){.folder = folder,
                     .page = alone ? g_strdup(MAIN_PAGE) : g_strdup_printf("pages/%s.html", slug),
                     .plot_folder = g_build_filename("plots", alone ? NULL : slug, NULL),
                     .setting = setting};
    job->setting.index_link = alone ? NULL : "../" MAIN_PAGE;
    job->setting.plot_folder = job->plot_folder;
}

static void job_clear(struct job *job)
{
    g_free(job->page);
    g_free(job->plot_folder);
    g_clear_error(&job->plot_error);
    g_clear_error(&job->error);
}

static void list_files(GString *manifest, const struct job *job)
{
    g_string_append_printf(manifest, "%s\n", job->page);
    for (guint i = 0; i < job->gallery->plots->len; i++) {
        const char *name = ((const struct plot *)job->gallery->plots->pdata[i])->name;
        g_string_append_printf(manifest, "%s/%s.svg\n%s/%s.tsv\n", job->plot_folder, name,
                               job->plot_folder, name);
    }
}

static void job_run(void *data, void *unused)
{
    (void)unused;
    struct job *job = data;
    struct plot **plots = (struct plot **)job->gallery->plots->pdata;
    guint count = job->gallery->plots->len;
    if (job->setting.no_plots == NULL && count > 0 && !plots_draw(plots, count, &job->plot_error)) {
        job->setting.no_plots = job->plot_error->message;
    }
    g_autoptr(GString) html = scenario_page(job->gallery, &job->setting);
    g_autofree char *plot_path = g_build_filename(job->folder, job->plot_folder, NULL);
    bool written = file_write(job->folder, job->page, html, &job->error);
    for (guint i = 0; written && i < count; i++) {
        written = plot_save(plots[i], plot_path, &job->error);
    }
    g_clear_pointer(&job->gallery, gallery_free);
}

static bool write_pages(struct history *history, const struct results *results, struct job *jobs,
                        GError **error)
{
    GThreadPool *pool = g_thread_pool_new(job_run, NULL, (int)g_get_num_processors(), TRUE, NULL);
    g_autoptr(GString) manifest = g_string_new(NULL);
    bool fine = true;
    for (int i = 0; fine && i < results->count; i++) {
        jobs[i].gallery = gallery_new(history, i, &results->of[i], error);
        fine = jobs[i].gallery != NULL;
        if (fine) {
            list_files(manifest, &jobs[i]);
            g_thread_pool_push(pool, &jobs[i], NULL);
        }
    }
    g_thread_pool_free(pool, FALSE, TRUE);
    for (int i = 0; fine && i < results->count; i++) {
        fine = jobs[i].error == NULL || error_set(error, ERROR_RUN, "%s", jobs[i].error->message);
    }
    return fine && file_write(jobs->folder, MANIFEST, manifest, error);
}

static bool write_index(const struct results *results, const struct job *jobs,
                        const struct page_setting *setting, GError **error)
{
    g_autofree char **links = g_new(char *, results->count);
    for (int i = 0; i < results->count; i++) {
        links[i] = jobs[i].page;
    }
    g_autoptr(GString) html = index_page(results, links, setting);
    return file_write(jobs->folder, MAIN_PAGE, html, error);
}

static char *read_style(GError **error)
{
    g_autofree char *path = paths_shipped("plots/report.css");
    g_autoptr(GError) cause = NULL;
    char *style = NULL;
    if (!g_file_get_contents(path, &style, NULL, &cause)) {
        error_set(error, ERROR_RUN, "cannot read the report's style sheet: %s", cause->message);
    }
    return style;
}

bool report_write(struct history *history, const struct results *results, const char *folder,
                  char **warning, GError **error)
{
    g_assert(results->count > 0);
    *warning = NULL;
    g_autofree char *style = read_style(error);
    if (style == NULL) {
        return false;
    }
    g_autoptr(GError) missing = NULL;
    struct page_setting setting = {.style = style,
                                   .no_plots = gnuplot_find(&missing) ? NULL : missing->message};
    g_autofree struct job *jobs = g_new(struct job, results->count);
    for (int i = 0; i < results->count; i++) {
        job_init(&jobs[i], results, i, folder, setting);
    }
    remove_last_report(folder);
    bool written = write_pages(history, results, jobs, error) &&
                   (results->count == 1 || write_index(results, jobs, &setting, error));
    for (int i = 0; i < results->count; i++) {
        *warning = *warning != NULL ? *warning : g_strdup(jobs[i].setting.no_plots);
        job_clear(&jobs[i]);
    }
    return written;
}
