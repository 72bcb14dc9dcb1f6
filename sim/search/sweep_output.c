/* A finished sweep as a table, as JSON and as a heat map. Each sets safety beside what it costs. */
#include <math.h>

#include "reports/figures.h"
#include "reports/heatmap.h"
#include "reports/text.h"
#include "sim/search/sweep.h"

static const char *const usual_figures[] = {"lost-holds", "takeover-max", "wait-p99"};

static int64_t measure(const struct cell *cell, const struct limit_kind *figure)
{
    return cell->result != NULL ? limit_measure(figure, &cell->result->timings) : NO_VALUE;
}

static bool has_samples(const struct sweep *sweep, const struct limit_kind *figure)
{
    bool found = false;
    for (int i = 0; i < sweep->cell_count && !found; i++) {
        found = measure(&sweep->cells[i], figure) != NO_VALUE;
    }
    return found;
}

const struct limit_kind *sweep_usual_figure(const struct sweep *sweep)
{
    const struct limit_kind *takeover = limit_kind_find("takeover-max");
    return has_samples(sweep, takeover) ? takeover : limit_kind_find("lost-holds");
}

static char *figure_text(const struct cell *cell, const struct limit_kind *figure)
{
    int64_t value = measure(cell, figure);
    if (value == NO_VALUE) {
        return g_strdup("-");
    }
    return figure->source == FIGURE_PERCENTILE ? g_strdup(duration_rounded(value).text)
                                               : g_strdup(count_grouped(value).text);
}

static bool passed(const struct cell *cell)
{
    return cell->result != NULL && cell->result->verdict == VERDICT_PASS;
}

/* A pass may have lost holds and told their workers, so fewer of those come first. -1 if no cell
 * that passes has the figure. */
static int best_cell(const struct sweep *sweep, const struct limit_kind *figure)
{
    int best = -1;
    for (int i = 0; i < sweep->cell_count; i++) {
        const struct cell *cell = &sweep->cells[i];
        if (!passed(cell) || measure(cell, figure) == NO_VALUE) {
            continue;
        }
        const struct cell *rival = best >= 0 ? &sweep->cells[best] : NULL;
        int64_t more_lost =
            rival != NULL ? cell->result->timings.lost_holds - rival->result->timings.lost_holds
                          : -1;
        if (more_lost < 0 || (more_lost == 0 && !limit_allows(figure, measure(cell, figure),
                                                              measure(rival, figure)))) {
            best = i;
        }
    }
    return best;
}

static const char *reason_of(const struct cell *cell)
{
    if (cell->result == NULL) {
        return cell->refusal->message;
    }
    return passed(cell) ? "" : cell->result->reasons[0].text;
}

static const char *word_of(const struct cell *cell)
{
    return cell->result != NULL ? verdict_word(cell->result->verdict) : "refused";
}

static GPtrArray *figures_shown(const struct sweep *sweep, const struct limit_kind *chosen)
{
    GPtrArray *figures = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(usual_figures); i++) {
        const struct limit_kind *figure = limit_kind_find(usual_figures[i]);
        if (figure != chosen && has_samples(sweep, figure)) {
            g_ptr_array_add(figures, (void *)figure);
        }
    }
    g_ptr_array_add(figures, (void *)chosen);
    return figures;
}

static void add_row(struct table *table, const struct sweep *sweep, int index,
                    const GPtrArray *figures)
{
    const struct cell *cell = &sweep->cells[index];
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (int axis = 0; axis < sweep->axis_count; axis++) {
        g_ptr_array_add(texts, g_strdup(sweep_value(sweep, index, axis)));
    }
    g_ptr_array_add(texts, g_strdup(word_of(cell)));
    for (guint i = 0; i < figures->len; i++) {
        g_ptr_array_add(texts, figure_text(cell, figures->pdata[i]));
    }
    g_ptr_array_add(texts, g_strdup(reason_of(cell)));
    g_ptr_array_add(texts, NULL);
    table_add(table, cell->result != NULL ? verdict_tone(cell->result->verdict) : TONE_FAINT,
              (const char *const *)texts->pdata);
}

static void append_advice(GString *out, const struct sweep *sweep, const struct limit_kind *figure)
{
    int passes = 0;
    for (int i = 0; i < sweep->cell_count; i++) {
        passes += passed(&sweep->cells[i]);
    }
    g_string_append_printf(out, "\n%s of %s passed.", count_grouped(passes).text,
                           count_of(sweep->cell_count, "combination").text);
    int best = best_cell(sweep, figure);
    if (best >= 0 && figure != limit_kind_find("lost-holds")) {
        g_auto(GStrv) settings = sweep_settings(sweep, best);
        g_autofree char *joined = g_strjoinv(" ", settings);
        g_string_append_printf(out, " Fewest lost holds, then %s %s: ",
                               figure->at_least ? "highest" : "lowest", figure->name);
        append_printable(out, joined, FALSE);
    }
    g_string_append_c(out, '\n');
}

char *sweep_text(const struct sweep *sweep, const struct limit_kind *figure, bool colour)
{
    g_autoptr(GPtrArray) figures = figures_shown(sweep, figure);
    g_autofree struct column *columns = g_new0(struct column, sweep->axis_count + figures->len + 3);
    struct column *next = columns;
    for (int axis = 0; axis < sweep->axis_count; axis++) {
        *next++ = (struct column){sweep->axes[axis].key, COLUMN_TEXT};
    }
    *next++ = (struct column){"Verdict", COLUMN_STATUS};
    for (guint i = 0; i < figures->len; i++) {
        *next++ =
            (struct column){((const struct limit_kind *)figures->pdata[i])->name, COLUMN_NUMBER};
    }
    *next = (struct column){"Why", COLUMN_NOTE};
    g_autoptr(OwnedTable) table = table_new(columns);
    for (int i = 0; i < sweep->cell_count; i++) {
        add_row(table, sweep, i, figures);
    }
    GString *out = g_string_new(NULL);
    append_table_text(out, table, "", colour);
    append_advice(out, sweep, figure);
    return g_string_free(out, FALSE);
}

static json_t *settings_json(const struct sweep *sweep, int cell)
{
    json_t *settings = json_object();
    for (int axis = 0; axis < sweep->axis_count; axis++) {
        json_object_set_new(settings, sweep->axes[axis].key,
                            json_string(sweep_value(sweep, cell, axis)));
    }
    return settings;
}

static json_t *violations_json(const struct result *result)
{
    json_t *violations = json_object();
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        const struct property_tally *tally = &result->violations[i];
        if (tally->count > 0) {
            json_object_set_new(violations, properties[i].name,
                                json_pack("{sI sI}", "count", (json_int_t)tally->count,
                                          "first_seed", (json_int_t)tally->first_seed));
        }
    }
    return violations;
}

static json_t *figures_json(const struct cell *cell)
{
    json_t *figures = json_object();
    for (const struct limit_kind *kind = limit_kinds; kind < limit_kinds + LIMIT_KIND_COUNT;
         kind++) {
        int64_t value = measure(cell, kind);
        bool is_duration = kind->source == FIGURE_PERCENTILE;
        g_autofree char *name = g_strconcat(kind->name, is_duration ? "-us" : "", NULL);
        if (value != NO_VALUE) {
            json_object_set_new(figures, g_strdelimit(name, "-", '_'), json_integer(value));
        }
    }
    return figures;
}

static json_t *cell_json(const struct sweep *sweep, int index)
{
    const struct cell *cell = &sweep->cells[index];
    const struct result *result = cell->result;
    g_autofree char *reason = passed(cell) ? NULL : g_utf8_make_valid(reason_of(cell), -1);
    json_t *json =
        json_pack("{so ss ss*}", "settings", settings_json(sweep, index), "verdict",
                  result != NULL ? verdict_names[result->verdict] : "refused", "reason", reason);
    if (result != NULL) {
        json_object_update_new(json,
                               json_pack("{sI sI so so}", "seeds", (json_int_t)result->seeds,
                                         "holds", (json_int_t)result->holds, "violations",
                                         violations_json(result), "figures", figures_json(cell)));
    }
    return json;
}

char *sweep_json(const struct sweep *sweep, const struct limit_kind *figure)
{
    json_t *cells = json_array();
    for (int i = 0; i < sweep->cell_count; i++) {
        json_array_append_new(cells, cell_json(sweep, i));
    }
    int best = best_cell(sweep, figure);
    json_auto_t *json = json_pack("{ss so? so}", "scenario", sweep->scenario->name, "best",
                                  best >= 0 ? settings_json(sweep, best) : NULL, "cells", cells);
    g_autofree char *text = json_dumps(json, JSON_INDENT(2));
    return g_strconcat(text, "\n", NULL);
}

/* The keys of every axis but the last, or with a cell its values on them. */
static char *row_label(const struct sweep *sweep, int cell)
{
    GString *label = g_string_new(NULL);
    for (int axis = 0; axis < sweep->axis_count - 1; axis++) {
        g_string_append_printf(label, "%s%s", axis > 0 ? ", " : "",
                               cell < 0 ? sweep->axes[axis].key : sweep_value(sweep, cell, axis));
    }
    return g_string_free(label, FALSE);
}

bool sweep_draw(const struct sweep *sweep, const struct limit_kind *figure, const char *folder,
                GError **error)
{
    const struct axis *across = &sweep->axes[sweep->axis_count - 1];
    g_auto(GStrv) rows = g_new0(char *, sweep->cell_count / across->count + 1);
    g_auto(GStrv) labels = g_new0(char *, sweep->cell_count + 1);
    g_autofree struct heat_cell *cells = g_new(struct heat_cell, sweep->cell_count);
    for (int i = 0; i < sweep->cell_count; i++) {
        const struct cell *cell = &sweep->cells[i];
        int64_t value = measure(cell, figure);
        double unit = figure->source == FIGURE_PERCENTILE ? SECOND : 1;
        g_autofree char *shown = figure_text(cell, figure);
        labels[i] = g_strconcat(word_of(cell), value != NO_VALUE ? "\n" : NULL, shown, NULL);
        cells[i] =
            (struct heat_cell){value != NO_VALUE ? (double)value / unit : NAN, labels[i],
                               cell->result != NULL && cell->result->verdict == VERDICT_FAIL};
        if (i % across->count == 0) {
            rows[i / across->count] = row_label(sweep, i);
        }
    }
    g_autofree char *y_title = row_label(sweep, -1);
    struct heatmap map = {sweep->scenario->name,
                          figure->name,
                          across->key,
                          y_title,
                          (const char *const *)across->values,
                          (const char *const *)rows,
                          cells};
    return heatmap_write(&map, folder, "sweep", error);
}
