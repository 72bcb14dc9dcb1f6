#include "sim/search/sweep.h"

#include <string.h>

#include "sim/scenario/names.h"

/* At the commas outside brackets and quotes, so that a value may be a list. */
static char **split_values(const char *text)
{
    GPtrArray *values = g_ptr_array_new();
    const char *start = text;
    int depth = 0;
    char quote = '\0';
    for (const char *next = text;; next++) {
        if (*next == '\0' || (*next == ',' && depth == 0 && quote == '\0')) {
            g_ptr_array_add(values, g_strstrip(g_strndup(start, next - start)));
            start = next + 1;
        } else if (quote != '\0') {
            quote = *next == quote ? '\0' : quote;
        } else if ((*next == '"' || *next == '\'') &&
                   (depth > 0 || next == start + strspn(start, " "))) {
            quote = *next;
        } else {
            depth += (*next == '[' || *next == '{') - (*next == ']' || *next == '}');
        }
        if (*next == '\0') {
            g_ptr_array_add(values, NULL);
            return (char **)g_ptr_array_free(values, FALSE);
        }
    }
}

static bool add_axis(struct sweep *sweep, const char *typed, GError **error)
{
    const char *equals = strchr(typed, '=');
    if (equals == NULL) {
        return error_set(error, ERROR_INPUT,
                         "--vary takes KEY=A,B,C, such as lock.lease=10s,30s, not '%s'", typed);
    }
    struct axis *axis = &sweep->axes[sweep->axis_count++];
    axis->key = g_strstrip(g_strndup(typed, equals - typed));
    axis->values = split_values(equals + 1);
    axis->count = (int)g_strv_length(axis->values);
    for (const struct axis *earlier = sweep->axes; earlier < axis; earlier++) {
        if (names_match(earlier->key, axis->key)) {
            return error_set(error, ERROR_INPUT, "--vary %s is given twice", axis->key);
        }
    }
    if (g_strv_contains((const char *const *)axis->values, "")) {
        return error_set(error, ERROR_INPUT, "--vary %s has an empty value; write \"\" to mean one",
                         axis->key);
    }
    if (axis->count > MAX_SWEEP_CELLS / sweep->cell_count) {
        return error_set(error, ERROR_INPUT, "the grid is over the limit of %d combinations",
                         MAX_SWEEP_CELLS);
    }
    sweep->cell_count *= axis->count;
    return true;
}

static int value_index(const struct sweep *sweep, int cell, int axis)
{
    for (int i = sweep->axis_count - 1; i > axis; i--) {
        cell /= sweep->axes[i].count;
    }
    return cell % sweep->axes[axis].count;
}

const char *sweep_value(const struct sweep *sweep, int cell, int axis)
{
    return sweep->axes[axis].values[value_index(sweep, cell, axis)];
}

char **sweep_settings(const struct sweep *sweep, int cell)
{
    char **settings = g_new0(char *, sweep->axis_count + 1);
    for (int axis = 0; axis < sweep->axis_count; axis++) {
        settings[axis] =
            g_strconcat(sweep->axes[axis].key, "=", sweep_value(sweep, cell, axis), NULL);
    }
    return settings;
}

static bool check_axis(const struct sweep *sweep, int axis, GError **error)
{
    g_autofree bool *usable = g_new0(bool, sweep->axes[axis].count);
    for (int cell = 0; cell < sweep->cell_count; cell++) {
        usable[value_index(sweep, cell, axis)] |= sweep->cells[cell].scenario != NULL;
    }
    for (int cell = 0; cell < sweep->cell_count; cell++) {
        if (!usable[value_index(sweep, cell, axis)]) {
            return error_set(error, ERROR_INPUT, "%s", sweep->cells[cell].refusal->message);
        }
    }
    return true;
}

struct sweep *sweep_new(const struct scenario *scenario, const char *const *varied, GError **error)
{
    g_autoptr(OwnedSweep) sweep = g_new(struct sweep, 1);
    *sweep = (struct sweep){.scenario = scenario,
                            .axes = g_new(struct axis, g_strv_length((char **)varied)),
                            .cell_count = 1};
    for (; *varied != NULL; varied++) {
        if (!add_axis(sweep, *varied, error)) {
            return NULL;
        }
    }
    sweep->cells = g_new0(struct cell, sweep->cell_count);
    for (int i = 0; i < sweep->cell_count; i++) {
        g_auto(GStrv) settings = sweep_settings(sweep, i);
        sweep->cells[i].scenario =
            scenario_vary(scenario, (const char *const *)settings, &sweep->cells[i].refusal);
    }
    for (int axis = 0; axis < sweep->axis_count; axis++) {
        if (!check_axis(sweep, axis, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&sweep);
}

void sweep_free(struct sweep *sweep)
{
    for (int i = 0; sweep->cells != NULL && i < sweep->cell_count; i++) {
        scenario_free(sweep->cells[i].scenario);
        g_clear_error(&sweep->cells[i].refusal);
    }
    for (int i = 0; i < sweep->axis_count; i++) {
        g_free(sweep->axes[i].key);
        g_strfreev(sweep->axes[i].values);
    }
    g_free(sweep->cells);
    g_free(sweep->axes);
    g_free(sweep);
}
