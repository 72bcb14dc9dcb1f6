/* A grid of settings: one scenario for each combination of the values. */
#pragma once

#include "sim/scenario/load.h"
#include "sim/search/result.h"

enum { MAX_SWEEP_CELLS = 10000 };

struct axis {
    char *key;
    char **values;
    int count;
};

struct cell {
    struct scenario *scenario; /* NULL if its settings cannot go together */
    GError *refusal;
    const struct result *result; /* borrowed; set by whoever runs it */
};

/* The last axis changes fastest. */
struct sweep {
    const struct scenario *scenario;
    struct axis *axes;
    int axis_count;
    struct cell *cells;
    int cell_count;
};

/* Takes "KEY=A,B,C" entries, ending in NULL. A value that is refused in every combination is a
 * mistake, and so an error. */
struct sweep *sweep_new(const struct scenario *scenario, const char *const *varied, GError **error);
void sweep_free(struct sweep *sweep);

/* For g_autoptr(OwnedSweep). */
typedef struct sweep OwnedSweep;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnedSweep, sweep_free)

const char *sweep_value(const struct sweep *sweep, int cell, int axis);
/* "KEY=VALUE" for each axis. The caller frees them with g_strfreev(). */
char **sweep_settings(const struct sweep *sweep, int cell);

/* What a sweep shows (sweep_output.c). `figure` is what the heat map is shaded by, and what the
 * best passing cell is chosen by. Each cell that has a scenario must have its result. */
const struct limit_kind *sweep_usual_figure(const struct sweep *sweep);
char *sweep_text(const struct sweep *sweep, const struct limit_kind *figure, bool colour);
char *sweep_json(const struct sweep *sweep, const struct limit_kind *figure);
bool sweep_draw(const struct sweep *sweep, const struct limit_kind *figure, const char *folder,
                GError **error);
