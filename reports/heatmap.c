#include "reports/heatmap.h"

#include <math.h>

#include "reports/charts/plot.h"
#include "reports/text.h"

enum { LINE_PX = 16, PADDING_PX = 28, TITLES_PX = 118, SMALLEST_WIDTH_PX = 640 };

struct grid {
    const struct heatmap *map;
    int columns;
    int rows;
    double lowest;
    double highest;
    int cell_width_px;
    int cell_height_px;
};

static int widest_px(const char *const *labels)
{
    int widest = 0;
    for (; *labels != NULL; labels++) {
        widest = MAX(widest, label_width_px(*labels));
    }
    return widest;
}

static struct grid measure_grid(const struct heatmap *map)
{
    struct grid grid = {.map = map,
                        .columns = (int)g_strv_length((char **)map->x_labels),
                        .rows = (int)g_strv_length((char **)map->y_labels),
                        .lowest = INFINITY,
                        .highest = -INFINITY,
                        .cell_width_px = widest_px(map->x_labels) + PADDING_PX};
    for (int i = 0; i < grid.columns * grid.rows; i++) {
        grid.lowest = fmin(grid.lowest, map->cells[i].value);
        grid.highest = fmax(grid.highest, map->cells[i].value);
        g_auto(GStrv) lines = g_strsplit(map->cells[i].label, "\n", -1);
        int width_px = widest_px((const char *const *)lines) + PADDING_PX;
        int height_px = (int)g_strv_length(lines) * LINE_PX + PADDING_PX;
        grid.cell_width_px = MAX(grid.cell_width_px, width_px);
        grid.cell_height_px = MAX(grid.cell_height_px, height_px);
    }
    return grid;
}

static double shade_of(const struct grid *grid, const struct heat_cell *cell)
{
    if (isnan(cell->value)) {
        return -1;
    }
    double spread = grid->highest - grid->lowest;
    return spread > 0 ? (cell->value - grid->lowest) / spread : 0;
}

static void add_labels(struct plot *plot, const struct grid *grid, bool light)
{
    plot_series(plot, light ? "light" : "dark");
    for (int i = 0; i < grid->columns * grid->rows; i++) {
        if ((shade_of(grid, &grid->map->cells[i]) > 0.55) != light) {
            continue;
        }
        g_auto(GStrv) lines = g_strsplit(grid->map->cells[i].label, "\n", -1);
        int count = (int)g_strv_length(lines);
        int row = i / grid->columns;
        for (int line = 0; line < count; line++) {
            double offset = (line - (count - 1) / 2.0) * LINE_PX / grid->cell_height_px;
            plot_row(plot, lines[line], i % grid->columns, row + offset);
        }
    }
}

static void add_axis(struct plot *plot, const char *series, const char *const *labels)
{
    plot_series(plot, series);
    for (int i = 0; labels[i] != NULL; i++) {
        plot_row(plot, labels[i], i);
    }
}

static void set_frame(struct plot *plot, const struct grid *grid)
{
    const struct heatmap *map = grid->map;
    g_autofree char *caption =
        g_strdup_printf("Darker is more: %s. Framed cells fail.", map->value_title);
    int left_px = widest_px(map->y_labels) + 52;
    int text_px = MAX(label_width_px(caption), label_width_px(map->title) * 5 / 4) + 32;
    int grid_px = left_px + grid->columns * grid->cell_width_px + 20;
    plot_set(plot, "width", MAX(MAX(grid_px, text_px), SMALLEST_WIDTH_PX));
    plot_set(plot, "height", TITLES_PX + grid->rows * grid->cell_height_px);
    plot_set(plot, "left", left_px);
    plot_set(plot, "columns", grid->columns);
    plot_set(plot, "rows", grid->rows);
    plot_set_text(plot, "caption", caption);
    plot_set_text(plot, "x_title", map->x_title);
    plot_set_text(plot, "y_title", map->y_title);
}

bool heatmap_write(const struct heatmap *map, const char *folder, const char *name, GError **error)
{
    struct grid grid = measure_grid(map);
    struct plot *plot = plot_new("heatmap", name, map->title, "column\trow\tshade\tfailed\tvalue");
    set_frame(plot, &grid);
    plot_series(plot, "cells");
    for (int i = 0; i < grid.columns * grid.rows; i++) {
        const struct heat_cell *cell = &map->cells[i];
        int row = i / grid.columns;
        plot_row(plot, cell->label, i % grid.columns, row, shade_of(&grid, cell), cell->failed,
                 cell->value);
    }
    plot_series(plot, "failed");
    for (int i = 0; i < grid.columns * grid.rows; i++) {
        int row = i / grid.columns;
        if (map->cells[i].failed) {
            plot_row(plot, "", i % grid.columns, row);
        }
    }
    add_labels(plot, &grid, false);
    add_labels(plot, &grid, true);
    add_axis(plot, "columns", map->x_labels);
    add_axis(plot, "rows", map->y_labels);

    bool written = plots_draw(&plot, 1, error) && plot_save(plot, folder, error);
    plot_free(plot);
    return written;
}
