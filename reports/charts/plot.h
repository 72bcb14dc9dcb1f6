/* One gnuplot drawing: a script from reports/plots/, with variables and data for it.
 *
 * gnuplot would run backticks and read markup in a name, and has no quoting that is right in every
 * place. So it sees no user's text and no path: each text goes in as a numbered placeholder, and is
 * put back, escaped, into the SVG that comes out. */
#pragma once

#include "sim/base/error.h"
#include "sim/base/units.h"

struct plot {
    char *name; /* of its files */
    char *title;
    const char *script;
    const char *series; /* the one that rows are being added to */
    GString *program;
    GString *table; /* the same data, for people */
    GPtrArray *texts;
    GString *svg; /* NULL until drawn */
};

/* `columns` names the numbers of a row, separated by tabs. */
struct plot *plot_new(const char *script, const char *name, const char *title, const char *columns);
void plot_free(struct plot *plot);

void plot_set(struct plot *plot, const char *variable, double value);
void plot_set_text(struct plot *plot, const char *variable, const char *text);

/* Starts the data block $SERIES. Its rows are their numbers, and then their label. */
void plot_series(struct plot *plot, const char *series);
void plot_add_row(struct plot *plot, const char *label, const double *numbers, size_t count);
#define plot_row(plot, label, ...)                                                                 \
    plot_add_row(plot, label, (const double[]){__VA_ARGS__},                                       \
                 G_N_ELEMENTS(((const double[]){__VA_ARGS__})))

/* Fails with ERROR_RUN, and says what to install, if there is no gnuplot on PATH. */
bool gnuplot_find(GError **error);
/* Draws all the plots with one gnuplot process. Any thread may call it. */
bool plots_draw(struct plot *const *plots, size_t count, GError **error);
/* Writes NAME.tsv and, if it was drawn, NAME.svg. Makes the folder. */
bool plot_save(const struct plot *plot, const char *folder, GError **error);

/* The room that a label needs in the plots' font. */
enum { LABEL_COLUMN_PX = 7 };
int label_width_px(const char *text);

static inline double seconds_of(int64_t us)
{
    return (double)us / SECOND;
}
