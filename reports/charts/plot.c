#include "reports/charts/plot.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "reports/files.h"
#include "reports/text.h"
#include "sim/base/paths.h"

/* A placeholder is this and a number. No script may show these letters. */
#define PLACEHOLDER "Txt"

struct plot *plot_new(const char *script, const char *name, const char *title, const char *columns)
{
    struct plot *plot = g_new(struct plot, 1);
    *plot = (struct plot){.name = g_strdup(name),
                          .title = g_strdup(title),
                          .script = script,
                          .program = g_string_new(NULL),
                          .table = g_string_new(NULL),
                          .texts = g_ptr_array_new_with_free_func(g_free)};
    g_string_printf(plot->table, "series\tlabel\t%s\n", columns);
    plot_set_text(plot, "heading", title);
    return plot;
}

void plot_free(struct plot *plot)
{
    g_free(plot->name);
    g_free(plot->title);
    g_string_free(plot->program, TRUE);
    g_string_free(plot->table, TRUE);
    g_ptr_array_unref(plot->texts);
    if (plot->svg != NULL) {
        g_string_free(plot->svg, TRUE);
    }
    g_free(plot);
}

static void end_series(struct plot *plot)
{
    if (plot->series != NULL) {
        g_string_append(plot->program, "EOD\n");
        plot->series = NULL;
    }
}

static void append_number(GString *out, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(out, g_ascii_formatd(text, sizeof text, "%.14g", number));
}

static void append_placeholder(struct plot *plot, const char *text)
{
    g_string_append_printf(plot->program, "\"" PLACEHOLDER "%u\"\n", plot->texts->len);
    g_ptr_array_add(plot->texts, g_strdup(text));
}

void plot_set(struct plot *plot, const char *variable, double value)
{
    end_series(plot);
    /* The factor keeps a whole number from making gnuplot's divisions whole too. */
    g_string_append_printf(plot->program, "%s = 1.0 * ", variable);
    append_number(plot->program, value);
    g_string_append_c(plot->program, '\n');
}

void plot_set_text(struct plot *plot, const char *variable, const char *text)
{
    end_series(plot);
    g_string_append_printf(plot->program, "%s = ", variable);
    append_placeholder(plot, text);
}

void plot_series(struct plot *plot, const char *series)
{
    end_series(plot);
    plot->series = series;
    g_string_append_printf(plot->program, "$%s << EOD\n", series);
}

void plot_add_row(struct plot *plot, const char *label, const double *numbers, size_t count)
{
    g_string_append_printf(plot->table, "%s\t", plot->series);
    append_printable(plot->table, label, FALSE);
    gsize start = plot->program->len;
    for (size_t i = 0; i < count; i++) {
        g_string_append_c(plot->program, '\t');
        append_number(plot->program, numbers[i]);
    }
    g_string_append_printf(plot->table, "%s\n", plot->program->str + start);
    g_string_append_c(plot->program, '\t');
    append_placeholder(plot, label);
}

int label_width_px(const char *text)
{
    return LABEL_COLUMN_PX * text_width(text);
}

/* If `*text` starts with `open`, moves it past the next `close`. */
static bool skip_element(const char **text, const char *open, const char *close)
{
    const char *end = g_str_has_prefix(*text, open) ? strstr(*text, close) : NULL;
    if (end != NULL) {
        *text = end + strlen(close);
    }
    return end != NULL;
}

/* Drops what would clash or show between several drawings in one page: gnuplot's ids, the tooltips
 * that it makes of them, and its point symbols, which no script uses. */
static void append_tag(GString *svg, const char **text)
{
    if (skip_element(text, "<defs>", "</defs>") || skip_element(text, "<title>", "</title>")) {
        return;
    }
    if (skip_element(text, "<g id=", ">")) {
        g_string_append(svg, "<g>");
        return;
    }
    size_t length = strcspn(*text, ">");
    if (g_str_has_prefix(*text, "<g ") && g_str_has_prefix(*text + length, ">\n</g>")) {
        *text += length + strlen(">\n</g>");
        return;
    }
    g_string_append_len(svg, *text, (gssize)length);
    *text += length;
}

static GString *finish_svg(const struct plot *plot, const char *text)
{
    GString *svg = g_string_new(NULL);
    append_markup_printf(svg, "<svg role=\"img\" aria-label=\"%s\"", plot->title);
    while (*text != '\0') {
        if (*text == '<') {
            append_tag(svg, &text);
        } else if (*text == PLACEHOLDER[0] && g_str_has_prefix(text, PLACEHOLDER)) {
            char *end;
            unsigned long number = strtoul(text + strlen(PLACEHOLDER), &end, 10);
            append_markup(svg, number < plot->texts->len ? plot->texts->pdata[number] : "");
            text = end;
        } else if (*text == '\n' || *text == '\t') {
            text++;
        } else {
            g_string_append_c(svg, *text++);
        }
    }
    return g_string_append(svg, "</svg>\n");
}

bool gnuplot_find(GError **error)
{
    g_autofree char *path = g_find_program_in_path("gnuplot");
    return path != NULL || error_set(error, ERROR_RUN,
                                     "cannot draw plots: gnuplot is not on PATH; install it "
                                     "(the package gnuplot-nox on Debian and Ubuntu)");
}

static void take_as_input(void *descriptor)
{
    dup2(*(const int *)descriptor, STDIN_FILENO);
}

/* The program goes in through a file in memory, as a pipe would fill up while we read. It is named
 * as a script, because gnuplot carries on after an error in plain input. */
static char *run_gnuplot(const GString *program, GError **error)
{
    int input = memfd_create("gnuplot", MFD_CLOEXEC);
    g_autofree char *scripts = paths_shipped("plots");
    g_autofree char *output = NULL;
    g_autofree char *complaints = NULL;
    g_autoptr(GError) cause = NULL;
    char *command[] = {"gnuplot", "--default-settings", "/dev/stdin", NULL};
    int status = 0;
    if (pwrite(input, program->str, program->len, 0) != (ssize_t)program->len) {
        error_set(&cause, ERROR_RUN, "%s", g_strerror(errno));
    } else if (g_spawn_sync(scripts, command, NULL,
                            G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN, take_as_input,
                            &input, &output, &complaints, &status, &cause) &&
               status != 0) {
        const char *last_line = strrchr(g_strstrip(complaints), '\n');
        g_autofree char *complaint = g_strdup(last_line != NULL ? last_line : complaints);
        error_set(&cause, ERROR_RUN, "%s",
                  *complaint != '\0' ? g_strstrip(complaint) : "it gave no reason");
    }
    close(input);
    if (cause != NULL) {
        error_set(error, ERROR_RUN, "cannot draw plots: gnuplot failed: %s", cause->message);
        return NULL;
    }
    return g_steal_pointer(&output);
}

bool plots_draw(struct plot *const *plots, size_t count, GError **error)
{
    g_autoptr(GString) program = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        end_series(plots[i]);
        g_string_append_printf(program, "reset\n%sload 'style.gp'\nload '%s.gp'\nunset output\n",
                               plots[i]->program->str, plots[i]->script);
    }
    g_autofree char *output = gnuplot_find(error) ? run_gnuplot(program, error) : NULL;
    if (output == NULL) {
        return false;
    }
    char *next = output;
    for (size_t i = 0; i < count; i++) {
        char *start = strstr(next, "<svg");
        char *end = start != NULL ? strstr(start, "</svg>") : NULL;
        if (end == NULL) {
            return error_set(error, ERROR_RUN, "cannot draw plots: gnuplot gave no SVG for %s",
                             plots[i]->name);
        }
        *end = '\0';
        plots[i]->svg = finish_svg(plots[i], start + strlen("<svg"));
        next = end + 1;
    }
    return true;
}

bool plot_save(const struct plot *plot, const char *folder, GError **error)
{
    g_autofree char *table_name = g_strconcat(plot->name, ".tsv", NULL);
    g_autofree char *svg_name = g_strconcat(plot->name, ".svg", NULL);
    return file_write(folder, table_name, plot->table, error) &&
           (plot->svg == NULL || file_write(folder, svg_name, plot->svg, error));
}
