/* A grid of settings as a heat map, for `locksim sweep`. */
#pragma once

#include "sim/base/error.h"

struct heat_cell {
    double value;      /* picks the shade; NAN leaves the cell grey */
    const char *label; /* written in the cell; may have several lines */
    bool failed;       /* marked so that it shows without colour */
};

struct heatmap {
    const char *title;
    const char *value_title; /* what the shade stands for */
    const char *x_title;
    const char *y_title;
    const char *const *x_labels; /* each list ends in NULL */
    const char *const *y_labels;
    const struct heat_cell *cells; /* row by row: cells[y * columns + x] */
};

/* Writes NAME.svg and its data, NAME.tsv, into the folder. Any text is safe. Fails with ERROR_RUN
 * and says what to install if gnuplot is missing. */
bool heatmap_write(const struct heatmap *map, const char *folder, const char *name, GError **error);
